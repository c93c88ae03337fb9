# Builds disassembler/, and lets the program and the libraries find it. They load it by its bare name, so the loader
# looks on their run paths. Those are relative, and the same in the build folder as once installed.

option(TICKSCOPE_DISASSEMBLER "Make a disassembler of our own from LLVM's static libraries, if they are there" ON)
set(private_libraries lib/tickscope)

# Gives the target a run path of these folders, which are relative to its own.
function(finds_disassembler target)
  list(TRANSFORM ARGN PREPEND $ORIGIN/)
  # A run path that CMake rewrites on installing has an empty entry until then, which means the current folder.
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${ARGN})
  add_dependencies(${target} tickscope_disassembler)
endfunction()

if(gpu_reads_code_objects AND TICKSCOPE_DISASSEMBLER AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(disassembler)
endif()

if(TARGET tickscope_disassembler)
  set(disassembler_build_folder ${PROJECT_BINARY_DIR}/disassembler)
  file(RELATIVE_PATH private_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/${private_libraries})
  file(RELATIVE_PATH private_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX}/${private_libraries})
  finds_disassembler(tickscope disassembler ${private_from_program})
  finds_disassembler(tickscope_shared disassembler ${private_from_libraries})

  # A static library has no run path, so it hands one to the program that links it.
  target_link_options(tickscope_static INTERFACE
                      "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${private_libraries}>")
  list(APPEND static_link_flags "-Wl,-rpath,\${libdir}/${private_from_libraries}")
endif()
