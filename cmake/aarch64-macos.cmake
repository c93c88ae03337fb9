# A toolchain file for Macs with Apple silicon, for scripts/check-macos. $ZIG names Zig, which brings Clang, the
# headers of macOS, and the list of libSystem's symbols.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20.1.0) # macOS 11, the first for these Macs
set(CMAKE_SYSTEM_PROCESSOR arm64)

set(ZIG $ENV{ZIG})
get_filename_component(zig_files ${ZIG}/../../lib/zig ABSOLUTE)

# `zig cc` starts `zig clang` with these flags. Leaving out that step halves the time of a small file.
set(CMAKE_C_COMPILER ${ZIG} clang -target arm64-apple-macos11)
set(CMAKE_C_FLAGS_INIT "-nostdinc -isystem ${zig_files}/include -isystem ${zig_files}/libc/include/any-macos-any")

# LLD takes the flags of Apple's linker, all but -r, which Zig's own linker has.
find_program(LD64 ld64.lld-22 REQUIRED)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld --ld-path=${LD64} -L${zig_files}/libc/darwin")
endforeach()
set(CMAKE_LINKER ${CMAKE_BINARY_DIR}/zig-ld)
file(WRITE ${CMAKE_LINKER} "#!/bin/sh\nexec '${ZIG}' cc -target aarch64-macos.11.0 \"$@\"\n")
file(CHMOD ${CMAKE_LINKER} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
find_program(CMAKE_AR llvm-ar-22 REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib-22 REQUIRED)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-22 REQUIRED)

# Nothing of this machine may be found, only what CMAKE_PREFIX_PATH names.
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
