# `cpack` makes the Debian package. The XRT plugin stays out: it would replace a file of XRT's own package.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tickscope)
set(CPACK_PACKAGE_CONTACT "The Tickscope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "reads hardware traces and says where the cycles went")
set(CPACK_PACKAGE_DESCRIPTION "A program, a viewer and a C library for AMD GPU thread traces, Apple kdebug\ntraces and AMD NPU results.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_COMPONENTS_ALL program library manual)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# LLVM is loaded at run time, so dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libllvm22 | libllvm21 | libllvm20 | libllvm19")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS xdg-utils)
include(CPack)
