# Our dependencies, as static libraries for WebAssembly. scripts/wasm-libraries unpacks Debian's sources of them into
# SOURCES and builds this. Only the parts that Tickscope calls are compiled, and none of their own configure scripts
# runs, since those would take longer than the compiling.
cmake_minimum_required(VERSION 3.20)
project(TickscopeLibraries LANGUAGES C)

set(CMAKE_C_FLAGS_RELEASE "-O2 -w -DNDEBUG")
set(CMAKE_C_STANDARD 11)

# Sets `folder` to the unpacked source package, and installs its licence.
macro(use_source package)
  file(GLOB folder ${SOURCES}/${package}-*)
  install(FILES ${folder}/debian/copyright DESTINATION licenses RENAME ${package})
endmacro()

# library(NAME PKG_CONFIG_NAME SOURCES pattern... HEADERS pattern... [HEADER_FOLDER name] [DEFINITIONS ...]
#         [INCLUDES folder...]), with paths relative to `folder`.
function(library name pkg_config_name)
  cmake_parse_arguments(PARSE_ARGV 2 the "" HEADER_FOLDER "SOURCES;HEADERS;DEFINITIONS;INCLUDES")
  foreach(paths the_SOURCES the_HEADERS the_INCLUDES)
    list(TRANSFORM ${paths} PREPEND ${folder}/)
  endforeach()
  file(GLOB sources ${the_SOURCES})
  file(GLOB headers ${the_HEADERS})
  add_library(${name} STATIC ${sources})
  target_compile_definitions(${name} PRIVATE ${the_DEFINITIONS})
  target_include_directories(${name} PRIVATE ${the_INCLUDES})
  install(TARGETS ${name} DESTINATION lib)
  install(FILES ${headers} DESTINATION include/${the_HEADER_FOLDER})
  file(WRITE ${PROJECT_BINARY_DIR}/${pkg_config_name}.pc
       "Name: ${name}\nDescription: for WebAssembly\nVersion: 0\n"
       "Libs: -L${CMAKE_INSTALL_PREFIX}/lib -l${name}\nCflags: -I${CMAKE_INSTALL_PREFIX}/include\n")
  install(FILES ${PROJECT_BINARY_DIR}/${pkg_config_name}.pc DESTINATION lib/pkgconfig)
endfunction()

# The longest to compile comes first.
use_source(sqlite3)
library(sqlite3 sqlite3 SOURCES sqlite3.c HEADERS sqlite3.h
        DEFINITIONS SQLITE_THREADSAFE=0 SQLITE_OMIT_LOAD_EXTENSION SQLITE_OMIT_DEPRECATED SQLITE_DEFAULT_MEMSTATUS=0)
target_compile_options(sqlite3 PRIVATE -Os)

use_source(zlib)
library(z zlib SOURCES adler32.c crc32.c deflate.c inf*.c trees.c zutil.c HEADERS zlib.h zconf.h)
library(minizip minizip SOURCES contrib/minizip/unzip.c contrib/minizip/ioapi.c
        HEADERS contrib/minizip/unzip.h contrib/minizip/ioapi.h INCLUDES .)

use_source(libzstd)
library(zstd libzstd SOURCES lib/common/*.c lib/decompress/*.c HEADERS lib/zstd.h lib/zstd_errors.h
        DEFINITIONS ZSTD_DISABLE_ASM)

use_source(expat)
file(WRITE ${folder}/expat/lib/expat_config.h "")
library(expat expat SOURCES expat/lib/xmlparse.c expat/lib/xmlrole.c expat/lib/xmltok.c HEADERS expat/lib/expat*.h
        DEFINITIONS BYTEORDER=1234 XML_CONTEXT_BYTES=1024 XML_DTD XML_GE=1 XML_NS XML_DEV_URANDOM INCLUDES expat/lib)

use_source(yajl)
file(COPY ${folder}/src/api/ DESTINATION ${folder}/include/yajl)
library(yajl yajl SOURCES src/yajl.c src/yajl_alloc.c src/yajl_buf.c src/yajl_encode.c src/yajl_lex.c src/yajl_parser.c
        HEADERS src/api/yajl_common.h src/api/yajl_parse.h HEADER_FOLDER yajl INCLUDES include)

use_source(jansson)
set(json_inline inline)
set(json_have_long_long 1)
set(json_have_localeconv 0)
set(json_have_atomic_builtins 0)
set(json_have_sync_builtins 0)
configure_file(${folder}/src/jansson_config.h.in ${folder}/src/jansson_config.h @ONLY)
file(WRITE ${folder}/src/jansson_private_config.h "")
library(jansson jansson SOURCES src/*.c HEADERS src/jansson.h src/jansson_config.h INCLUDES src
        DEFINITIONS HAVE_STDINT_H HAVE_UNISTD_H HAVE_SYS_TIME_H HAVE_GETTIMEOFDAY)

use_source(libplist)
library(plist-2.0 libplist-2.0 SOURCES src/*.c libcnary/node.c libcnary/node_list.c HEADERS include/plist/plist.h
        HEADER_FOLDER plist INCLUDES include src libcnary/include
        DEFINITIONS _GNU_SOURCE HAVE_GMTIME_R HAVE_LOCALTIME_R HAVE_MEMMEM HAVE_STRPTIME HAVE_TIMEGM HAVE_TM_TM_GMTOFF
                    HAVE_TM_TM_ZONE)
target_compile_options(plist-2.0 PRIVATE -fno-strict-aliasing)

use_source(libiberty)
library(iberty libiberty SOURCES libiberty/cp-demangle.c libiberty/rust-demangle.c libiberty/safe-ctype.c
        HEADERS include/demangle.h include/libiberty.h include/ansidecl.h INCLUDES include
        DEFINITIONS HAVE_STDLIB_H HAVE_STRING_H HAVE_LIMITS_H HAVE_ALLOCA_H HAVE_DECL_BASENAME=1)
