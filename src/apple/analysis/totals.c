#include "apple/analysis/totals.h"

bool kdebug_totals_add_event(struct kdebug_totals *totals, const struct kdebug_event *event)
{
    const struct kdebug_pair *pair = event->pair;
    if (!pair->signature->call)
        return true;
    uint32_t id = pair->first.debugid & ~3u;
    struct kdebug_call_total *total = id_map_obtain(&totals->by_call, id, &totals->arena, sizeof *total);
    if (!total)
        return false;
    uint64_t time = event->last ? event->last->timestamp - MIN(pair->first.timestamp, event->last->timestamp) : 0;
    total->signature = pair->signature;
    total->id = id;
    total->count++;
    total->errors += kdebug_call_error(event) != 0;
    total->unfinished += !event->last;
    total->time += time;
    total->longest = MAX(total->longest, time);
    totals->call_time += time;
    return true;
}

bool kdebug_totals_add_span(struct kdebug_totals *totals, tks_kdebug *pass, const struct kdebug_span *span)
{
    const struct kdebug_selection *selection = &pass->selection;
    uint64_t start = MAX(span->start, selection->first_tick);
    uint64_t end = span->end > selection->last_tick ? selection->last_tick + 1 : span->end;
    /* A run that takes no time counts, but not one of which the range leaves nothing. */
    bool is_outside = start > end || (start == end && span->start < span->end);
    if (is_outside || (selection->has_tid && span->tid != selection->tid))
        return true;
    struct kdebug_cpu_total *total = id_map_obtain(&totals->by_thread, span->tid, &totals->arena, sizeof *total);
    if (!total)
        return false;
    total->thread = kdebug_thread(&pass->threads, span->tid);
    if (!total->thread)
        return false;
    total->time += end - start;
    total->switches++;
    return true;
}

static int slower_call_first(const void *a, const void *b)
{
    const struct kdebug_call_total *x = *(void *const *)a, *y = *(void *const *)b;
    return x->time != y->time ? COMPARE(y->time, x->time) : COMPARE(x->id, y->id);
}

static int busier_first(const void *a, const void *b)
{
    const struct kdebug_cpu_total *x = *(void *const *)a, *y = *(void *const *)b;
    if (x->time != y->time)
        return COMPARE(y->time, x->time);
    return x->thread ? COMPARE(x->thread->tid, y->thread->tid)
                     : COMPARE(kdebug_pid(x->process), kdebug_pid(y->process));
}

bool kdebug_totals_finish(struct kdebug_totals *totals, const tks_kdebug *pass)
{
    /* Only now is each thread's process known. */
    struct kdebug_cpu_total **threads = id_map_sorted(&totals->by_thread, &totals->arena, busier_first);
    if (!threads)
        return false;
    size_t kept = 0;
    for (size_t i = 0, count = totals->by_thread.count; i < count; i++) {
        struct kdebug_cpu_total *thread = threads[i];
        const struct kdebug_process *process = thread->process = thread->thread->process;
        if (!kdebug_selects_process(&pass->threads, process)) {
            id_map_remove(&totals->by_thread, thread->thread->tid);
            continue;
        }
        struct kdebug_cpu_total *sum =
            id_map_obtain(&totals->by_process, (uint32_t)kdebug_pid(process), &totals->arena, sizeof *sum);
        if (!sum)
            return false;
        thread->idle_time = thread->thread->is_idle ? thread->time : 0;
        sum->process = process;
        sum->time += thread->time;
        sum->idle_time += thread->idle_time;
        sum->switches += thread->switches;
        totals->cpu_time += thread->time;
        threads[kept++] = thread;
    }
    totals->threads = threads;
    totals->calls = id_map_sorted(&totals->by_call, &totals->arena, slower_call_first);
    totals->processes = id_map_sorted(&totals->by_process, &totals->arena, busier_first);
    return totals->calls && totals->processes;
}

struct reading {
    struct kdebug_totals *totals;
    struct kdebug_schedule schedule;
};

static void take_switches(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count)
{
    struct reading *reading = user;
    struct kdebug_span span;
    for (size_t i = 0; i < count; i++) {
        if (kdebug_schedule_take(&reading->schedule, pass, &records[i], &span) != KDEBUG_SWITCH_AFTER_SPAN)
            continue;
        if (!kdebug_totals_add_span(reading->totals, pass, &span))
            kdebug_fail_memory(&pass->source);
    }
}

bool kdebug_totals_read(struct kdebug_totals *totals, tks_kdebug *pass)
{
    struct reading *reading = arena_alloc(&pass->arena, sizeof *reading);
    if (!reading || !kdebug_pass_widen(pass))
        return kdebug_fail_memory(&pass->source);
    reading->totals = totals;
    pass->on_records = take_switches;
    pass->hook_user = reading;
    pass->decoder.keeps_threads = true;
    for (const struct kdebug_event *event; (event = kdebug_next_event(pass));)
        if (!kdebug_totals_add_event(totals, event))
            return kdebug_fail_memory(&pass->source);
    return kdebug_totals_finish(totals, pass) || kdebug_fail_memory(&pass->source);
}

void kdebug_totals_free(struct kdebug_totals *totals)
{
    id_map_free(&totals->by_call);
    id_map_free(&totals->by_thread);
    id_map_free(&totals->by_process);
    arena_free(&totals->arena);
}
