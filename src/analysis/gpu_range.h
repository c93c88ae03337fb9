/* The statistics of a part of the model: a time range, a lane or a wave. The caller holds the model's lock. */
#ifndef ANALYSIS_GPU_RANGE_H
#define ANALYSIS_GPU_RANGE_H

#include "model/model.h"

struct range {
    int64_t from, to;               /* instructions that start from `from` to before `to`, in shown time */
    const struct model_track *lane; /* NULL: all */
    size_t wave;                    /* of that lane; SIZE_MAX: all */
};

struct range_totals {
    tks_gpu_totals sums;
    uint8_t style;     /* the one that most of its executions have, if any does */
    uint32_t majority; /* the vote that finds it */
};

/* Adds to `totals`, which has an entry for each label. Over everything, they are those of `stats`. */
void range_add_totals(const struct model *model, struct range range, struct range_totals *totals);

#endif
