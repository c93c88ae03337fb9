/* The viewer's tables that add events up: system calls, and CPU time by process and thread. */
#include "apple/view/load_steps.h"
#include "model/row_details.h"

#include <math.h>

static const char cpu_title[] = "CPU time";
static const char all_threads[] = "all threads";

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

/* An unfinished call has no known time, so it is longer than none. */
static bool is_longer(const struct row *row, const struct row *other)
{
    if (row->is_unfinished != other->is_unfinished)
        return other->is_unfinished;
    return !row->is_unfinished && row->end - row->start > other->end - other->start;
}

static void find_longest_events(struct loader *loader)
{
    for (size_t i = 0; i < loader->rows.count; i++) {
        const struct row *row = &loader->rows.items[i];
        row->lane->has_events = true;
        if (!row->name->longest || is_longer(row, row->name->longest))
            row->name->longest = row;
    }
}

static const struct row *longest_call(const struct loader *loader, size_t index)
{
    const struct event_name *name = id_map_get(&loader->names, loader->totals.calls[index]->id);
    return name->longest;
}

static bool call_place(void *context, size_t index, struct model_place *place)
{
    *place = place_of_event(context, longest_call(context, index));
    return true;
}

static void describe_call(void *context, size_t index, struct model_row_details *details)
{
    const struct loader *loader = context;
    const struct row *longest = longest_call(loader, index);
    details->lead = longest->is_unfinished ? "Its earliest call (none ends in the trace)" : "Its longest call";
    model_find_row_slice(details, detail_of(DETAIL_ROW, (size_t)(longest - loader->rows.items)));
    model_add_row_link(details, (struct model_row_link){"All its calls, longest first", EVENTS_TITLE, EVENT_NAME,
                                                        longest->name->text, true, EVENT_DURATION});
}

enum { CPU_PROCESS, CPU_THREAD, CPU_TIME, CPU_SWITCHES, CPU_SHARE, CPU_IDLE };

static const struct model_column cpu_columns[] = {{"Process", false},      {"Thread", false},
                                                  {"CPU time (µs)", true}, {"Switches", true},
                                                  {"Share (%)", true},     {"Of that, idle (µs)", true}};

static double cell_share(struct out *text, uint64_t part, uint64_t whole)
{
    if (whole == 0)
        return NAN;
    double percent = 100 * (double)part / (double)whole;
    out_format(text, "%.1f", percent);
    return percent;
}

static double cpu_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct cpu_row *row = &loader->cpu_rows.items[index];
    switch (column) {
    case CPU_PROCESS:
        return cell_text(text, lane_process(row->lane));
    case CPU_THREAD:
        return cell_text(text, row->total->thread ? lane_name(loader, row->lane).text : all_threads);
    case CPU_TIME:
        return cell_duration(loader, text, row->total->time);
    case CPU_SHARE:
        return cell_share(text, row->total->time, loader->totals.cpu_time);
    case CPU_IDLE:
        return row->total->idle_time > 0 ? cell_duration(loader, text, row->total->idle_time) : NAN;
    default:
        return cell_count(text, row->total->switches);
    }
}

static bool is_process_total(void *context, size_t index)
{
    const struct loader *loader = context;
    return !loader->cpu_rows.items[index].total->thread;
}

/* An idle thread's runs are not drawn, so it leads to the blank that it left on its CPU's track. */
static bool cpu_place(void *context, size_t index, struct model_place *place)
{
    const struct loader *loader = context;
    const struct lane *lane = loader->cpu_rows.items[index].lane;
    const struct kdebug_span *span = &loader->spans.items[lane->longest_span];
    const struct lane *shown = lane->thread->is_idle ? id_map_get(&loader->cpus, span->cpu) : lane;
    *place = (struct model_place){shown->track, loader_time(loader, span->start), loader_time(loader, span->end)};
    return true;
}

static void describe_cpu_row(void *context, size_t index, struct model_row_details *details)
{
    const struct loader *loader = context;
    const struct cpu_row *row = &loader->cpu_rows.items[index];
    if (row->lane->thread->is_idle) {
        details->lead = "Its longest idle time (a blank on the CPU's track)";
    } else {
        details->lead = row->total->thread ? "Its longest run" : "The longest run of its busiest thread";
        model_find_row_slice(details, detail_of(DETAIL_SPAN, row->lane->longest_span));
    }
    struct model_row_link events = {
        .text = "Its events", .table = EVENTS_TITLE, .column = EVENT_PROCESS, .value = lane_process(row->lane)};
    if (row->total->thread) {
        events.column = EVENT_THREAD;
        events.value = arena_string(&details->more.arena, lane_name(loader, row->lane).text);
    }
    if (row->has_events)
        model_add_row_link(details, events);
    if (!row->total->thread)
        model_add_row_link(details, (struct model_row_link){"The totals of all processes", cpu_title, CPU_THREAD,
                                                            all_threads, true, CPU_TIME});
}

/* The busiest process first. Its total comes before its threads, of which again the busiest comes first. */
static int by_process_then_thread(const void *left, const void *right)
{
    const struct cpu_row *a = left, *b = right;
    if (a->process != b->process)
        return a->process->time != b->process->time
                   ? COMPARE(b->process->time, a->process->time)
                   : COMPARE(kdebug_pid(a->process->process), kdebug_pid(b->process->process));
    return COMPARE(a->rank, b->rank);
}

/* A process stands on the timeline for its busiest thread that does any work. */
static void complete_process_rows(struct loader *loader)
{
    struct cpu_row *process = NULL;
    for (size_t i = 0; i < loader->cpu_rows.count; i++) {
        struct cpu_row *row = &loader->cpu_rows.items[i];
        if (!row->total->thread) {
            process = row;
        } else if (process) {
            process->has_events |= row->has_events;
            if (!process->lane || (process->lane->thread->is_idle && !row->lane->thread->is_idle))
                process->lane = row->lane;
        }
    }
}

static bool list_cpu_rows(struct loader *loader)
{
    const struct kdebug_totals *totals = &loader->totals;
    for (size_t i = 0; i < totals->by_process.count; i++) {
        const struct cpu_row row = {.total = totals->processes[i], .process = totals->processes[i]};
        if (!ARRAY_PUSH(&loader->cpu_rows, row))
            return false;
    }
    for (size_t i = 0; i < totals->by_thread.count; i++) {
        struct cpu_row row = {.total = totals->threads[i], .rank = i + 1};
        row.process = id_map_get(&totals->by_process, (uint32_t)kdebug_pid(row.total->process));
        row.lane = id_map_get(&loader->threads, row.total->thread->tid);
        row.has_events = row.lane->has_events;
        if (!ARRAY_PUSH(&loader->cpu_rows, row))
            return false;
    }
    ARRAY_SORT(&loader->cpu_rows, by_process_then_thread);
    complete_process_rows(loader);
    return true;
}

bool loader_add_totals(struct loader *loader)
{
    find_longest_events(loader);
    if (!list_cpu_rows(loader))
        return false;
    if (loader->totals.by_call.count > 0)
        model_add_table(loader->model, (struct model_table){"System calls", call_columns, COUNT_OF(call_columns),
                                                            loader->totals.by_call.count, loader, call_cell, call_place,
                                                            .describe = describe_call});
    if (loader->cpu_rows.count > 0)
        model_add_table(loader->model,
                        (struct model_table){cpu_title, cpu_columns, COUNT_OF(cpu_columns), loader->cpu_rows.count,
                                             loader, cpu_cell, cpu_place, describe_cpu_row, is_process_total});
    return true;
}
