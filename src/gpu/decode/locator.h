/* One stream's view of the code: turns the addresses in its tokens into instructions and kernel names. */
#ifndef GPU_DECODE_LOCATOR_H
#define GPU_DECODE_LOCATOR_H

#include "gpu/capture/dispatch_code.h"

/* Set the first four and zero the rest. */
struct att_locator {
    struct att_code *code;
    struct att_loads *loads;
    enum amdgpu_isa isa;
    tks_error *failure; /* for lack of memory only */

    uint64_t last_unexplained;
    struct {
        struct att_pc pc;
        enum att_purpose purpose;
        struct att_place place;
    } cache[256];
};

/* Gives an address that matched no load packet its last chances: later packets, the results database, and for a
 * wave's start the guess that it is the only kernel at hand. */
struct att_pc att_locator_explain(struct att_locator *locator, struct att_pc pc, bool is_wave_start);

/* The place's function is NULL if there is no known instruction at `pc`. */
struct att_place att_locator_find(struct att_locator *locator, struct att_pc pc, enum att_purpose purpose);

/* The name of the kernel whose waves start at `pc`. NULL when memory runs out. */
const char *att_locator_kernel_name(struct att_locator *locator, struct att_pc pc);

#endif
