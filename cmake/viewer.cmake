# Bundles viewer/ and turns the result into a C file, so that the installed program needs no Node.

if(EXISTS ${PROJECT_SOURCE_DIR}/prebuilt/viewer)
  message(STATUS "The viewer comes from prebuilt/viewer. Remove that folder to build it from viewer/src, with npm")
else()
  find_program(NPM npm)
  if(NOT NPM)
    message(FATAL_ERROR "Building the viewer needs Node and npm. The source archive holds it built: make one with "
                        "`./dev package source` on a machine that has them.")
  endif()
endif()
set(viewer_folder ${PROJECT_BINARY_DIR}/viewer)
set(viewer_files_source ${PROJECT_BINARY_DIR}/viewer_files.c)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS viewer/src/* prebuilt/viewer/*)

add_custom_command(
  OUTPUT ${viewer_files_source}
  COMMAND ${CMAKE_COMMAND} -DNPM=${NPM} -DFOLDER=${viewer_folder} -P cmake/bundle_viewer.cmake
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${viewer_files_source} -DFOLDER=${viewer_folder} -P cmake/embed_viewer.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${viewer_sources} package-lock.json cmake/bundle_viewer.cmake cmake/embed_viewer.cmake
  COMMENT "Bundling the viewer")
# For building the viewer alone.
add_custom_target(bundled_viewer DEPENDS ${viewer_files_source})
