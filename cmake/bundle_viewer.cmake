# Run by viewer.cmake from the repository's root, with NPM, FOLDER and OUTPUT set.

if(NOT EXISTS node_modules/.package-lock.json OR NOT node_modules/.package-lock.json IS_NEWER_THAN package-lock.json)
  execute_process(COMMAND ${NPM} ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(
  COMMAND node_modules/.bin/esbuild viewer=viewer/src/main.tsx viewer=viewer/src/style/all.css
          old-link=viewer/src/oldLink.tsx old-link=viewer/src/style/old-link.css --bundle --minify
          --target=es2021 --log-level=warning --outdir=${FOLDER}
  COMMAND_ERROR_IS_FATAL ANY)
file(COPY viewer/src/index.html viewer/src/old-link.html viewer/src/icon.svg DESTINATION ${FOLDER})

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
