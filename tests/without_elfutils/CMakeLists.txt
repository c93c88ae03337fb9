# The program once more, from the same objects, but with the GPU's code/no_elf/ in place of its code/elf/.

get_target_property(libraries tickscope LINK_LIBRARIES)
list(REMOVE_ITEM libraries tickscope_objects)
file(GLOB stand_ins CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/gpu/code/no_elf/*.c)
add_executable(tickscope_without_elfutils ${stand_ins} $<TARGET_OBJECTS:tickscope>
                                          $<FILTER:$<TARGET_OBJECTS:tickscope_objects>,EXCLUDE,/gpu/code/elf/>)
target_link_libraries(tickscope_without_elfutils PRIVATE ${libraries})
set_target_properties(tickscope_without_elfutils PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
