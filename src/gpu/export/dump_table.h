/* The tables of `dump`. A table keeps one engine's rows, then sorts and writes them. */
#ifndef GPU_EXPORT_DUMP_TABLE_H
#define GPU_EXPORT_DUMP_TABLE_H

#include "base/out.h"
#include "gpu/export/dump_log.h"
#include "gpu/read/trace.h"

struct dump_wave {
    tks_gpu_piece who; /* its latest piece, without the contents */
    size_t arrival;
    uint64_t record_count;
    int64_t cycles[TKS_GPU_STALL + 1];
    struct dump_log log; /* its rows */
};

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
    const struct amdgpu_function *function; /* the last one written, which spares most look-ups */
    struct dump_wave *live[TKS_GPU_LANES];
};

struct dump_table {
    const char *name;
    const char *header; /* after "dispatch,se,"; NULL for a table of events */
    /* These return false when memory runs out. A table has one of the first two. */
    bool (*take_piece)(struct dump_rows *rows, const tks_gpu_piece *piece);
    bool (*take_events)(struct dump_rows *rows, tks_gpu_event_kind kind, const void *events, size_t count);
    bool (*write)(struct dump_rows *rows, struct out *out);
    unsigned visitor_flags;
    tks_gpu_event_kind event_kind; /* that take_events() keeps */
};

extern const struct dump_table dump_records, dump_waves, dump_waits;
struct dump_table dump_events(tks_gpu_event_kind kind);
/* Writes what a table of events has in place of `header`, and the line's end. */
void dump_event_columns(tks_gpu_event_kind kind, struct out *out);

/* Counts the piece in its wave, which is then `rows->live[piece->lane]`. False when memory runs out. */
bool dump_take_wave(struct dump_rows *rows, const tks_gpu_piece *piece);
/* Writes the waves in order: for each row of a wave's log, its name and then what `write_row` adds. */
typedef void dump_row_fn(struct dump_rows *rows, uint64_t index, const uint64_t *row, struct out *out);
bool dump_write_logs(struct dump_rows *rows, size_t columns, dump_row_fn *write_row, struct out *out);
/* Writes "code_object,vaddr,". */
void dump_pc(struct dump_rows *rows, uint64_t instruction, struct out *out);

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
