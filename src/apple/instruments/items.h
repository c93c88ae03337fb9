/* The rows of a recording as things in time, for all that draws them: the viewer and the exports. */
#ifndef APPLE_INSTRUMENTS_ITEMS_H
#define APPLE_INSTRUMENTS_ITEMS_H

#include "apple/instruments/rows.h"

enum table_use {
    TABLE_HIDDEN, /* it has no times, or only repeats or serves other tables */
    TABLE_SAMPLES,
    TABLE_PHASES,
    TABLE_SIGNPOSTS,
    TABLE_LOGS,
    TABLE_OTHER,
};

enum table_use use_of_table(const struct recording *recording, const struct recorded_table *table);
/* The table that has the run's samples, or NULL. */
const struct recorded_table *table_of_samples(const struct recording *recording);
/* Whether the column is a quantity to draw over time. */
bool is_counter(const struct recorded_table *table, size_t column);

#define PROCESSOR_TRACE_TABLE "processor-trace-intervals"
#define PROCESSOR_TRACE_CAVEAT                                                                                         \
    "Its table " PROCESSOR_TRACE_TABLE " is read like any other, but that is untried: no real one was to be had."

struct recorded_item {
    const struct recorded_row *row; /* of a signpost, its beginning */
    uint64_t row_index;
    const char *name; /* lasts as long as the recording */
    int64_t start, duration;
    struct kdebug_thread *thread; /* these two may be NULL */
    struct kdebug_process *process;
    /* Of a signpost: */
    bool is_interval;
    bool is_unfinished;      /* it has no end, and so no duration */
    const char *end_message; /* may be NULL */
    uint64_t end_row_index;  /* 0 unless a second row ends it */
};

typedef void item_fn(void *user, const struct recorded_item *item);

/* A signpost's two rows are one item, which comes at its end. Every other row is one, in the table's order. */
void recording_walk_items(struct recording *recording, const struct recorded_table *table, item_fn *take, void *user);

#endif
