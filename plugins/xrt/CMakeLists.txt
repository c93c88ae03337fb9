# The XRT plugin. This folder is also a project of its own, which needs only compilers, zlib and zstd;
# docs/xrt-plugin.md shows how to build it for a board.
cmake_minimum_required(VERSION 3.20)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(TickscopeXrtPlugin LANGUAGES C)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  add_compile_definitions(_XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
  find_package(Threads REQUIRED)
endif()
enable_language(CXX)
include(GNUInstallDirs)

get_directory_property(options COMPILE_OPTIONS)
list(TRANSFORM options REPLACE "^-W.*-prototypes$" "$<$<COMPILE_LANGUAGE:C>:\\0>")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

# It lives in other people's processes, so it gets only the code that writes scripts.
get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
set(borrowed
    base/arena base/array base/error base/map base/out base/put base/text npu/code/code npu/code/decompress
    npu/code/elf npu/code/from_csv npu/code/from_dump npu/code/from_elf npu/code/from_pages npu/setup/choice
    npu/setup/counters npu/setup/ct_write npu/setup/interface_tiles npu/setup/memory_tiles npu/setup/plio_ports
    npu/setup/run_log npu/setup/settings os/atomic_file os/file os/folder os/input os/mount os/staging
    os/unpack os/window os/text_input text/csv_read text/json_cursor text/json_write text/time_text)
list(TRANSFORM borrowed REPLACE "(.+)" "${root}/src/\\1.c")

# zlib and zstd are linked statically, and hooks.map hides them. The host then needs neither, and keeps its own.
find_library(TICKSCOPE_STATIC_ZLIB libz.a)
find_library(TICKSCOPE_STATIC_ZSTD libzstd.a)
find_path(TICKSCOPE_ZLIB_HEADERS zlib.h)
find_path(TICKSCOPE_ZSTD_HEADERS zstd.h)
if(NOT (TICKSCOPE_STATIC_ZLIB AND TICKSCOPE_STATIC_ZSTD AND TICKSCOPE_ZLIB_HEADERS AND TICKSCOPE_ZSTD_HEADERS))
  message(FATAL_ERROR "The XRT plugin needs libz.a and libzstd.a for ${CMAKE_SYSTEM_PROCESSOR}, with their headers "
                      "(on Debian: zlib1g-dev and libzstd-dev). docs/xrt-plugin.md says how to get them for a board. "
                      "-DTICKSCOPE_XRT_PLUGIN=OFF builds the rest of Tickscope without the plugin.")
endif()

set(name xdp_aie_dtrace_plugin)
add_library(${name} SHARED files.c hooks.c programs.c scripts.c shim.cpp ${borrowed})
target_include_directories(${name} PRIVATE ${root}/include ${root}/src ${root}/plugins)
target_include_directories(${name} SYSTEM PRIVATE ${TICKSCOPE_ZLIB_HEADERS} ${TICKSCOPE_ZSTD_HEADERS})
target_compile_options(${name} PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(${name} PRIVATE ${TICKSCOPE_STATIC_ZLIB} ${TICKSCOPE_STATIC_ZSTD} Threads::Threads
                                       ${CMAKE_DL_LIBS})
target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hooks.map LINKER:--gc-sections
                    LINKER:--as-needed)
set_target_properties(
  ${name}
  PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF CXX_STANDARD 17 C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
             SOVERSION 2 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/hooks.map
             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/xrt/module)

# XRT's builds for VE2 and NPU3 look for it under names of their own.
foreach(build xdna npu3)
  set(link ${CMAKE_BINARY_DIR}/xrt/module/lib${name}_${build}.so.2)
  add_custom_command(TARGET ${name} POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink lib${name}.so.2 ${link})
  list(APPEND links ${link})
endforeach()

set(TICKSCOPE_XRT_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/xrt/module CACHE STRING "xrt/module beside libxrt_coreutil.so.2")
install(TARGETS ${name} LIBRARY DESTINATION ${TICKSCOPE_XRT_MODULE_DIR} COMPONENT xrt_plugin NAMELINK_SKIP)
install(FILES ${links} DESTINATION ${TICKSCOPE_XRT_MODULE_DIR} COMPONENT xrt_plugin)

if(TICKSCOPE_TESTS)
  add_executable(xrt_dlopen_host ${root}/tests/npu/xrt/dlopen_host.cpp)
  target_link_libraries(xrt_dlopen_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(xrt_dlopen_host PROPERTIES CXX_STANDARD 17 ENABLE_EXPORTS ON
                                                   RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/xrt)
endif()
