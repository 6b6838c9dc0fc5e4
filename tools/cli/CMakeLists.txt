find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# Everything but main, which is the only source file outside a subfolder.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(FILTER folders EXCLUDE REGEX "\\.")
add_library(optnoise_commands STATIC)
optnoise_sources(optnoise_commands RECURSE ${folders})
target_compile_definitions(optnoise_commands PRIVATE OPTNOISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(optnoise_commands PUBLIC optnoise optnoise_audit optnoise_report
                      PRIVATE ${OPTNOISE_PRIVATE_LIBRARIES} CLI11::CLI11 fmt::fmt-header-only
                              nlohmann_json::nlohmann_json)

add_executable(optnoise_cli)
optnoise_sources(optnoise_cli .)
target_link_libraries(optnoise_cli PRIVATE optnoise_commands)
set_target_properties(optnoise_cli PROPERTIES OUTPUT_NAME optnoise
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
