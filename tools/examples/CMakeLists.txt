add_executable(query_service)
optnoise_sources(query_service .)
target_link_libraries(query_service PRIVATE optnoise::optnoise Threads::Threads)
set_target_properties(query_service PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
