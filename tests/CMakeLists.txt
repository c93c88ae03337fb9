pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

sources_of(unit_tests tests/unit)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tickscope_objects PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_subdirectory(fuzz)
