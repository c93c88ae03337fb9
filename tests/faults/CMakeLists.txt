# The program and the plugin once more, from the same objects, with their calls for memory, files and threads going
# through faults.c.

set(wrapped malloc calloc realloc aligned_alloc strdup strndup realpath scandir64 open64 pread64 write pwrite64 fsync rename
            renameat pthread_create iconv_open)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
get_target_property(libraries tickscope LINK_LIBRARIES)
add_executable(tickscope_with_faults faults.c $<TARGET_OBJECTS:tickscope>)
target_link_libraries(tickscope_with_faults PRIVATE ${libraries})
target_link_options(tickscope_with_faults PRIVATE ${wrapped})
set_target_properties(tickscope_with_faults PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(plugin xdp_aie_dtrace_plugin)
if(TARGET ${plugin})
  enable_language(CXX)
  add_library(plugin_with_faults MODULE faults.c $<TARGET_OBJECTS:${plugin}>)
  target_include_directories(plugin_with_faults PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(plugin_with_faults PRIVATE $<TARGET_PROPERTY:${plugin},LINK_LIBRARIES>)
  target_link_options(plugin_with_faults PRIVATE ${wrapped} $<TARGET_PROPERTY:${plugin},LINK_OPTIONS>)
  set_target_properties(plugin_with_faults PROPERTIES LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
