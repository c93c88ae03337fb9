/* The viewer's tables of events, logs, system calls and CPU time. */
#include "apple/view/load_steps.h"

#include <inttypes.h>
#include <math.h>

/* With all its digits, in a unit of 10^`decimals` nanoseconds. */
static double cell_time(struct out *text, int64_t nanoseconds, int decimals)
{
    char digits[32];
    uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    int length = snprintf(digits, sizeof digits, "%s%0*" PRIu64, nanoseconds < 0 ? "-" : "", decimals + 1, size);
    out_bytes(text, digits, (size_t)(length - decimals));
    out_char(text, '.');
    out_text(text, digits + length - decimals);
    return (double)nanoseconds;
}

static double cell_start(const struct loader *loader, struct out *text, uint64_t timestamp)
{
    return cell_time(text, loader_time(loader, timestamp), 6);
}

static double cell_duration(const struct loader *loader, struct out *text, uint64_t ticks)
{
    return cell_time(text, kdebug_nanoseconds_between(&loader->pass->clock, 0, ticks), 3);
}

static const struct model_column event_columns[] = {{"Start (ms)", true}, {"Duration (µs)", true}, {"CPU", true},
                                                    {"Process", false},   {"Thread", false},       {"Event", false},
                                                    {"Details", false}};

static double event_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct row *row = &loader->rows.items[index];
    switch (column) {
    case 0:
        return cell_start(loader, text, row->start);
    case 1:
        return row->is_unfinished || row->end == row->start ? NAN : cell_duration(loader, text, row->end - row->start);
    case 2:
        return cell_count(text, row->cpu);
    case 3:
        return cell_text(text, lane_process(row->lane));
    case 4:
        return cell_text(text, lane_name(loader, row->lane).text);
    default:
        return cell_text(text, column == 5 ? row->name->text : row->text);
    }
}

static bool event_place(void *context, size_t index, struct model_place *place)
{
    const struct loader *loader = context;
    const struct row *row = &loader->rows.items[index];
    *place = (struct model_place){row->lane->track, loader_time(loader, row->start), loader_time(loader, row->end)};
    return true;
}

static const struct model_column log_columns[] = {{"Time (ms)", true}, {"Thread", true},     {"Process", false},
                                                  {"Level", false},    {"Subsystem", false}, {"Message", false}};

static double log_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct log_row *row = &loader->logs.items[index];
    const char *const texts[] = {row->log.process, kdebug_log_level_name(row->log.level), row->log.subsystem,
                                 row->log.message};
    if (column == 0)
        return cell_start(loader, text, row->time);
    if (column == 1)
        return cell_count(text, row->log.tid);
    return cell_text(text, texts[column - 2]);
}

static bool log_place(void *context, size_t index, struct model_place *place)
{
    const struct loader *loader = context;
    int64_t time = loader_time(loader, loader->logs.items[index].time);
    *place = (struct model_place){loader->log_track, time, time};
    return true;
}

static const struct model_column call_columns[] = {{"Call", false}, {"Time (µs)", true}, {"Longest (µs)", true},
                                                   {"Calls", true}, {"Errors", true},    {"Unfinished", true}};

static double call_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct kdebug_call_total *call = loader->totals.calls[index];
    const uint64_t numbers[] = {0, call->time, call->longest, call->count, call->errors, call->unfinished};
    if (column == 0)
        return cell_text(text, call->signature->call);
    if (column < 3)
        return cell_duration(loader, text, numbers[column]);
    return cell_count(text, numbers[column]);
}

static const struct model_column cpu_columns[] = {
    {"Process", false}, {"Thread", false}, {"CPU time (µs)", true}, {"Switches", true}};

static double cpu_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct kdebug_cpu_total *total = loader->totals.threads[index];
    const struct lane *lane = id_map_get(&loader->threads, total->thread->tid);
    switch (column) {
    case 0:
        return cell_text(text, lane_process(lane));
    case 1:
        return cell_text(text, lane_name(loader, lane).text);
    case 2:
        return cell_duration(loader, text, total->time);
    default:
        return cell_count(text, total->switches);
    }
}

void loader_add_tables(struct loader *loader)
{
    const struct model_table tables[] = {
        {"Events", event_columns, COUNT_OF(event_columns), loader->rows.count, loader, event_cell, event_place},
        {"Logs", log_columns, COUNT_OF(log_columns), loader->logs.count, loader, log_cell, log_place},
        {"System calls", call_columns, COUNT_OF(call_columns), loader->totals.by_call.count, loader, call_cell, NULL},
        {"CPU time", cpu_columns, COUNT_OF(cpu_columns), loader->totals.by_thread.count, loader, cpu_cell, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (tables[i].row_count > 0)
            model_add_table(loader->model, tables[i]);
}
