/* Opening a trace. */
#ifndef TICKSCOPE_TRACE_H
#define TICKSCOPE_TRACE_H

#include "tickscope/core.h"

/* One read of a trace may run at a time. Different traces are independent. */
typedef struct tks_trace tks_trace;

typedef enum tks_trace_kind {
    TKS_TRACE_GPU = 1, /* AMD GPU thread trace: gpu.h */
    TKS_TRACE_KDEBUG,  /* Apple: kdebug, or what Instruments saved */
    TKS_TRACE_AIE,     /* AMD NPU: the results of CT scripts, or an event trace */
} tks_trace_kind;

/* The timing rules of one of AMD's decoder versions. docs/decoding.md lists the differences. */
typedef enum tks_gpu_rules {
    TKS_GPU_RULES_DEFAULT = 0, /* 0.1.6 */
    TKS_GPU_RULES_0_1_6,
    TKS_GPU_RULES_0_1_7,
} tks_gpu_rules;

/* tks_open() copies all that these point to, except `user`. */
typedef struct tks_options {
    size_t size;
    unsigned threads; /* 0: one per processor */

    void *user;
    /* Called one at a time, in an order that does not depend on `threads`. Each read warns anew. */
    void (*on_warning)(void *user, const tks_warning *warning);
    /* Called one at a time, from any thread, with bytes of input. Returns false to cancel the read. */
    bool (*on_progress)(void *user, uint64_t done, uint64_t total);

    /* For AMD GPU thread traces: */
    const uint64_t *dispatches; /* only the dispatches with these numbers */
    size_t dispatch_count;
    const char *kernel; /* only dispatches of a kernel that matches this POSIX extended expression, or has this name */
    const char *const *code_object_folders; /* more folders to look for code objects in, or single files */
    size_t code_object_folder_count;
    const char *const *listings; /* code.json or stats CSV files; where they have the code, they are used first */
    size_t listing_count;
    tks_gpu_rules rules;
    const char *llvm; /* a libLLVM or llvm-objdump file, or "none". NULL: $TICKSCOPE_LLVM, else search */
    const char *chip; /* disassemble for this chip ("gfx942"), whatever the code object says */

    /* For Apple traces: */
    const char *codes; /* a trace.codes file with more event names */

    /* For NPU results: */
    const char *ct;   /* the CT script that made them, where it does not lie beside them */
    const char *elf;  /* the control code, whose annotations name the layers; for an event trace, a core's program */
    double clock_mhz; /* of the array */

    /* For Apple traces: nanoseconds per tick, for a file that does not say. */
    uint32_t timebase_numerator, timebase_denominator;
    uint32_t run;               /* of an Instruments bundle; 0 is the last with data */
    const char *const *symbols; /* Mach-O files and dSYMs, or folders that hold them at any depth */
    size_t symbol_count;

    /* For NPU event traces: the .mlir, instruction file or XDP JSON that says what the slots watch. The results of
     * CT scripts ignore it. */
    const char *design;

    /* For AMD GPU thread traces. A list without items picks all, and an item that matches nothing is an error. */
    const uint64_t *agents; /* only the dispatches of these agents */
    size_t agent_count;
    /* Only the dispatches of these processes. Each is a whole name, a rank's folder, or both ("host/1234"). If no rank
     * has it in one of these ways, it is the start of a name. */
    const char *const *processes;
    size_t process_count;
    const uint64_t *engines; /* only these shader engines, and only the dispatches that have one of them */
    size_t engine_count;
} tks_options;

/* Finds what the file, folder or zip archive at `path` holds. Records are decoded only by the functions that read them.
 * `options` may be NULL. Returns NULL on failure: TKS_ERROR_IO, TKS_ERROR_INPUT (no trace there, or none that the
 * options select), TKS_ERROR_ARGUMENT or TKS_ERROR_MEMORY. */
TKS_API tks_trace *tks_open(const char *path, const tks_options *options, tks_error *error);

/* Functions for another kind fail with TKS_ERROR_ARGUMENT, or find nothing. */
TKS_API tks_trace_kind tks_kind(const tks_trace *trace);
/* "gpu", "kdebug" or "aie". Later releases may add others. */
TKS_API const char *tks_kind_name(const tks_trace *trace);

/* Frees the trace and all that it handed out. Takes NULL. */
TKS_API void tks_close(tks_trace *trace);

#endif
