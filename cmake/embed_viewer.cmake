# Turns the bundled viewer in FOLDER into the C file OUTPUT.

set(arrays "")
set(entries "")
foreach(name index.html icon.svg viewer.js viewer.css old-link.html old-link.js old-link.css)
  string(MAKE_C_IDENTIFIER ${name} array)
  file(READ ${FOLDER}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}};\n")
  string(APPEND entries "{\"${name}\", ${array}, sizeof ${array}}, ")
endforeach()
file(WRITE ${OUTPUT} "#include \"serve/viewer_files.h\"\n${arrays}const struct viewer_file viewer_files[] = {${entries}{0}};\n")
