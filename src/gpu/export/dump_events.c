/* The tables of events: each engine's are kept, sorted and written. */
#include "gpu/export/dump_table.h"
#include "gpu/export/event_tables.h"

static bool take_events(struct dump_rows *rows, tks_gpu_event_kind kind, const void *events, size_t count)
{
    if (kind != rows->table->event_kind)
        return true;
    return ARRAY_APPEND(&rows->events, events, count * att_event_sizes[kind]);
}

static void write_cell(const struct event_column *column, const void *event, struct out *out)
{
    uint64_t value = event_value(column, event);
    if (column->type == EVENT_CATEGORY)
        out_text(out, tks_gpu_category_name((unsigned)value));
    else if (column->type == EVENT_TIME)
        out_i64(out, (int64_t)value);
    else
        out_u64(out, value);
    out_char(out, ',');
}

static bool write_events(struct dump_rows *rows, struct out *out)
{
    const struct event_table *table = &event_tables[rows->table->event_kind];
    size_t event_size = att_event_sizes[rows->table->event_kind];
    array_sort(rows->events.items, rows->events.count / event_size, event_size, table->compare);
    for (size_t at = 0; at < rows->events.count && !out->failed; at += event_size) {
        out_text(out, rows->start);
        for (const struct event_column *column = table->columns; column->name; column++)
            write_cell(column, rows->events.items + at, out);
        dump_end_row(out);
    }
    return true;
}

struct dump_table dump_events(tks_gpu_event_kind kind)
{
    return (struct dump_table){.name = event_tables[kind].name,
                               .take_events = take_events,
                               .write = write_events,
                               .visitor_flags = TKS_GPU_HOLD_FEW | TKS_GPU_NEED_RECORDS,
                               .event_kind = kind};
}

void dump_event_columns(tks_gpu_event_kind kind, struct out *out)
{
    for (const struct event_column *column = event_tables[kind].columns; column->name; column++)
        out_format(out, "%s%c", column->name, column[1].name ? ',' : '\n');
}
