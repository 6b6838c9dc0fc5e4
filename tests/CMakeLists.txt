find_package(GTest CONFIG REQUIRED)

# One test program for each folder that holds *_test.cc files: tests/lib/noise is test_lib_noise.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
list(TRANSFORM files REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  string(MAKE_C_IDENTIFIER test_${folder} name)
  add_executable(${name})
  optnoise_sources(${name} ${folder})
  # Tests spend longer compiling than running.
  target_compile_options(${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  target_link_libraries(${name} PRIVATE optnoise ${OPTNOISE_PRIVATE_LIBRARIES} GTest::gmock_main)
  if(folder MATCHES "^tools/(cli|fuzz)")
    target_link_libraries(${name} PRIVATE optnoise_commands)
  elseif(folder MATCHES "^(mechanisms|tools)")
    target_link_libraries(${name} PRIVATE optnoise_audit optnoise_report)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_library(test_plugin MODULE)
optnoise_sources(test_plugin support/plugin)
target_link_libraries(test_plugin PRIVATE optnoise)
# With its symbols hidden, nothing but the library itself keeps this one from being unloaded.
add_library(test_hidden_plugin MODULE)
optnoise_sources(test_hidden_plugin support/plugin)
target_link_libraries(test_hidden_plugin PRIVATE optnoise)
target_link_options(test_hidden_plugin PRIVATE LINKER:--exclude-libs,ALL)
add_dependencies(test_mechanisms test_plugin test_hidden_plugin)
target_compile_definitions(test_mechanisms PRIVATE OPTNOISE_PLUGIN="$<TARGET_FILE:test_plugin>"
                           OPTNOISE_HIDDEN_PLUGIN="$<TARGET_FILE:test_hidden_plugin>")
target_link_libraries(test_mechanisms PRIVATE ${CMAKE_DL_LIBS})
