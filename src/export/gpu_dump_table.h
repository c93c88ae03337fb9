/* The tables of `dump`. A table keeps one engine's rows, then sorts and writes them. */
#ifndef EXPORT_GPU_DUMP_TABLE_H
#define EXPORT_GPU_DUMP_TABLE_H

#include "base/out.h"
#include "open/gpu_trace.h"

struct dump_wave;

/* One engine's rows. */
struct dump_rows {
    struct dump *dump;
    const struct dump_table *table;
    tks_trace *trace;
    size_t dispatch;
    struct dump_waits *waits;
    char start[48]; /* of each row: "dispatch,se," */
    ARRAY(char) events;
    ARRAY(struct dump_wave *) waves;
    struct dump_wave *live[TKS_GPU_LANES];
};

struct dump_table {
    const char *name;
    const char *header; /* after "dispatch,se," */
    /* These return false when memory runs out. A table has one of the first two. */
    bool (*take_piece)(struct dump_rows *rows, const tks_gpu_piece *piece);
    bool (*take_events)(struct dump_rows *rows, tks_gpu_event_kind kind, const void *events, size_t count);
    bool (*write)(struct dump_rows *rows, struct out *out);
    unsigned visitor_flags;
    const struct dump_events *events;
};

extern const struct dump_table dump_records, dump_waves, dump_waits;
extern const struct dump_table dump_occupancy, dump_perf, dump_realtime, dump_other_simd, dump_shaderdata;

void dump_free_waves(struct dump_rows *rows);
void dump_free_waits(struct dump_waits *waits);

static inline void dump_number(struct out *out, int64_t value)
{
    out_i64(out, value);
    out_char(out, ',');
}

/* Turns the last comma into the line's end. */
static inline void dump_end_row(struct out *out)
{
    if (!out->failed)
        out->text.items[out->text.count - 1] = '\n';
}

#endif
