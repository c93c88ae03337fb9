/* Performance counter samples on gfx9. The hardware sends nothing while idle, so once the sampling interval is known
 * a sample of zeros marks each pause. */
#ifndef GPU_DECODE_GFX9_COUNTERS_H
#define GPU_DECODE_GFX9_COUNTERS_H

#include "gpu/decode/sink.h"

enum { GFX9_COUNTER_SERIES = 16 * 4 }; /* CUs times banks */

struct gfx9_early_sample {
    int64_t time;
    unsigned series;
};

/* Zeroed is the start of a stream. */
struct gfx9_counters {
    int64_t interval;
    int64_t last_time[GFX9_COUNTER_SERIES];
    uint64_t sampled;                      /* a bit for each series sampled while the interval was known */
    ARRAY(struct gfx9_early_sample) early; /* from before that */
};

void gfx9_counters_sample(struct gfx9_counters *counters, struct att_sink *sink, uint64_t word, int64_t time);
void gfx9_counters_set_interval(struct gfx9_counters *counters, struct att_sink *sink, int64_t interval);
/* Also frees it. */
void gfx9_counters_finish(struct gfx9_counters *counters, struct att_sink *sink);

#endif
