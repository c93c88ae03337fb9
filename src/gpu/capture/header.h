/* The first 8 bytes of a thread trace stream. */
#ifndef GPU_CAPTURE_HEADER_H
#define GPU_CAPTURE_HEADER_H

#include "gpu/code/chip.h"

#include <stdbool.h>

enum { ATT_HEADER_BYTES = 8 };

/* A clock beyond this (a year at 2 GHz) can only come from damage, and would overflow sums. */
#define ATT_MAX_CLOCK (INT64_C(1) << 56)

struct att_header {
    enum amdgpu_isa isa;
    uint8_t target_cu; /* on RDNA, 128 * shader array + WGP */
    uint8_t simd_mask; /* on RDNA, one bit */
    /* RDNA only: */
    unsigned double_rate, double_derate, transcendental_cycles;
    bool silent_barrier_waits; /* s_barrier_wait may send no token */
};

/* False if `word` is not the header of a thread trace. */
bool att_header_parse(uint64_t word, struct att_header *header);

static inline uint8_t att_rdna_cu(unsigned shader_array, unsigned wgp)
{
    return (uint8_t)(shader_array * 128 + wgp);
}

#endif
