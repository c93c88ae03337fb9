#include "gpu/export/dump_table.h"

#include <stddef.h>

enum { MAX_COLUMNS = 7 };

struct column {
    uint8_t offset, size;
    enum { NUMBER, TIME, CATEGORY } form;
};

struct dump_events {
    tks_gpu_event_kind kind;
    size_t event_size;
    int (*compare)(const void *a, const void *b);
    struct column columns[MAX_COLUMNS + 1]; /* up to one of size 0 */
};

static uint64_t value_of(const struct column *column, const void *event)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)event + column->offset, column->size);
    return value;
}

/* By number from the left; categories, as the text that they print as. */
static int compare_rows(const struct dump_events *layout, const void *left, const void *right)
{
    for (const struct column *column = layout->columns; column->size; column++) {
        uint64_t a = value_of(column, left), b = value_of(column, right);
        if (a == b)
            continue;
        if (column->form == CATEGORY)
            return strcmp(tks_gpu_category_name((unsigned)a), tks_gpu_category_name((unsigned)b));
        return column->form == TIME ? COMPARE((int64_t)a, (int64_t)b) : COMPARE(a, b);
    }
    return 0;
}

static bool take_events(struct dump_rows *rows, tks_gpu_event_kind kind, const void *events, size_t count)
{
    const struct dump_events *layout = rows->table->events;
    return kind != layout->kind || ARRAY_APPEND(&rows->events, events, count * layout->event_size);
}

static bool write_events(struct dump_rows *rows, struct out *out)
{
    const struct dump_events *layout = rows->table->events;
    array_sort(rows->events.items, rows->events.count / layout->event_size, layout->event_size, layout->compare);
    for (size_t at = 0; at < rows->events.count && !out->failed; at += layout->event_size) {
        out_text(out, rows->start);
        for (const struct column *column = layout->columns; column->size; column++) {
            uint64_t value = value_of(column, rows->events.items + at);
            if (column->form == CATEGORY)
                out_text(out, tks_gpu_category_name((unsigned)value));
            else if (column->form == TIME)
                out_i64(out, (int64_t)value);
            else
                out_u64(out, value);
            out_char(out, ',');
        }
        dump_end_row(out);
    }
    return true;
}

/* These two use the type named EVENT. qsort passes no context, so each table gets its own comparison. */
#define COLUMN(field, form)                                                                                            \
    {                                                                                                                  \
        offsetof(EVENT, field), sizeof(((EVENT *)NULL)->field), form                                                   \
    }
#define TABLE(table, kind, heading, ...)                                                                               \
    static const struct dump_events table##_layout;                                                                    \
    static int compare_##table(const void *a, const void *b)                                                           \
    {                                                                                                                  \
        return compare_rows(&table##_layout, a, b);                                                                    \
    }                                                                                                                  \
    static const struct dump_events table##_layout = {                                                                 \
        kind, sizeof(EVENT), compare_##table, {COLUMN(time, TIME), __VA_ARGS__}};                                      \
    const struct dump_table dump_##table = {.name = #table,                                                            \
                                            .header = heading,                                                         \
                                            .take_events = take_events,                                                \
                                            .write = write_events,                                                     \
                                            .visitor_flags = TKS_GPU_NEED_RECORDS,                                     \
                                            .events = &table##_layout}

#define EVENT tks_gpu_occupancy
TABLE(occupancy, TKS_GPU_OCCUPANCY, "time,cu,simd,slot,start,code_object,vaddr", COLUMN(cu, NUMBER),
      COLUMN(simd, NUMBER), COLUMN(slot, NUMBER), COLUMN(start, NUMBER), COLUMN(code_object, NUMBER),
      COLUMN(address, NUMBER));
#undef EVENT

#define EVENT tks_gpu_counters
TABLE(perf, TKS_GPU_COUNTERS, "time,cu,bank,c0,c1,c2,c3", COLUMN(cu, NUMBER), COLUMN(bank, NUMBER),
      COLUMN(counts[0], NUMBER), COLUMN(counts[1], NUMBER), COLUMN(counts[2], NUMBER), COLUMN(counts[3], NUMBER));
#undef EVENT

#define EVENT tks_gpu_realtime
TABLE(realtime, TKS_GPU_REALTIME, "time,realtime", COLUMN(ticks, NUMBER));
#undef EVENT

#define EVENT tks_gpu_other_simd
TABLE(other_simd, TKS_GPU_OTHER_SIMD, "time,cycles,cu,category", COLUMN(cycles, NUMBER), COLUMN(cu, NUMBER),
      COLUMN(category, CATEGORY));
#undef EVENT

#define EVENT tks_gpu_shader_data
TABLE(shaderdata, TKS_GPU_SHADER_DATA, "time,cu,simd,slot,value,flags", COLUMN(cu, NUMBER), COLUMN(simd, NUMBER),
      COLUMN(slot, NUMBER), COLUMN(value, NUMBER), COLUMN(flags, NUMBER));
#undef EVENT
