#include "apple/export/job_walk.h"

#include "apple/events/render.h"

static bool is_in_range(struct kdebug_walk *walk, uint64_t time)
{
    bool is_inside = kdebug_selects_time(&walk->pass->selection, time);
    walk->found_any |= is_inside;
    return is_inside;
}

static void give_run(struct kdebug_walk *walk, const struct kdebug_span *span)
{
    if (export_has_memory(walk->job, kdebug_thread(&walk->pass->threads, span->tid)) && walk->writer->run &&
        is_in_range(walk, span->start))
        walk->writer->run(walk->user, span, walk->cpus[span->cpu].wake);
}

static void take_wake(struct kdebug_walk *walk, const tks_kdebug_record *record)
{
    uint64_t *pending = id_map_obtain(&walk->pending_wakes, record->arguments[0], &walk->pass->arena, sizeof *pending);
    if (!export_has_memory(walk->job, pending))
        return;
    *pending = is_in_range(walk, record->timestamp) ? ++walk->wakes : 0;
    if (*pending)
        walk->writer->wake(walk->user, record, *pending);
}

static void take_switch(struct kdebug_walk *walk, const tks_kdebug_record *record)
{
    uint64_t tid = walk->schedule.cpus[record->cpu].tid, *pending = id_map_get(&walk->pending_wakes, tid);
    walk->cpus[record->cpu].wake = pending ? *pending : 0;
    if (pending)
        *pending = 0;
    if (walk->writer->context_switch && record->timestamp <= walk->pass->selection.last_tick)
        walk->writer->context_switch(walk->user, record->cpu, tid, record->timestamp);
}

static void take_record(struct kdebug_walk *walk, const tks_kdebug_record *record)
{
    walk->latest = MAX(walk->latest, record->timestamp);
    if (record->cpu >= KDEBUG_MAX_CPUS)
        return;
    walk->cpus[record->cpu].last_seen = record->timestamp;
    if ((record->debugid & ~3u) == KDEBUG_WAKE && walk->writer->wake)
        take_wake(walk, record);
    const struct kdebug_running *running = &walk->schedule.cpus[record->cpu], before = *running;
    struct kdebug_span span;
    if (kdebug_schedule_take(&walk->schedule, walk->pass, record, &span))
        give_run(walk, &span);
    if (running->since != before.since || running->tid != before.tid)
        take_switch(walk, record);
}

static void take_records(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count)
{
    struct kdebug_walk *walk = user;
    cpu_trace_take_records(&walk->cpu_trace, pass, records, count);
    for (size_t i = 0; i < count; i++)
        take_record(walk, &records[i]);
    if (!export_ok(walk->job))
        kdebug_fail(&pass->source, TKS_ERROR_STOPPED, "the export failed");
}

static void take_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    struct kdebug_walk *walk = user;
    if (walk->writer->log || !walk->is_repeat)
        kdebug_logs_add_chunk(&pass->logs, &pass->container, KDEBUG_OPTIONAL);
    if (kdebug_chunk_is(chunk, TAG_MACHINE) && !walk->machine)
        walk->machine = kdebug_chunk_document(pass, &pass->arena, KDEBUG_OPTIONAL);
    cpu_trace_take_chunk(&walk->cpu_trace, pass, chunk);
}

static void walk_events(struct kdebug_walk *walk)
{
    for (const struct kdebug_event *event; export_ok(walk->job) && (event = kdebug_next_event(walk->pass));) {
        walk->found_any = true;
        if (walk->writer->event)
            walk->writer->event(walk->user, event, kdebug_event_end(walk->pass, event, walk->latest));
    }
    for (uint32_t cpu = 0; cpu < KDEBUG_MAX_CPUS; cpu++) {
        struct kdebug_span span;
        if (kdebug_schedule_last_span(&walk->schedule, cpu, walk->cpus[cpu].last_seen, &span))
            give_run(walk, &span);
    }
}

