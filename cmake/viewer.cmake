# Bundles viewer/ and turns the result into a C file, so that the installed program needs no Node.

find_program(NPM npm REQUIRED)
set(viewer_folder ${PROJECT_BINARY_DIR}/viewer)
set(viewer_files_source ${PROJECT_BINARY_DIR}/viewer_files.c)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS viewer/src/*)

add_custom_command(
  OUTPUT ${viewer_files_source}
  COMMAND ${CMAKE_COMMAND} -DNPM=${NPM} -DOUTPUT=${viewer_files_source} -DFOLDER=${viewer_folder} -P cmake/bundle_viewer.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${viewer_sources} package-lock.json cmake/bundle_viewer.cmake
  COMMENT "Bundling the viewer")
