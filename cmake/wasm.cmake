# The program in WebAssembly, linked twice: for Node's file system, and for a browser's worker.

list(REMOVE_ITEM program_sources src/serve/http.c src/cli/view_server.c)
add_library(tickscope_program STATIC ${program_sources} ${viewer_files_source})
target_link_libraries(tickscope_program PUBLIC tickscope_query tickscope_objects)

# Above -O1 the link runs Binaryen, and conda-forge's is too old for its Emscripten. The objects are optimised anyway.
set(common_flags -O1 -sMODULARIZE -sINVOKE_RUN=0 -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH
                 -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB -sINCOMING_MODULE_JS_API=instantiateWasm,preRun,print,printErr)
# Left to itself, emcc would first compile a C and a C++ library, for longer than all of Tickscope takes. The package has
# this build of the first, which differs only by its assertions.
set(system_libraries -nodefaultlibs -lstubs -lnoexit -lc-debug -ldlmalloc -lcompiler_rt)
set(runtime_methods ENV FS HEAPU8 UTF8ToString stringToNewUTF8)

# engine(HOST EXPORTS name... [METHODS name...] FLAGS flag...) makes HOST/engine.cjs and HOST/engine.wasm.
function(engine host)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "EXPORTS;METHODS;FLAGS")
  sources_of(sources wasm/${host})
  add_executable(${host}_engine ${sources})
  target_link_libraries(${host}_engine PRIVATE tickscope_program ${system_libraries})
  list(APPEND the_EXPORTS malloc free)
  list(TRANSFORM the_EXPORTS PREPEND _)
  list(JOIN the_EXPORTS , exports)
  list(APPEND the_METHODS ${runtime_methods})
  list(JOIN the_METHODS , methods)
  set(imports ${PROJECT_SOURCE_DIR}/wasm/${host}/imports.js)
  target_link_options(${host}_engine PRIVATE ${common_flags} ${the_FLAGS} -sEXPORTED_FUNCTIONS=${exports}
                      -sEXPORTED_RUNTIME_METHODS=${methods} --js-library=${imports})
  set_target_properties(${host}_engine PROPERTIES OUTPUT_NAME engine SUFFIX .cjs RUNTIME_OUTPUT_DIRECTORY ${host}
                                                  LINK_DEPENDS ${imports})
endfunction()

engine(node EXPORTS main view_refuses view_answer view_step view_url view_announce view_end METHODS callMain
       FLAGS -sENVIRONMENT=node -sNODERAWFS -Wl,--wrap=tks_open,--wrap=parse_arguments,--wrap=console_width)
engine(browser EXPORTS session_start session_answer session_step METHODS WORKERFS
       FLAGS -sENVIRONMENT=worker -lworkerfs.js --no-entry)
