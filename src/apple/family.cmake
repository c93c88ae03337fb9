pkg_check_modules(KDEBUG REQUIRED IMPORTED_TARGET libplist-2.0)
list(APPEND library_folders kdebug)
list(APPEND library_dependencies PkgConfig::KDEBUG)
