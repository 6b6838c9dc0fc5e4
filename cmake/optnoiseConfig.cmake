# Read by find_package(optnoise). Defines the target optnoise::optnoise.
include(CMakeFindDependencyMacro)
macro(optnoise_find)
  find_dependency(${ARGV})
endmacro()

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
if(OPTNOISE_DEPENDENCIES_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/optnoiseTargets.cmake)
else()
  set(optnoise_FOUND FALSE)
endif()
