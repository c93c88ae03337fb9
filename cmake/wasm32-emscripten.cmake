# A toolchain file for WebAssembly, with Emscripten's bin/ on PATH. scripts/wasm-build uses it.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(EMSCRIPTEN ON)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

# emcc is a Python program that takes longer to start than Clang takes for most of our files, so it only links.
find_program(EMCC emcc REQUIRED)
get_filename_component(emscripten_programs ${EMCC} DIRECTORY)
set(CMAKE_C_COMPILER ${emscripten_programs}/clang)
set(CMAKE_AR ${emscripten_programs}/llvm-ar)
set(CMAKE_RANLIB ${emscripten_programs}/llvm-ranlib)
execute_process(COMMAND ${EMCC} --cflags -msimd128 OUTPUT_VARIABLE CMAKE_C_FLAGS_INIT OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_C_LINK_EXECUTABLE "${EMCC} <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
