/* Keeps what the analyses need of one engine's events, while it is read on a thread of its own. */
#ifndef GPU_ANALYSIS_ENGINE_EVENTS_H
#define GPU_ANALYSIS_ENGINE_EVENTS_H

#include "gpu/analysis/run.h"

/* Real clocks stay far below this. Within it, no sum of cycles overflows. */
#define GPU_MAX_TIME (INT64_C(1) << 56)

static inline int64_t sane_time(int64_t time)
{
    return MAX(MIN(time, GPU_MAX_TIME), -GPU_MAX_TIME);
}

/* Only gfx9 samples counters, and its engines have at most so many CUs. */
enum { GPU_COUNTED_CUS = 16 };

/* Set `engine` and zero the rest. */
struct gpu_engine_events {
    unsigned engine;
    gpu_wave_edges edges;
    ARRAY(struct gpu_neighbour) neighbours;
    ARRAY(tks_gpu_shader_data) markers;
    struct gpu_counter counters[GPU_COUNTED_CUS][GPU_MAX_COUNTERS];
};

/* Both return false when memory runs out. */
bool gpu_keep_events(struct gpu_engine_events *kept, tks_gpu_event_kind kind, const void *events, size_t count);
/* Adds them to the run and its explanation. `waves` are the engine's traced ones. */
bool gpu_hand_over_events(struct gpu_run *run, struct gpu_engine_events *kept, const struct gpu_wave *waves,
                          size_t wave_count);
void gpu_engine_events_free(struct gpu_engine_events *kept);

#endif
