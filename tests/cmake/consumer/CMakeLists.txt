# A project of somebody else's, which builds the example service. FROM says how it gets optnoise.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
add_compile_options(${PARENT_OPTIONS})

if(FROM STREQUAL "find_package")
  find_package(optnoise 0.1 REQUIRED)
elseif(FROM STREQUAL "add_subdirectory")
  add_subdirectory(${CHECKOUT} optnoise)
elseif(FROM STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(optnoise GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(optnoise)
endif()

add_executable(query_service ${CHECKOUT}/tools/examples/query_service.cc)
target_link_libraries(query_service PRIVATE optnoise::optnoise)
