add_library(optnoise_audit STATIC)
add_library(optnoise::audit ALIAS optnoise_audit)
set_target_properties(optnoise_audit PROPERTIES EXPORT_NAME audit)
optnoise_sources(optnoise_audit . internal)
target_link_libraries(optnoise_audit PUBLIC optnoise)

# Built with the tests so that it keeps compiling, but too long a run to be one of them.
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_executable(optnoise_exactness)
  optnoise_sources(optnoise_exactness exactness)
  target_link_libraries(optnoise_exactness PRIVATE optnoise ${OPTNOISE_PRIVATE_LIBRARIES})
  set_target_properties(optnoise_exactness PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
