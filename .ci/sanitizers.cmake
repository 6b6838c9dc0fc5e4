# Trims the sanitizer builds, in which compiling costs more than testing. Only the library, where
# the tests spend their time, is optimised, and only for this CPU's widest vectors and plain C++.
file(STRINGS /proc/cpuinfo avx512 REGEX avx512vl LIMIT_COUNT 1)
if(avx512)
  add_compile_definitions(HWY_DISABLED_TARGETS=HWY_SSSE3+HWY_SSE4+HWY_AVX2)
endif()
cmake_language(DEFER CALL target_compile_options optnoise PRIVATE -O1)
