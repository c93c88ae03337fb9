/* How the times of two sets of results differ, and by how much they would differ by chance. docs/npu-tracing.md gives
 * the method. */
#ifndef NPU_ANALYSIS_CHANGE_H
#define NPU_ANALYSIS_CHANGE_H

#include "npu/analysis/timing.h"

/* In seconds. A side that lacks the thing has NaN, and the noise is then NaN too. */
struct aie_change {
    double before, after, noise;
};

/* "faster", "slower" or "same"; NULL unless both sides have a time. */
const char *aie_change_verdict(struct aie_change change);
bool aie_is_beyond_noise(struct aie_change change);

struct aie_layer_change {
    const tks_aie_layer *before, *after; /* one may be NULL */
    struct aie_change time;
};

struct aie_program_change {
    const tks_aie_program *before, *after; /* one may be NULL */
    size_t place_after;                    /* in its report */
    size_t runs_before, runs_after;        /* that finished */
    struct aie_change time;
    /* Those of the later program in their order, and then those that it has lost. Empty unless there are both. */
    ARRAY(struct aie_layer_change) layers;
};

/* Zeroed is empty. */
struct aie_comparison {
    ARRAY(struct aie_program_change) programs; /* ordered like the layers */
    struct aie_change whole;                   /* one run of each program that has a time on both sides */
    double slowdown;                           /* in percent: the largest of a program beyond its noise, or 0 */
};

/* Fails if no program can be compared. Call aie_comparison_free() also after that. */
bool aie_compare(const struct aie_timing *before, const struct aie_timing *after, struct aie_comparison *comparison,
                 tks_error *error);
void aie_comparison_free(struct aie_comparison *comparison);

#endif
