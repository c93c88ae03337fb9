/* What changed between two runs of a kernel. docs/diff.md gives the method. */
#ifndef GPU_ANALYSIS_DIFF_DIFF_H
#define GPU_ANALYSIS_DIFF_DIFF_H

#include "gpu/analysis/diff/align.h"

/* Cycles of one source line on both sides. */
struct gpu_line_change {
    const tks_source_frame *source; /* as it is after, if it still is */
    bool in_main_loop;
    double cycles[SIDES];
    uint32_t rows[SIDES]; /* its costliest; GPU_NONE on a side that lacks the line */
};

struct gpu_loop_pair {
    uint32_t loops[SIDES]; /* GPU_NONE on the side that lacks it */
};

/* The headline: how much longer the same work takes. */
struct gpu_time_change {
    enum {
        MEASURE_ELAPSED,    /* from the first start of a wave to the last end, on the longest engine */
        MEASURE_THROUGHPUT, /* the cycles in which a traced SIMD finishes an iteration, or a wave */
    } measure;
    double cycles[SIDES];
    double change, noise;   /* in percent. The noise is NaN if it is not known */
    int64_t elapsed[SIDES]; /* whichever the measure; 0 if not known */
};

enum gpu_verdict { VERDICT_SAME, VERDICT_FASTER, VERDICT_SLOWER };

struct gpu_diff {
    const struct gpu_explanation *sides[SIDES];
    const char *why_not; /* if they cannot be compared; then nothing below is set, but for `similarity` */
    double similarity;   /* the share of instructions that pair up in order; NaN if a side has no code */

    bool is_one_dispatch; /* both sides are */
    bool per_iteration;   /* of the main loop; otherwise figures are per wave */
    double work;          /* of an iteration after, where one before is 1. Cycles after are divided by it */
    double cycles[SIDES];
    int64_t samples[SIDES];
    double change, noise;    /* in percent. The noise is half the 95% confidence interval, or NaN if it is not known */
    bool has_enough_samples; /* of waves or workgroups on both sides, so that the noise does not rest on iterations */
    struct gpu_time_change time;
    ARRAY(const char *) notes;

    double causes[CAUSE_COUNT][SIDES]; /* they add up to `cycles` */
    gpu_pairs pairs;
    ARRAY(struct gpu_loop_pair) loops;
    ARRAY(struct gpu_line_change) lines; /* largest change first */
    struct arena arena;
};

/* False when memory runs out. The diff refers to both sides, and must be freed either way. */
bool gpu_compare(const struct gpu_explanation *before, const struct gpu_explanation *after, struct gpu_diff *diff);
void gpu_diff_free(struct gpu_diff *diff);

/* Steps of gpu_compare(), which follow the cycles per iteration or wave: their noise; the change in time; and from the
 * pairs, the loops and the lines. Each returns false when memory runs out. */
bool gpu_compare_noise(struct gpu_diff *diff);
bool gpu_compare_time(struct gpu_diff *diff);
bool gpu_compare_code(struct gpu_diff *diff);
/* `note` is NULL if memory ran out for it, and then this returns false. */
bool gpu_diff_note(struct gpu_diff *diff, const char *note);

static inline const struct gpu_loop *gpu_diff_loop(const struct gpu_diff *diff, enum gpu_side side)
{
    return &diff->sides[side]->loops.items[diff->sides[side]->main_loop];
}

/* Whether a ratio is further from 1 than `tolerance`, a share, allows. */
static inline bool gpu_differs(double factor, double tolerance)
{
    return factor > 1 + tolerance || factor < 1 / (1 + tolerance);
}

/* The iterations or waves that a side's cycles are divided by. */
static inline double gpu_diff_units(const struct gpu_diff *diff, enum gpu_side side)
{
    return (double)diff->samples[side] * (side == AFTER ? diff->work : 1);
}

static inline double gpu_diff_per_wave(const struct gpu_diff *diff, enum gpu_side side, int64_t cycles)
{
    return ratio(cycles, (int64_t)diff->sides[side]->waves.count);
}

/* A row's cycles: per iteration if it is in a main loop that is compared, otherwise per wave. 0 for GPU_NONE. */
double gpu_diff_cycles(const struct gpu_diff *diff, enum gpu_side side, uint32_t row);
/* Whether the row is in a main loop that is compared. False for GPU_NONE. */
bool gpu_row_in_main_loop(const struct gpu_diff *diff, enum gpu_side side, uint32_t row);
bool gpu_pair_in_main_loop(const struct gpu_diff *diff, const struct gpu_pair *pair);
/* By the change in time, where that is larger than its noise. The sides must be comparable. */
enum gpu_verdict gpu_diff_verdict(const struct gpu_diff *diff);
/* That change in percent if it is a slowdown, and otherwise 0. */
double gpu_diff_slowdown(const struct gpu_diff *diff);

#endif