/* The reader would choose logs by their own ticks, which are not always those of the records. */
static void walk_logs(struct kdebug_walk *walk)
{
    tks_kdebug *pass = walk->pass;
    if (!pass->clock.has_origin && !kdebug_place_time_range(pass))
        return;
    struct kdebug_selection *selection = &pass->selection;
    const uint64_t first = selection->first_tick, last = selection->last_tick;
    selection->has_range = selection->is_active = false;
    selection->first_tick = 0;
    selection->last_tick = UINT64_MAX;
    for (const tks_kdebug_log *log; export_ok(walk->job) && (log = kdebug_logs_next(pass));) {
        uint64_t time = kdebug_log_time(log, &pass->clock);
        walk->found_any |= time >= first && time <= last;
        if (time >= first && time <= last && walk->writer->log)
            walk->writer->log(walk->user, log, time);
    }
    selection->first_tick = first;
    selection->last_tick = last;
}

static bool give_call(void *user, size_t index, const struct cpu_call *call)
{
    struct kdebug_walk *walk = user;
    const struct cpu_set *set = &walk->cpu_trace.sets.items[index];
    if (!export_has_range(walk->job) ||
        (cpu_set_is_on_the_clock(&walk->cpu_trace, set) && is_in_range(walk, call->start)))
        walk->writer->call(walk->user, set, call);
    return export_goes_on(walk->job);
}

static void walk_cpu_trace(struct kdebug_walk *walk)
{
    cpu_trace_finish(&walk->cpu_trace, walk->pass);
    if (walk->cpu_trace.sound_sets > 0 && cpu_profile_build(&walk->profile, &walk->cpu_trace, walk->pass) &&
        walk->writer->call)
        cpu_profile_walk_calls(&walk->cpu_trace, walk->pass, give_call, walk);
}

static void ignore_warning(void *user, const tks_warning *warning)
{
    (void)user;
    (void)warning;
}

static bool open_pass(struct kdebug_walk *walk)
{
    const tks_export_options *asked = &walk->job->options;
    const tks_options *callbacks = &walk->job->trace->options;
    tks_kdebug_options options = {.size = sizeof options,
                                  .user = callbacks->user,
                                  .on_warning = walk->is_repeat ? ignore_warning : callbacks->on_warning,
                                  .on_progress = callbacks->on_progress,
                                  .from = asked->from,
                                  .to = asked->to,
                                  .timebase_numerator = asked->timebase_numerator,
                                  .timebase_denominator = asked->timebase_denominator};
    tks_kdebug *pass = walk->pass = tks_kdebug_open_trace(walk->job->trace, &options, &walk->job->failure);
    if (!pass)
        return false;
    pass->on_chunk = take_chunk;
    pass->on_records = take_records;
    pass->hook_user = walk;
    return export_has_memory(walk->job, kdebug_decode_everything(pass));
}

bool kdebug_walk_run(struct kdebug_walk *walk)
{
    if (!walk || !export_ok(walk->job) || !open_pass(walk))
        return false;
    tks_kdebug *pass = walk->pass;
    walk_events(walk);
    if (walk->writer->log || !walk->is_repeat)
        walk_logs(walk);
    if (export_ok(walk->job))
        walk_cpu_trace(walk);
    kdebug_warn_of_guessed_timebase(pass);
    const tks_error *error = &pass->source.error;
    if (error->status != TKS_OK && (error->status != TKS_ERROR_INPUT || !pass->clock.has_origin))
        export_fail_with(walk->job, error);
    else if (error->status != TKS_OK && !walk->is_repeat)
        export_warn(walk->job, "DAMAGED", "%s; all before that is exported", error->message);
    else if (export_ok(walk->job) && pass->selection.first_tick > pass->selection.last_tick)
        export_fail_reversed_range(walk->job);
    return export_ok(walk->job);
}

struct kdebug_walk *kdebug_walk_new(struct export_job *job, const struct kdebug_writer *writer, void *user)
{
    struct kdebug_walk *walk = calloc(1, sizeof *walk);
    if (walk) {
        walk->job = job;
        walk->writer = writer;
        walk->user = user;
    }
    export_has_memory(job, walk);
    return walk;
}

struct kdebug_walk *kdebug_survey(struct export_job *job)
{
    static const struct kdebug_writer none = {0};
    struct kdebug_walk *walk = kdebug_walk_new(job, &none, NULL);
    kdebug_walk_run(walk);
    return walk;
}

const char *kdebug_walk_event_text(struct kdebug_walk *walk, const struct kdebug_event *event)
{
    char *text = put_begin(&walk->pass->text, KDEBUG_MAX_TEXT);
    if (text)
        *put_event(text, &walk->pass->decoder, event) = '\0';
    export_has_memory(walk->job, text);
    return text;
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
