/* The GPU code that a thread trace ran. Everything here stays valid and unchanged until tks_close(). */
#ifndef TICKSCOPE_GPU_CODE_H
#define TICKSCOPE_GPU_CODE_H

#include "tickscope/trace.h"

/* The instruction of a record whose address is not known. */
#define TKS_NO_INSTRUCTION UINT32_MAX

/* A source line, and the chain of calls that it was inlined into. */
typedef struct tks_source_frame {
    const char *file;
    int64_t line;                          /* 0: compiler-made code of no single line. -1: not given */
    const char *function;                  /* "" if not known */
    const struct tks_source_frame *caller; /* NULL for the outermost frame */
} tks_source_frame;

typedef struct tks_gpu_function {
    const char *symbol;
    const char *name;     /* demangled; equal to `symbol` if that is not mangled */
    uint64_t code_object; /* its id in the traced process */
    uint64_t address;     /* ELF virtual address */
    /* Its instructions have consecutive indexes, in order of address. */
    uint32_t first_instruction;
    uint32_t instruction_count;
} tks_gpu_function;

typedef struct tks_gpu_instruction {
    const tks_gpu_function *function;
    uint64_t address;               /* ELF virtual address */
    const char *text;               /* LLVM's; "<kind>_unknown <words>" where LLVM refuses the encoding */
    const tks_source_frame *source; /* the innermost frame, or NULL */
    uint32_t size;                  /* bytes */
} tks_gpu_instruction;

/* The instruction that a record's `instruction` field names, or NULL if there is none.
 * Functions are numbered as reads first reach them, so an index means nothing outside its trace handle. Dispatches
 * that ran the same code share it. Safe on any thread, and inside callbacks. */
TKS_API const tks_gpu_instruction *tks_gpu_instruction_at(tks_trace *trace, uint32_t index);

#endif
