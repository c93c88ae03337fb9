# What `cmake --install` installs. Every path in it is relative, so the tree can be moved.

include(CMakePackageConfigHelpers)

install(TARGETS tickscope COMPONENT program)
install(TARGETS tickscope_shared tickscope_static EXPORT tickscope COMPONENT library)
install(DIRECTORY include/tickscope TYPE INCLUDE COMPONENT library)

# The page of `export --format html`, if a source archive holds it or scripts/wasm-build has made it. The later wins.
install(FILES prebuilt/tickscope.html build/wasm/tickscope.html DESTINATION ${CMAKE_INSTALL_DATADIR}/tickscope OPTIONAL
        COMPONENT program)

# The program prints its own man page and completions.
function(install_printed destination name)
  set(file ${PROJECT_BINARY_DIR}/printed/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/printed)
  add_custom_command(OUTPUT ${file} COMMAND tickscope ${ARGN} > ${file} DEPENDS tickscope)
  add_custom_target(printed_${name} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${destination} COMPONENT manual)
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  install_printed(${CMAKE_INSTALL_MANDIR}/man1 tickscope.1 manual)
  install_printed(${CMAKE_INSTALL_DATADIR}/bash-completion/completions tickscope completions bash)
  install_printed(${CMAKE_INSTALL_DATADIR}/zsh/site-functions _tickscope completions zsh)
  # Below /usr, Debian's zsh looks only here.
  install(FILES ${PROJECT_BINARY_DIR}/printed/_tickscope DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions
          COMPONENT manual)
  install_printed(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d tickscope.fish completions fish)
endif()

set(documents ${CMAKE_INSTALL_DATADIR}/doc/tickscope)
install(FILES README.md DESTINATION ${documents} COMPONENT manual)
install(DIRECTORY docs examples DESTINATION ${documents} COMPONENT manual PATTERN __pycache__ EXCLUDE)

# The licences of what is compiled in.
set(licenses ${documents}/licenses)
install(FILES LICENSE DESTINATION ${documents} RENAME copyright COMPONENT program)
install(DIRECTORY ${viewer_folder}/licenses/ DESTINATION ${licenses} COMPONENT program)
install(FILES /usr/share/doc/libiberty-dev/copyright DESTINATION ${licenses} RENAME libiberty.txt OPTIONAL
        COMPONENT program)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tickscope)
install(EXPORT tickscope NAMESPACE tickscope:: FILE tickscope-config.cmake DESTINATION ${config_folder} COMPONENT library)
write_basic_package_version_file(tickscope-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tickscope-config-version.cmake DESTINATION ${config_folder} COMPONENT library)

file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_link_flags " " private_flags)
configure_file(cmake/tickscope.pc.in tickscope.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tickscope.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
