find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(optnoise_python NOMINSIZE NB_SUPPRESS_WARNINGS)
optnoise_sources(optnoise_python bindings)
target_compile_definitions(optnoise_python PRIVATE OPTNOISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(optnoise_python PRIVATE optnoise_audit optnoise_report)
# Another extension in the process may hold its own Boost or optnoise.
target_link_options(optnoise_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(optnoise_python PROPERTIES OUTPUT_NAME _core)

if(SKBUILD)
  install(TARGETS optnoise_python LIBRARY DESTINATION optnoise COMPONENT python)
  install(TARGETS optnoise_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
