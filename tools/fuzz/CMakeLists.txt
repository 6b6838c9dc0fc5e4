# The libFuzzer programs, built with -DOPTNOISE_FUZZ=ON: see docs/audit.md.
add_library(optnoise_fuzz_properties STATIC)
optnoise_sources(optnoise_fuzz_properties properties)
target_link_libraries(optnoise_fuzz_properties PUBLIC optnoise_commands)

# Coverage has to come from the code under test too, and so do the sanitizers' reports.
target_compile_options(optnoise PUBLIC -fsanitize=fuzzer-no-link,address,undefined
                                       -fno-sanitize-recover=all -O1 -gline-tables-only)
target_link_options(optnoise PUBLIC -fsanitize=fuzzer-no-link,address,undefined)

add_custom_target(fuzzers)
foreach(name table parsers partial plan)
  add_executable(fuzz_${name} entry.cc)
  target_compile_definitions(fuzz_${name} PRIVATE OPTNOISE_FUZZ_TARGET="${name}")
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE optnoise_fuzz_properties)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
