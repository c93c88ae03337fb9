# The Python package. PYTHONPATH=build/python imports it from the build.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${PROJECT_BINARY_DIR}/python/tickscope)

sources_of(native_sources native)
add_library(tickscope_python MODULE ${native_sources})
target_include_directories(tickscope_python PRIVATE native)
target_link_libraries(tickscope_python PRIVATE tickscope_static Python3::Module)
set_target_properties(tickscope_python PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
                                                  LIBRARY_OUTPUT_DIRECTORY ${package})
if(NOT APPLE)
  # The tks_* symbols stay inside, in case the process has another libtickscope.
  target_link_options(tickscope_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
if(TARGET tickscope_disassembler)
  # The package's folder is the prefix of its own files, and the build imitates that with a link.
  finds_disassembler(tickscope_python ${private_libraries})
  file(MAKE_DIRECTORY ${package}/lib)
  file(CREATE_LINK ../../../disassembler ${package}/${private_libraries} SYMBOLIC)
endif()

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tickscope tickscope/*.py
     tickscope/*.pyi tickscope/py.typed)
foreach(module ${modules})
  get_filename_component(folder ./${module} DIRECTORY)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tickscope/${module} ${package}/${module} SYMBOLIC)
  install(FILES tickscope/${module} DESTINATION ${folder} COMPONENT python EXCLUDE_FROM_ALL)
endforeach()
install(TARGETS tickscope_python DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
