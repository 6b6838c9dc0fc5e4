cmake_minimum_required(VERSION 3.22)
project(optnoise VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Differential privacy with the least noise, sampled exactly")

option(OPTNOISE_WERROR "Treat compiler warnings as errors" OFF)
option(OPTNOISE_UNITY "Compile each folder as one unit, which is several times faster" ON)
option(OPTNOISE_CLI "Build the optnoise command" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and benchmarks" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Headers are included as optnoise/<folder>/..., in the build tree as once installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/optnoise)
foreach(entry optnoise.h lib optimizer mechanisms tools tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${entry} ${PROJECT_BINARY_DIR}/include/optnoise/${entry}
       SYMBOLIC)
endforeach()

add_library(optnoise STATIC)
add_library(optnoise::optnoise ALIAS optnoise)
optnoise_sources(optnoise RECURSE lib optimizer mechanisms)
target_compile_features(optnoise PUBLIC cxx_std_20)
target_include_directories(optnoise PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(optnoise PUBLIC ${OPTNOISE_PUBLIC_LIBRARIES}
                               PRIVATE ${OPTNOISE_PRIVATE_LIBRARIES})

if(OPTNOISE_CLI AND EXISTS ${PROJECT_SOURCE_DIR}/tools/cli/CMakeLists.txt)
  add_subdirectory(tools/cli)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools/bench)
endif()
