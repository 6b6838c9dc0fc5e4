# The libraries, their public headers, the command and the package that find_package(optnoise) reads.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/optnoise)

install(TARGETS optnoise optnoise_audit optnoise_report EXPORT optnoise)
install(FILES optnoise.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/optnoise)
install(DIRECTORY lib optimizer mechanisms DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/optnoise
        FILES_MATCHING PATTERN *.h PATTERN internal EXCLUDE)
install(DIRECTORY tools/audit tools/report DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/optnoise/tools
        FILES_MATCHING PATTERN *.h PATTERN internal EXCLUDE PATTERN exactness EXCLUDE
        PATTERN noise_cases.h EXCLUDE)
if(OPTNOISE_CLI)
  install(TARGETS optnoise_cli)
endif()

install(EXPORT optnoise NAMESPACE optnoise:: FILE optnoiseTargets.cmake
        DESTINATION ${package_folder})
# A project that asks for an earlier version keeps building.
write_basic_package_version_file(optnoiseConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/optnoiseConfig.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/optnoiseConfigVersion.cmake
        DESTINATION ${package_folder})
