# The samplers' error bounds count IEEE roundings. Under a flag that changes those, noise would
# still look right and its guarantee would be void, so such a flag stops the build.
get_directory_property(flags COMPILE_OPTIONS)
foreach(type ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER ${type} type)
  list(APPEND flags ${CMAKE_CXX_FLAGS_${type}})
endforeach()
string(JOIN | unsafe -Ofast -ffast-math -funsafe-math-optimizations -fassociative-math
       -freciprocal-math -ffinite-math-only -fno-signed-zeros -fno-honor-nans -fno-honor-infinities
       -fapprox-func -ffp-model=fast -ffp-model=aggressive -fsingle-precision-constant -mfpmath=387)
if("${CMAKE_CXX_FLAGS} ${flags}" MATCHES ${unsafe})
  message(FATAL_ERROR "optnoise needs IEEE arithmetic and cannot be built with ${CMAKE_MATCH_0}. "
          "Set that flag on your own targets only, or use an installed optnoise.")
endif()

# A flag can still arrive another way. GCC then defines a macro that stops the compile. Clang
# has no macro for most of them, so there they are undone. Neither may fuse operations.
set(OPTNOISE_IEEE_OPTIONS $<$<CXX_COMPILER_ID:Clang,AppleClang>:-fno-fast-math> -ffp-contract=off)
