# Release builds use -O2, for which the samplers are tuned. So does a parent with no build type.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# There are no C++ modules here, and looking for them would preprocess every file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# optnoise_sources(<target> [RECURSE] <folder>...) gives a target the .cc files of those folders and
# the project's compiler settings. Each folder with its internal/ is one unit of a unity build, except
# for files that Highway compiles once for each instruction set.
function(optnoise_sources target)
  cmake_parse_arguments(arg RECURSE "" "" ${ARGN})
  set(glob GLOB)
  if(arg_RECURSE)
    set(glob GLOB_RECURSE)
  endif()
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(${glob} sources CONFIGURE_DEPENDS ${patterns})
  foreach(source ${sources})
    file(STRINGS ${source} per_target REGEX "define HWY_TARGET_INCLUDE")
    if(per_target)
      # GCC interleaves independent chains of SIMD instructions only when asked.
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS
                                  "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
    else()
      cmake_path(GET source PARENT_PATH folder)
      file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
      string(REGEX REPLACE "/internal(/.*)?$" "" folder ${folder})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${OPTNOISE_UNITY} UNITY_BUILD_MODE GROUP
                        POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow ${OPTNOISE_IEEE_OPTIONS}
                         -fno-semantic-interposition $<$<CONFIG:>:-O2>
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage -Wno-psabi>
                         $<$<BOOL:${OPTNOISE_WERROR}>:-Werror>)
endfunction()
