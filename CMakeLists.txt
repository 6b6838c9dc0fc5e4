cmake_minimum_required(VERSION 3.22)
project(optnoise VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Differential privacy with the least noise, sampled exactly")

option(OPTNOISE_WERROR "Treat compiler warnings as errors" OFF)
option(OPTNOISE_UNITY "Compile each folder as one unit, which is several times faster" ON)
option(OPTNOISE_CLI "Build the optnoise command" ${PROJECT_IS_TOP_LEVEL})
option(OPTNOISE_PYTHON "Build the Python module" OFF)
option(OPTNOISE_FUZZ "Build the libFuzzer programs, which need Clang" OFF)
option(OPTNOISE_INSTALL "Install the library, its headers and the command" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, benchmarks and examples" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Arithmetic.cmake)
include(cmake/Targets.cmake)

macro(optnoise_find)
  find_package(${ARGV} REQUIRED)
endmacro()
include(cmake/Dependencies.cmake)
if(NOT OPTNOISE_DEPENDENCIES_FOUND)
  message(FATAL_ERROR ${optnoise_NOT_FOUND_MESSAGE})
endif()
# These are used as headers only, so a program that links the library does not need them.
find_path(OPTNOISE_eigen_INCLUDE Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
find_path(OPTNOISE_fmt_INCLUDE fmt/compile.h REQUIRED)
find_path(OPTNOISE_kissfft_INCLUDE kissfft/kissfft.hh REQUIRED)
find_path(OPTNOISE_toml_INCLUDE toml++/toml.h REQUIRED)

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
target_include_directories(optnoise SYSTEM PRIVATE ${OPTNOISE_eigen_INCLUDE} ${OPTNOISE_fmt_INCLUDE}
                           ${OPTNOISE_kissfft_INCLUDE} ${OPTNOISE_toml_INCLUDE})
target_link_libraries(optnoise PUBLIC ${OPTNOISE_PUBLIC_LIBRARIES}
                               PRIVATE ${OPTNOISE_PRIVATE_LIBRARIES})
# Instrumenting a SIMD formula that is forced inline whole takes minutes, and unforced seconds.
if(OPTNOISE_FUZZ OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(optnoise PRIVATE always_inline=unused flatten=unused)
endif()

# A parent project builds these two only if it links or installs them.
set(optnoise_if_linked)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT OPTNOISE_INSTALL)
  set(optnoise_if_linked EXCLUDE_FROM_ALL)
endif()
add_subdirectory(tools/audit ${optnoise_if_linked})
add_subdirectory(tools/report ${optnoise_if_linked})
if(OPTNOISE_CLI)
  add_subdirectory(tools/cli)
endif()
if(OPTNOISE_PYTHON)
  add_subdirectory(tools/python)
endif()
if(OPTNOISE_FUZZ)
  add_subdirectory(tools/fuzz)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools/bench)
  add_subdirectory(tools/examples)
endif()
# A wheel holds only what tools/python installs.
if(OPTNOISE_INSTALL AND NOT SKBUILD)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Debian.cmake)
  endif()
endif()
