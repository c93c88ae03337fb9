# What a build for a Mac needs beyond the others.

# There, _XOPEN_SOURCE hides all that POSIX lacks, and _GNU_SOURCE means nothing.
add_compile_definitions(_DARWIN_C_SOURCE)
list(APPEND library_dependencies iconv) # elsewhere it is part of the C library

# Apple's compiler does not look in Homebrew's folders, and pkg-config names neither of these.
find_path(YAJL_HEADERS yajl/yajl_parse.h REQUIRED)
find_path(IBERTY_HEADERS libiberty/demangle.h REQUIRED)
include_directories(SYSTEM ${YAJL_HEADERS} ${IBERTY_HEADERS})
