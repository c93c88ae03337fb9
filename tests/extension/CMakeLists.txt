# The program once more, with a toy reader and a toy format added as docs/architecture.md says: a folder, a file, and a
# row in each list. The lists with those rows come first on the include path.

function(list_with_row name row)
  set(list ${PROJECT_SOURCE_DIR}/src/api/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(READ ${list} rows)
  file(CONFIGURE OUTPUT api/${name} CONTENT "${rows}${row}\n" @ONLY)
endfunction()

list_with_row(families.def "FAMILY(toy_family)")
list_with_row(formats.def "FORMAT(slice_list_format)")

sources_of(added_sources .)
add_executable(tickscope_extended ${added_sources}
  ${PROJECT_SOURCE_DIR}/src/api/families.c ${PROJECT_SOURCE_DIR}/src/api/formats.c
  "$<FILTER:$<TARGET_OBJECTS:tickscope_objects>,EXCLUDE,/api/(families|formats)\\.c\\.o$>"
  $<TARGET_OBJECTS:tickscope_query> $<TARGET_OBJECTS:tickscope>)
target_include_directories(tickscope_extended PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/include
                                                      ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tickscope_extended PRIVATE ${library_dependencies} PkgConfig::QUERY PkgConfig::SERVER)
set_target_properties(tickscope_extended PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
