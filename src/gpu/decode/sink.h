/* Where one engine's results go, whether they come from a raw stream or a decoded folder: on to the visitor, and
 * into a tally for the dispatch's summary. */
#ifndef GPU_DECODE_SINK_H
#define GPU_DECODE_SINK_H

#include "base/error.h"
#include "gpu/capture/header.h"
#include "gpu/capture/load_addresses.h"
#include "os/progress.h"
#include "tickscope/gpu.h"

enum { ATT_EVENT_KINDS = TKS_GPU_OTHER_SIMD + 1, ATT_MAX_KERNELS = 4096 };
extern const size_t att_event_sizes[ATT_EVENT_KINDS];

struct att_kernel_count {
    const char *name; /* the program's copy, so pointers compare */
    uint64_t waves;
};

typedef ARRAY(struct att_kernel_count) att_kernel_counts;

/* How well the code and the records fitted. */
struct att_fit {
    uint64_t waves_ended_early; /* the walk gave up before their last record */
    uint64_t disagreements;
    const tks_gpu_instruction *first_disagreement;
};

struct att_tally {
    bool usable;              /* the file was a trace */
    bool all_zero;            /* it was not, but the usual result of a failed capture */
    struct att_header header; /* zero if it is not known */
    uint64_t waves, records, placed_records, events[ATT_EVENT_KINDS];
    uint64_t realtime_hz;
    int64_t longest_wave;           /* in cycles */
    struct att_pc recordless_start; /* of a wave that has no records; null if none is known */
    uint8_t simds_that_ran[256];    /* a mask for each CU */
    att_kernel_counts kernels;
    struct att_fit fit;
};

/* Set the first three and zero the rest. */
struct att_sink {
    const tks_gpu_visitor *visitor;
    void *state;
    struct progress *progress;

    tks_error failure; /* once it is set, nothing more is delivered and the decoder should stop */
    struct warnings warnings;
    struct att_tally tally;
    ARRAY(char) batches[ATT_EVENT_KINDS];
};

static inline bool att_sink_ok(const struct att_sink *sink)
{
    return sink->failure.status == TKS_OK;
}

void att_sink_piece(struct att_sink *sink, const tks_gpu_piece *piece, size_t placed_records);
void att_sink_occupancy(struct att_sink *sink, const tks_gpu_occupancy *events, size_t count);
void att_sink_add_events(struct att_sink *sink, tks_gpu_event_kind kind, const void *events, size_t count);

/* `event` is of the struct that `kind` names. */
static inline void att_sink_event(struct att_sink *sink, tks_gpu_event_kind kind, const void *event)
{
    if (kind == TKS_GPU_OCCUPANCY)
        att_sink_occupancy(sink, event, 1);
    else if (sink->visitor->events)
        att_sink_add_events(sink, kind, event, 1);
    else
        sink->tally.events[kind]++;
}

void att_sink_progress(struct att_sink *sink, uint64_t bytes);
/* Turns a failure to read one file into a warning, unless it is one that must stop the read. */
void att_sink_file_failed(struct att_sink *sink, const tks_error *error);
/* Delivers the last batches. */
void att_sink_finish(struct att_sink *sink);
void att_sink_free(struct att_sink *sink);

/* Names past ATT_MAX_KERNELS are dropped. False when memory runs out, which a NULL name also means. */
bool att_count_kernel(att_kernel_counts *kernels, const char *name, uint64_t waves);

#endif
