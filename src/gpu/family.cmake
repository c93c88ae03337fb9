pkg_check_modules(GPU REQUIRED IMPORTED_TARGET libelf libdw)
find_library(IBERTY_LIBRARY iberty REQUIRED)
list(APPEND library_folders amdgpu att)
list(APPEND library_dependencies PkgConfig::GPU ${IBERTY_LIBRARY} m)
