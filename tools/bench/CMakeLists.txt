find_package(benchmark CONFIG REQUIRED)

add_executable(optnoise_bench)
optnoise_sources(optnoise_bench .)
target_link_libraries(optnoise_bench PRIVATE optnoise ${OPTNOISE_PRIVATE_LIBRARIES}
                      benchmark::benchmark_main)
