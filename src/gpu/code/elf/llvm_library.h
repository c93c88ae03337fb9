/* LLVM's disassembler through its C API, loaded at run time: new GPUs arrive with LLVM, and nothing else needs it. */
#ifndef GPU_CODE_LLVM_LIBRARY_H
#define GPU_CODE_LLVM_LIBRARY_H

#include "base/error.h"
#include "gpu/code/encoding.h"

/* Made in disassembler/. The run path of whatever holds this code leads to it (cmake/disassembler.cmake). */
#define LLVM_OWN_LIBRARY "libtickscope-disassembler.so"

/* The versions that are searched for, newest first. */
enum { LLVM_NEWEST = 32, LLVM_OLDEST = 13 };

struct llvm_library;

/* Loads the library at `path`, unless it is too old for `chip`. With NULL that is our own, else the newest one on the
 * system. It then stays loaded: LLVM cannot be unloaded safely. */
struct llvm_library *llvm_library_open(const char *path, const struct amdgpu_chip *chip, tks_error *error);
void llvm_library_close(struct llvm_library *llvm);

/* Returns the instruction's size, or 0 if LLVM refuses it or faults. Call it inside a fault guard. */
size_t llvm_library_decode(struct llvm_library *llvm, const uint8_t *bytes, size_t available, uint64_t address,
                           char text[AMDGPU_MAX_TEXT]);

/* The folder of the ROCm installation, whether or not it exists. */
const char *rocm_folder(void);

#endif
