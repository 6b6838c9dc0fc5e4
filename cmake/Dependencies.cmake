# What the library links. The installed package reads this file too.
find_package(absl CONFIG REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(NLopt CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

foreach(name mpfi mpfr gmp)
  if(NOT TARGET optnoise::${name})
    find_library(OPTNOISE_${name}_LIBRARY ${name} REQUIRED)
    find_path(OPTNOISE_${name}_INCLUDE ${name}.h REQUIRED)
    add_library(optnoise::${name} UNKNOWN IMPORTED)
    set_target_properties(optnoise::${name} PROPERTIES
      IMPORTED_LOCATION ${OPTNOISE_${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${OPTNOISE_${name}_INCLUDE})
  endif()
endforeach()

set(OPTNOISE_PUBLIC_LIBRARIES absl::status absl::statusor absl::span absl::strings
    absl::str_format absl::flat_hash_map absl::flat_hash_set Boost::headers)
set(OPTNOISE_PRIVATE_LIBRARIES hwy::hwy NLopt::nlopt OpenSSL::Crypto SQLite::SQLite3
    optnoise::mpfi optnoise::mpfr optnoise::gmp Threads::Threads)
