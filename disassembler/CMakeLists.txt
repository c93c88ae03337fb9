# LLVM's AMDGPU disassembler alone, as a library that Tickscope loads in place of the system's libLLVM.
# Where it cannot be made, the build goes on without it.

# Ours is preferred to any system LLVM, so it must know every instruction that the tests have seen.
set(oldest_llvm 22)

macro(go_without reason)
  message(WARNING "Tickscope gets no disassembler of its own, and will look for the system's LLVM: ${reason}. "
                  "-DTICKSCOPE_LLVM_CONFIG=FILE names an llvm-config; -DTICKSCOPE_DISASSEMBLER=OFF ends this warning.")
  return()
endmacro()

function(ask_llvm result)
  execute_process(COMMAND ${TICKSCOPE_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  ERROR_QUIET)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

set(names llvm-config)
foreach(version RANGE ${oldest_llvm} 32)
  list(PREPEND names llvm-config-${version})
endforeach()
find_program(TICKSCOPE_LLVM_CONFIG NAMES ${names} DOC "The llvm-config of the LLVM that the disassembler is taken from")
ask_llvm(llvm_version --version)
if(NOT llvm_version VERSION_GREATER_EQUAL oldest_llvm)
  # The next run looks again, in case a newer one has been installed.
  unset(TICKSCOPE_LLVM_CONFIG CACHE)
  go_without("there is no llvm-config of version ${oldest_llvm} or later (Debian: llvm-${oldest_llvm}-dev)")
endif()

ask_llvm(archive_folder --libdir)
ask_llvm(archives --link-static --libnames amdgpudisassembler amdgpudesc amdgpuinfo amdgpuutils)
if(NOT archives)
  go_without("LLVM ${llvm_version} has no static libraries for AMDGPU here (Debian: llvm-${oldest_llvm}-dev)")
endif()
separate_arguments(archives)
list(TRANSFORM archives PREPEND ${archive_folder}/)

# The linker keeps only what the exported functions reach. The C++ runtime is inside too, so only glibc is needed.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
file(STRINGS ${exports} wanted_functions REGEX "^ +LLVM")
string(REGEX MATCHALL "LLVM[A-Za-z]+" wanted_functions "${wanted_functions}")
list(TRANSFORM wanted_functions PREPEND LINKER:--undefined=)
set(link_options ${wanted_functions} LINKER:--gc-sections LINKER:--as-needed -static-libgcc)
set(link_libraries ${archives} -l:libstdc++.a m Threads::Threads ${CMAKE_DL_LIBS})

# Other distributions build LLVM for another C++ runtime or linker, or keep libstdc++.a in a package of its own.
if(NOT disassembler_links)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/main.c "int main(void) { return 0; }\n")
  try_compile(disassembler_links ${CMAKE_CURRENT_BINARY_DIR}/trial
              SOURCES ${CMAKE_CURRENT_BINARY_DIR}/main.c ${CMAKE_CURRENT_SOURCE_DIR}/old_glibc.c
              LINK_OPTIONS ${link_options} LINK_LIBRARIES ${link_libraries} OUTPUT_VARIABLE trial_output)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/trial.log "${trial_output}")
endif()
if(NOT disassembler_links)
  go_without("LLVM's static libraries do not link with libstdc++.a; see ${CMAKE_CURRENT_BINARY_DIR}/trial.log")
endif()

# The sanitizers have nothing to watch in code that is compiled already.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
add_library(tickscope_disassembler SHARED old_glibc.c)
target_link_libraries(tickscope_disassembler PRIVATE ${link_libraries})
target_link_options(tickscope_disassembler PRIVATE ${link_options} LINKER:--version-script=${exports}
                    LINKER:--no-undefined)
set_target_properties(tickscope_disassembler PROPERTIES OUTPUT_NAME tickscope-disassembler LINK_DEPENDS ${exports})

foreach(component program library)
  install(TARGETS tickscope_disassembler DESTINATION ${private_libraries} COMPONENT ${component})
endforeach()

# Debian's text has LLVM's exceptions, and points to the Apache licence for the rest.
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
set(TICKSCOPE_LLVM_LICENSES /usr/share/doc/llvm-${llvm_major}-dev/copyright /usr/share/common-licenses/Apache-2.0
    CACHE STRING "The files with LLVM's licence, which are installed with the disassembler")
install(FILES ${TICKSCOPE_LLVM_LICENSES} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tickscope/licenses/llvm OPTIONAL
        COMPONENT program)
