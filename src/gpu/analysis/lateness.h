/* Where a wave that came late to a barrier lost its time against one that came early. */
#ifndef GPU_ANALYSIS_LATENESS_H
#define GPU_ANALYSIS_LATENESS_H

#include "gpu/analysis/run.h"

/* A wave at a barrier. */
struct gpu_arrival {
    struct gpu_place wait;
    const struct gpu_step *step;
};

/* The part of one instruction's cycles that differs most. A wave that started later has no row. */
struct gpu_delay {
    uint32_t row, producer;
    uint8_t cause;
    int64_t cycles;
    struct gpu_place place; /* in the late wave */
};

/* Compares the two by instruction, each since its barrier before. `balances` has a zeroed entry for each row, and is
 * left so. */
struct gpu_delay gpu_find_delay(const struct gpu_explanation *explanation, int64_t (*balances)[PART_COUNT],
                                const struct gpu_arrival *early, const struct gpu_arrival *late);

#endif
