/* The patterns that an expert knows by sight, found instruction by instruction. */
#ifndef GPU_ANALYSIS_FINDINGS_PATTERNS_H
#define GPU_ANALYSIS_FINDINGS_PATTERNS_H

#include "gpu/analysis/run.h"

enum gpu_pattern {
    PATTERN_NONE,
    PATTERN_NARROW,           /* one of many accesses of a few bytes */
    PATTERN_ADDRESS,          /* in a loop, it computes nothing but an address */
    PATTERN_EXP2,             /* it scales the input or the result of a v_exp_f32 */
    PATTERN_DIVISION,         /* it refines a reciprocal into an exact quotient */
    PATTERN_PACKED,           /* a packed operation that follows a matrix instruction closely */
    PATTERN_ACCUMULATOR_MOVE, /* in a loop */
    PATTERN_LDS_DMA_WAIT,     /* a wait for all loads that only an LDS access follows */
};

struct gpu_trait {
    enum gpu_pattern pattern;
    uint32_t producer; /* the row just before whose result it needs, or that an s_nop waits for; or GPU_NONE */
    /* How many times as long as without bank conflicts its LDS access takes. 0 if that is not known. */
    double conflict_factor;
    bool factor_is_counted; /* it is from a counter for the whole kernel, and not from this row's issue intervals */
};

/* Measured factors scatter, and the least conflict has 2. */
static inline bool gpu_has_conflicts(const struct gpu_trait *trait)
{
    return trait->conflict_factor >= (trait->factor_is_counted ? 1.25 : 1.6);
}

/* Both fill in a zeroed trait for each row, and return false when memory runs out. */
bool gpu_find_patterns(const struct gpu_run *run, struct gpu_trait *traits);
bool gpu_measure_conflicts(const struct gpu_run *run, struct gpu_trait *traits);

static inline int gpu_mnemonic_length(const struct gpu_row *row)
{
    enum { LONGEST = 60 };
    return (int)MIN(strcspn(row->instruction->text, " "), LONGEST);
}

#endif
