# The program once more, from the same objects, with its calls for memory, files and threads going through faults.c.

set(wrapped malloc calloc realloc aligned_alloc strdup strndup realpath scandir64 open64 pread64 write pwrite64 fsync rename
            renameat pthread_create)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
get_target_property(libraries tickscope LINK_LIBRARIES)
add_executable(tickscope_with_faults faults.c $<TARGET_OBJECTS:tickscope>)
target_link_libraries(tickscope_with_faults PRIVATE ${libraries})
target_link_options(tickscope_with_faults PRIVATE ${wrapped})
set_target_properties(tickscope_with_faults PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
