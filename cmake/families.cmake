# The build takes whole folders. A family's src/NAME/family.cmake, if it has one, names the option that leaves the
# family out, and adds its libraries to `library_dependencies`.

set(families_off "")

# Leaves out every folder that is called `folder`, wherever it lies, if the option is off.
macro(family_option folder switch description)
  option(${switch} ${description} ON)
  if(${switch})
    add_compile_definitions(${switch})
  else()
    list(APPEND families_off ${folder})
  endif()
endmacro()

file(GLOB family_files CONFIGURE_DEPENDS src/*/family.cmake)
foreach(family_file ${family_files})
  include(${family_file})
endforeach()

# The C files at any depth below these folders, which are relative to the current CMakeLists.txt, as the results are.
function(sources_of result)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  foreach(folder ${families_off})
    list(FILTER files EXCLUDE REGEX "(^|/)${folder}/")
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# The name of the program that a test's source makes: gpu/rdna.c gives gpu_rdna.
function(program_name_of result source)
  string(REGEX REPLACE "^(.*/)?([^/]+)/([^/]+)\\.c$" "\\2_\\3" name ${source})
  set(${result} ${name} PARENT_SCOPE)
endfunction()
