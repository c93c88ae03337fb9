/* The counters that totals and verdicts leave out: the median of each in each layer, over the runs of a program. */
#ifndef NPU_ANALYSIS_COUNTS_H
#define NPU_ANALYSIS_COUNTS_H

#include "npu/analysis/measure.h"

/* Zeroed is empty. */
struct aie_counts {
    struct map places; /* by address and name: the place in `kinds` */
    ARRAY(struct aie_count_kind) kinds;
    ARRAY(struct aie_count_sample) samples;
};

/* These return false when memory runs out. What the report keeps goes in `arena`. */
bool aie_counts_add(struct aie_counts *counts, const struct aie_reading *reading, struct arena *arena);
/* Call it after the last run, and then aie_counts_take() for each layer in turn. */
void aie_counts_sort(struct aie_counts *counts);
/* Sets the `counts` of the layer `index`. `*next` is 0 for the first layer, and is moved on. */
bool aie_counts_take(const struct aie_counts *counts, size_t index, size_t *next, struct aie_rates rates,
                     tks_aie_layer *layer, struct arena *arena);
void aie_counts_free(struct aie_counts *counts);

#endif
