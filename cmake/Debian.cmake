# `cpack` makes one .deb with the command, the library and its headers.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The optnoise project")
set(CPACK_PACKAGE_DESCRIPTION "The optnoise command and the C++ library with its CMake package.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)

# The command's shared libraries are read from the binary. Linking the static library takes the
# development packages as well.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(STRINGS tools/packages.txt packages REGEX "^library ")
list(TRANSFORM packages REPLACE "^library +([^ ]+).*" "\\1")
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

include(CPack)
