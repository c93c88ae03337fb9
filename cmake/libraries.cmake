# libtickscope, shared and static. Both show only the tks_* symbols.

set(version_script ${PROJECT_SOURCE_DIR}/cmake/libtickscope.map)
add_library(tickscope_shared SHARED $<TARGET_OBJECTS:tickscope_objects>)
set_target_properties(tickscope_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${version_script})
if(APPLE)
  # Apple's linker has no version scripts, and its -r makes hidden names local by itself.
  target_link_options(tickscope_shared PRIVATE LINKER:-exported_symbol,_tks_*)
  set(localize ${CMAKE_COMMAND} -E touch)
else()
  target_link_options(tickscope_shared PRIVATE LINKER:--version-script=${version_script})
  # The script also names the functions of families that are left out, which newer linkers refuse by default.
  include(CheckLinkerFlag)
  check_linker_flag(C LINKER:--undefined-version linker_has_undefined_version)
  if(linker_has_undefined_version)
    target_link_options(tickscope_shared PRIVATE LINKER:--undefined-version)
  endif()
  set(localize ${CMAKE_OBJCOPY} --localize-hidden)
endif()

# Joining the objects first lets the internal names become local, so that they cannot clash with a program's own.
set(joined_object ${PROJECT_BINARY_DIR}/libtickscope.o)
add_custom_command(
  OUTPUT ${joined_object}
  COMMAND ${CMAKE_LINKER} -r -o ${joined_object} $<TARGET_OBJECTS:tickscope_objects>
  COMMAND ${localize} ${joined_object}
  DEPENDS tickscope_objects $<TARGET_OBJECTS:tickscope_objects>
  COMMAND_EXPAND_LISTS)
add_library(tickscope_static STATIC ${joined_object})

foreach(library tickscope_shared tickscope_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tickscope LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${library_dependencies}>")
endforeach()
set_target_properties(tickscope_shared PROPERTIES EXPORT_NAME tickscope)
set_target_properties(tickscope_static PROPERTIES EXPORT_NAME static)

# Once installed, the static library names what it needs by flags, since this build's targets and paths are gone.
foreach(dependency ${library_dependencies})
  if(dependency STREQUAL Threads::Threads)
    set(dependency pthread)
  elseif(TARGET ${dependency})
    get_target_property(dependency ${dependency} INTERFACE_LINK_LIBRARIES)
  endif()
  list(TRANSFORM dependency REPLACE "^.*/lib(.+)\\.(so|a|dylib|tbd)$" "\\1")
  list(TRANSFORM dependency PREPEND -l)
  list(APPEND static_link_flags ${dependency})
endforeach()
target_link_libraries(tickscope_static INTERFACE "$<INSTALL_INTERFACE:${static_link_flags}>")
