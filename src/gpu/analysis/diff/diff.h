/* What changed between two runs of a kernel. docs/analysis.md gives the method. */
#ifndef GPU_ANALYSIS_DIFF_DIFF_H
#define GPU_ANALYSIS_DIFF_DIFF_H

#include "gpu/analysis/diff/align.h"

/* Cycles of one source line on both sides. */
struct gpu_line_change {
    const tks_source_frame *source; /* as it is after, if it still is */
    bool in_main_loop;
    double cycles[SIDES];
};

struct gpu_loop_pair {
    uint32_t loops[SIDES]; /* GPU_NONE on the side that lacks it */
};

enum { GPU_DIFF_NOTES = 6 };

struct gpu_diff {
    const struct gpu_explanation *sides[SIDES];
    const char *why_not; /* if they cannot be compared; then nothing below is set, but for `similarity` */
    double similarity;   /* the share of instructions that pair up in order; NaN if a side has no code */

    bool per_iteration; /* of the main loop; otherwise figures are per wave */
    double work;        /* of an iteration after, where one before is 1. Cycles after are divided by it */
    double cycles[SIDES];
    int64_t samples[SIDES];
    double change, noise; /* in percent. The noise is half the 95% confidence interval, or NaN if it is not known */
    const char *notes[GPU_DIFF_NOTES];
    size_t note_count;

    double causes[CAUSE_COUNT][SIDES]; /* they add up to `cycles` */
    gpu_pairs pairs;
    ARRAY(struct gpu_loop_pair) loops;
    ARRAY(struct gpu_line_change) lines; /* largest change first */
    struct arena arena;
};

/* False when memory runs out. The diff refers to both sides, and must be freed either way. */
bool gpu_compare(const struct gpu_explanation *before, const struct gpu_explanation *after, struct gpu_diff *diff);
void gpu_diff_free(struct gpu_diff *diff);

/* The last step of gpu_compare(): from the figures and the pairs, the loops and the lines. */
bool gpu_compare_code(struct gpu_diff *diff);

/* The iterations or waves that a side's cycles are divided by. */
static inline double gpu_diff_units(const struct gpu_diff *diff, enum gpu_side side)
{
    return (double)diff->samples[side] * (side == AFTER ? diff->work : 1);
}

/* A row's cycles: per iteration if it is in a main loop that is compared, otherwise per wave. 0 for GPU_NONE. */
double gpu_diff_cycles(const struct gpu_diff *diff, enum gpu_side side, uint32_t row);
bool gpu_pair_in_main_loop(const struct gpu_diff *diff, const struct gpu_pair *pair);
/* Whether the change is larger than the noise. */
bool gpu_diff_is_real(const struct gpu_diff *diff);

/* The explanations of all dispatches of a trace. */
typedef ARRAY(struct gpu_explanation *) gpu_explanations;

bool gpu_explain_all(tks_trace *trace, gpu_explanations *all, tks_error *error);
void gpu_explanations_free(gpu_explanations *all);

/* Gives `take` the diff of each dispatch with the one of the same kernel and rank on the other side, or with the only
 * one there. Fails if there is no such pair. `take` returns false to stop. */
bool gpu_compare_all(const gpu_explanations sides[SIDES], bool (*take)(void *user, const struct gpu_diff *diff),
                     void *user, tks_error *error);

#endif
