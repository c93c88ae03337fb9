/* A table for each kind of event, with the columns that `dump` and SQLite both give it after the dispatch and engine.
 */
#ifndef GPU_EXPORT_EVENT_TABLES_H
#define GPU_EXPORT_EVENT_TABLES_H

#include "gpu/decode/sink.h"

enum { EVENT_MAX_COLUMNS = 7 };

enum event_column_type { EVENT_TIME, EVENT_NUMBER, EVENT_CATEGORY };

struct event_column {
    const char *name;
    enum event_column_type type; /* only a time is signed; a category is written as its name */
    uint8_t offset, size;        /* of its field in the event */
};

struct event_table {
    const char *name;
    int (*compare)(const void *a, const void *b);       /* orders events by their columns, from the left */
    struct event_column columns[EVENT_MAX_COLUMNS + 1]; /* up to one without a name */
};

/* By tks_gpu_event_kind. */
extern const struct event_table event_tables[ATT_EVENT_KINDS];

static inline uint64_t event_value(const struct event_column *column, const void *event)
{
    const void *field = (const char *)event + column->offset;
    if (column->size == sizeof(uint64_t))
        return *(const uint64_t *)field;
    if (column->size == sizeof(uint16_t))
        return *(const uint16_t *)field;
    return *(const uint8_t *)field;
}

#endif
