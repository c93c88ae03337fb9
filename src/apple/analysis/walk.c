#include "apple/analysis/walk.h"

enum { MACH_MAKE_RUNNABLE = 0x01400018, LOG_CLOCK_SLACK_MICROSECONDS = 1000000 };

/* A thread's newest wake-up. */
struct pending_wake {
    uint64_t number; /* 0 if it has been answered, or is outside the range */
    uint64_t time, losses;
};

static bool goes_on(const struct kdebug_walk *walk)
{
    return !walk->goes_on || walk->goes_on(walk->goes_on_context);
}

bool kdebug_walk_selects(struct kdebug_walk *walk, uint64_t time)
{
    bool is_inside = kdebug_selects_time(&walk->pass->selection, time);
    walk->found_any |= is_inside;
    return is_inside;
}

static void give_run(struct kdebug_walk *walk, const struct kdebug_span *span, bool ends_with_trace)
{
    /* A thread may have no record of its own, and is still one of the trace's. */
    if (!kdebug_thread(&walk->pass->threads, span->tid)) {
        kdebug_fail_memory(&walk->pass->source);
        return;
    }
    if (walk->visitor->run && kdebug_walk_selects(walk, span->start))
        walk->visitor->run(walk->user, &(struct kdebug_run){*span, walk->cpus[span->cpu].wake, ends_with_trace});
}

static void take_wake(struct kdebug_walk *walk, const tks_kdebug_record *record)
{
    uint64_t tid = record->arguments[0];
    struct pending_wake *pending = id_map_obtain(&walk->pending_wakes, tid, &walk->pass->arena, sizeof *pending);
    if (!pending) {
        kdebug_fail_memory(&walk->pass->source);
        return;
    }
    if (!kdebug_walk_selects(walk, record->timestamp)) {
        pending->number = 0;
        return;
    }
    *pending = (struct pending_wake){++walk->wake_count, record->timestamp, walk->schedule.losses};
    walk->visitor->wake(walk->user, &(struct kdebug_wake){record, tid, pending->number});
}

/* The number of the wake-up that a switch to this thread answers, or 0. */
static uint64_t answer_wake(struct kdebug_walk *walk, uint64_t tid, uint64_t time)
{
    struct pending_wake *pending = id_map_get(&walk->pending_wakes, tid);
    if (!pending)
        return 0;
    uint64_t number = pending->number;
    pending->number = 0;
    /* The switch that really answered it may be among the dropped records. */
    bool spans_a_loss = pending->losses != walk->schedule.losses;
    return spans_a_loss || time < pending->time ? 0 : number;
}

static void start_run(struct kdebug_walk *walk, const tks_kdebug_record *record)
{
    struct kdebug_switch change = {
        .cpu = record->cpu, .tid = walk->schedule.cpus[record->cpu].tid, .time = record->timestamp};
    change.wake = answer_wake(walk, change.tid, change.time);
    walk->cpus[change.cpu].wake = change.wake;
    if (walk->visitor->context_switch && change.time <= walk->pass->selection.last_tick)
        walk->visitor->context_switch(walk->user, &change);
}

static void take_record(struct kdebug_walk *walk, const tks_kdebug_record *record)
{
    walk->earliest = MIN(walk->earliest, record->timestamp);
    walk->latest = MAX(walk->latest, record->timestamp);
    if (record->cpu >= KDEBUG_MAX_CPUS)
        return;
    walk->cpus[record->cpu].last_seen = record->timestamp;
    if ((record->debugid & ~3u) == MACH_MAKE_RUNNABLE && walk->visitor->wake)
        take_wake(walk, record);
    struct kdebug_span span;
    enum kdebug_switch_kind kind = kdebug_schedule_take(&walk->schedule, walk->pass, record, &span);
    if (kind == KDEBUG_SWITCH_AFTER_SPAN)
        give_run(walk, &span, false);
    if (kind != KDEBUG_NO_SWITCH)
        start_run(walk, record);
}

static void take_records(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count)
{
    struct kdebug_walk *walk = user;
    walk->record_count += count;
    cpu_trace_take_records(&walk->cpu_trace, pass, records, count);
    for (size_t i = 0; i < count && kdebug_ok(&pass->source); i++)
        take_record(walk, &records[i]);
    /* Many batches may pass without an event in the range. */
    if (!goes_on(walk))
        kdebug_fail(&pass->source, TKS_ERROR_STOPPED, "the walk was stopped");
}

static bool reads_logs(const struct kdebug_walk *walk)
{
    return walk->visitor->log || !walk->is_repeat;
}

