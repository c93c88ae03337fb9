/* How one shader engine ran, from the starts and ends of the waves on all of its CUs. */
#ifndef GPU_ANALYSIS_ELAPSED_H
#define GPU_ANALYSIS_ELAPSED_H

#include "base/array.h"

#include <stdint.h>

struct gpu_wave_edge {
    int64_t time;
    uint8_t cu, simd, slot;
    bool is_start;
};

typedef ARRAY(struct gpu_wave_edge) gpu_wave_edges;

struct gpu_engine_time {
    unsigned engine;
    /* The trace has the start and the end of every wave. Otherwise `cycles` and `waves` fall short. */
    bool is_whole;
    int64_t cycles; /* from the first start to the last end */
    int64_t waves;
    double life_sum, life_squares; /* of the waves' lifetimes */
    unsigned cus;                  /* that ran a wave */
    int64_t peak;                  /* the most waves at a time */
    int64_t tail;                  /* the cycles at the end with under half of the peak */
    int64_t idle_end;              /* the mean cycles for which a SIMD had no wave left */
    unsigned simd_peak;
    bool waves_queued; /* the SIMDs stayed at that peak while further waves waited to start */
};

struct gpu_wave;

/* Sorts the edges. `traced` are the engine's waves that have records. False when memory runs out. */
bool gpu_time_engine(gpu_wave_edges *edges, const struct gpu_wave *traced, size_t traced_count,
                     struct gpu_engine_time *engine);

#endif
