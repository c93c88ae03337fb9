/* The statistics of a part of the model: a time range, a lane or a wave. The caller holds the model's lock. */
#ifndef GPU_VIEW_RANGE_TOTALS_H
#define GPU_VIEW_RANGE_TOTALS_H

#include "model/model.h"

struct range {
    int64_t from, to;               /* instructions that start from `from` to before `to`, in shown time */
    const struct model_track *lane; /* NULL: all */
    size_t wave;                    /* of that lane; SIZE_MAX: all */
};

/* Fills `totals`, which has a zeroed entry for each label. Over everything, they are those of `stats`. */
void range_totals(const struct model *model, struct range range, tks_gpu_totals *totals);

#endif