static void take_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    struct kdebug_walk *walk = user;
    if (reads_logs(walk))
        kdebug_logs_add_chunk(&pass->logs, &pass->container, KDEBUG_OPTIONAL);
    if (kdebug_chunk_is(chunk, TAG_MACHINE) && !walk->machine)
        walk->machine = kdebug_chunk_document(pass, &pass->arena, KDEBUG_OPTIONAL);
    cpu_trace_take_chunk(&walk->cpu_trace, pass, chunk);
}

static uint64_t end_of_event(const struct kdebug_walk *walk, const struct kdebug_event *event)
{
    const tks_kdebug *pass = walk->pass;
    uint64_t start = event->pair->first.timestamp;
    if (event->last)
        return MAX(start, event->last->timestamp);
    if (!event->pair->signature->result)
        return start;
    uint64_t given_up = pass->has_ended ? walk->latest : pass->records[pass->next - 1].timestamp;
    return MAX(start, given_up);
}

static void give_events(struct kdebug_walk *walk)
{
    while (goes_on(walk)) {
        const struct kdebug_event *event = kdebug_next_event(walk->pass);
        if (!event)
            return;
        walk->found_any = true;
        if (walk->visitor->event && !walk->visitor->event(walk->user, event, end_of_event(walk, event))) {
            kdebug_read_chunks(walk->pass);
            return;
        }
    }
}

static void give_last_runs(struct kdebug_walk *walk)
{
    for (uint32_t cpu = 0; cpu < KDEBUG_MAX_CPUS; cpu++) {
        struct kdebug_span span;
        if (kdebug_schedule_last_span(&walk->schedule, cpu, walk->cpus[cpu].last_seen, &span))
            give_run(walk, &span, true);
    }
}

/* A log's ticks count through sleep, and the records' may not. Then its date places it. */
static uint64_t time_of_log(const tks_kdebug_log *log, const struct kdebug_clock *clock)
{
    if (!clock->has_wall_time || log->microseconds <= 0)
        return log->timestamp;
    int64_t expected = kdebug_wall_microseconds(clock, log->timestamp);
    bool agrees = log->microseconds > expected - LOG_CLOCK_SLACK_MICROSECONDS &&
                  log->microseconds < expected + LOG_CLOCK_SLACK_MICROSECONDS;
    if (agrees)
        return log->timestamp;
    return kdebug_moment_ticks(&(struct kdebug_moment){.kind = MOMENT_DATE, .amount = log->microseconds}, clock);
}

/* The pass's own filter is not used, since it would choose logs by their own ticks. */
static void give_logs(struct kdebug_walk *walk)
{
    tks_kdebug *pass = walk->pass;
    /* Without a record, the range has not been turned into ticks yet. */
    if (!pass->clock.has_origin && !kdebug_place_time_range(pass))
        return;
    while (goes_on(walk)) {
        const tks_kdebug_log *log = kdebug_logs_take(&pass->logs, &pass->source);
        if (!log)
            return;
        uint64_t time = time_of_log(log, &pass->clock);
        if (kdebug_walk_selects(walk, time) && walk->visitor->log)
            walk->visitor->log(walk->user, log, time);
    }
}

/* Makes the pass give an event for every record, and keep all threads and images. */
static bool decode_everything(tks_kdebug *pass)
{
    static const struct kdebug_event_kind other = {.text = "{0:hex}, {1:hex}, {2:hex}, {3:hex}"};
    pass->decoder.tracks_images = pass->decoder.keeps_threads = true;
    pass->decoder.other = kdebug_compile_event(&other, &pass->arena);
    return pass->decoder.other && kdebug_pass_widen(pass);
}

struct kdebug_walk *kdebug_walk_new(tks_kdebug *pass, const struct kdebug_visitor *visitor, void *user)
{
    struct kdebug_walk *walk = decode_everything(pass) ? calloc(1, sizeof *walk) : NULL;
    if (!walk) {
        tks_kdebug_close(pass);
        return NULL;
    }
    walk->pass = pass;
    walk->visitor = visitor;
    walk->user = user;
    walk->earliest = UINT64_MAX;
    pass->on_chunk = take_chunk;
    pass->on_records = take_records;
    pass->hook_user = walk;
    return walk;
}

void kdebug_walk_run(struct kdebug_walk *walk)
{
    give_events(walk);
    give_last_runs(walk);
    if (reads_logs(walk))
        give_logs(walk);
}

bool kdebug_walk_finish_cpu_trace(struct kdebug_walk *walk)
{
    cpu_trace_finish(&walk->cpu_trace, walk->pass);
    return walk->cpu_trace.sound_sets > 0 && cpu_profile_build(&walk->profile, &walk->cpu_trace, walk->pass);
}

void kdebug_walk_free(struct kdebug_walk *walk)
{
    if (!walk)
        return;
    id_map_free(&walk->pending_wakes);
    cpu_profile_free(&walk->profile);
    cpu_trace_free(&walk->cpu_trace);
    tks_kdebug_close(walk->pass);
    free(walk);
}
