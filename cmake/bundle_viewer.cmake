# Fills FOLDER with the bundled viewer, and FOLDER/licenses with those of the modules in it.
# Run it from the repository's root, with NPM set. A source archive holds the result, and then this needs no Node.

if(EXISTS prebuilt/viewer)
  file(COPY prebuilt/viewer/ DESTINATION ${FOLDER})
  return()
endif()

if(NOT EXISTS node_modules/.package-lock.json OR NOT node_modules/.package-lock.json IS_NEWER_THAN package-lock.json)
  execute_process(COMMAND ${NPM} ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(
  COMMAND node_modules/.bin/esbuild viewer=viewer/src/main.tsx viewer=viewer/src/style/all.css
          old-link=viewer/src/oldLink.tsx old-link=viewer/src/style/old-link.css --bundle --minify
          --target=es2021 --log-level=warning --outdir=${FOLDER} --metafile=${FOLDER}/inputs.json
  COMMAND_ERROR_IS_FATAL ANY)
file(COPY viewer/src/index.html viewer/src/old-link.html viewer/src/icon.svg DESTINATION ${FOLDER})

file(REMOVE_RECURSE ${FOLDER}/licenses)
file(READ ${FOLDER}/inputs.json inputs)
file(REMOVE ${FOLDER}/inputs.json)
string(REGEX MATCHALL "node_modules/(@[^/]+/)?[^/]+" modules "${inputs}")
list(REMOVE_DUPLICATES modules)
foreach(module ${modules})
  string(REGEX REPLACE "^node_modules/@?" "" name ${module})
  string(REPLACE / - name ${name})
  configure_file(${module}/LICENSE ${FOLDER}/licenses/${name}.txt COPYONLY)
endforeach()
