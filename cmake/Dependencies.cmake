# What the library links. The build and the installed package both read this file, each with its
# own optnoise_find: one stops at a missing package, and the other returns from this file.
set(OPTNOISE_DEPENDENCIES_FOUND FALSE)

optnoise_find(absl CONFIG)
optnoise_find(Boost 1.74 CONFIG)
optnoise_find(hwy 1 CONFIG)
optnoise_find(OpenSSL 3 COMPONENTS Crypto)
optnoise_find(Threads)

# Debian has two CMake packages named NLopt, with different targets, and SQLite's target changes its
# name between CMake versions. The others have no package.
foreach(optnoise_name nlopt sqlite3 mpfi mpfr gmp utf8proc)
  find_library(OPTNOISE_${optnoise_name}_LIBRARY ${optnoise_name})
  find_path(OPTNOISE_${optnoise_name}_INCLUDE ${optnoise_name}.h)
  if(NOT OPTNOISE_${optnoise_name}_LIBRARY OR NOT OPTNOISE_${optnoise_name}_INCLUDE)
    set(optnoise_NOT_FOUND_MESSAGE "optnoise needs lib${optnoise_name} and ${optnoise_name}.h.")
    return()
  endif()
  if(NOT TARGET optnoise::${optnoise_name})
    add_library(optnoise::${optnoise_name} UNKNOWN IMPORTED)
    set_target_properties(optnoise::${optnoise_name} PROPERTIES
      IMPORTED_LOCATION ${OPTNOISE_${optnoise_name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${OPTNOISE_${optnoise_name}_INCLUDE})
  endif()
endforeach()

set(OPTNOISE_DEPENDENCIES_FOUND TRUE)
set(OPTNOISE_PUBLIC_LIBRARIES absl::status absl::statusor absl::span absl::strings
    absl::str_format absl::flat_hash_map absl::flat_hash_set Boost::headers)
set(OPTNOISE_PRIVATE_LIBRARIES absl::time hwy::hwy optnoise::nlopt OpenSSL::Crypto optnoise::sqlite3
    optnoise::mpfi optnoise::mpfr optnoise::gmp optnoise::utf8proc Threads::Threads
    ${CMAKE_DL_LIBS})
