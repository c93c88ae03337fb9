#include "gpu/decode/gfx9/counters.h"

#include "base/bytes.h"

/* The interval comes at the start of a stream or never. */
enum { MAX_EARLY_SAMPLES = 1 << 18 };

static void emit_zeros(struct att_sink *sink, unsigned series, int64_t time)
{
    tks_gpu_counters zeros = {.time = time, .cu = (uint8_t)(series / 4), .bank = series % 4};
    att_sink_event(sink, TKS_GPU_COUNTERS, &zeros);
}

void gfx9_counters_sample(struct gfx9_counters *counters, struct att_sink *sink, uint64_t word, int64_t time)
{
    if (bits(word, 5, 5))
        return; /* the other shader array */
    tks_gpu_counters sample = {.cu = (uint8_t)bits(word, 6, 9), .bank = (uint8_t)bits(word, 10, 11)};
    sample.time = time - INT64_C(4) * sample.cu;
    for (unsigned i = 0; i < COUNT_OF(sample.counts); i++)
        sample.counts[i] = (uint16_t)bits(word, 12 + 13 * i, 24 + 13 * i);
    unsigned series = sample.cu * 4u + sample.bank;

    if (counters->interval > 0) {
        int64_t last = counters->last_time[series];
        if (last > 0 && sample.time - last > counters->interval)
            emit_zeros(sink, series, sample.time);
        counters->last_time[series] = sample.time;
        counters->sampled |= UINT64_C(1) << series;
    } else if (counters->early.count < MAX_EARLY_SAMPLES &&
               !ARRAY_PUSH(&counters->early, (struct gfx9_early_sample){sample.time, series})) {
        fail_memory(&sink->failure);
    }
    att_sink_event(sink, TKS_GPU_COUNTERS, &sample);
}

void gfx9_counters_set_interval(struct gfx9_counters *counters, struct att_sink *sink, int64_t interval)
{
    counters->interval = interval;
    if (interval == 0)
        return;
    int64_t last_time[GFX9_COUNTER_SERIES] = {0};
    for (size_t i = 0; i < counters->early.count; i++) {
        struct gfx9_early_sample sample = counters->early.items[i];
        int64_t last = last_time[sample.series];
        if (last > 0 && sample.time - last > interval)
            emit_zeros(sink, sample.series, last + interval);
        last_time[sample.series] = sample.time;
    }
    counters->early.count = 0;
}

void gfx9_counters_finish(struct gfx9_counters *counters, struct att_sink *sink)
{
    for (unsigned series = 0; series < GFX9_COUNTER_SERIES; series++)
        if (counters->sampled >> series & 1)
            emit_zeros(sink, series, counters->last_time[series] + counters->interval);
    free(counters->early.items);
}
