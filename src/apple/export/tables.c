/* An Apple trace as tables. Times are nanoseconds after the first record. docs/exports.md describes the columns. */
#include "apple/analysis/appearance.h"
#include "apple/export/export.h"
#include "apple/export/job_walk.h"
#include "family/table_sink.h"

enum { PROCESSES, THREADS, EVENTS, FRAMES, WAKEUPS, RUNS, LOGS, GUESSED_CALLS };

static const struct table_layout layouts[] = {
    [PROCESSES] = {"processes", "pid INTEGER PRIMARY KEY, name TEXT", {NULL}},
    [THREADS] = {"threads",
                 "tid INTEGER PRIMARY KEY, pid INTEGER REFERENCES processes, name TEXT, idle INTEGER",
                 {NULL}},
    [EVENTS] = {"events",
                "id INTEGER PRIMARY KEY, time INTEGER, duration INTEGER, ticks INTEGER, cpu INTEGER, "
                "tid INTEGER REFERENCES threads, pid INTEGER REFERENCES processes, debugid INTEGER, category TEXT, "
                "name TEXT, error INTEGER, text TEXT",
                {"time", "tid", "name"}},
    [FRAMES] = {"frames",
                "event INTEGER REFERENCES events, depth INTEGER, address INTEGER, place TEXT, kernel INTEGER, PRIMARY "
                "KEY (event, depth)",
                {NULL}},
    [WAKEUPS] = {"wakeups",
                 "id INTEGER PRIMARY KEY, time INTEGER, cpu INTEGER, waker INTEGER REFERENCES threads, "
                 "woken INTEGER REFERENCES threads",
                 {NULL}},
    [RUNS] = {"runs",
              "time INTEGER, duration INTEGER, cpu INTEGER, tid INTEGER REFERENCES threads, "
              "wakeup INTEGER REFERENCES wakeups",
              {"time", "tid"}},
    [LOGS] = {"logs",
              "time INTEGER, unix_microseconds INTEGER, pid INTEGER, tid INTEGER, level TEXT, process TEXT, "
              "sender TEXT, subsystem TEXT, category TEXT, message TEXT",
              {"time"}},
    [GUESSED_CALLS] = {"guessed_calls",
                       "file TEXT, depth INTEGER, address INTEGER, place TEXT, time INTEGER, duration INTEGER, "
                       "cycles INTEGER",
                       {"address"}},
};

struct tables {
    struct table_sink *sink;
    struct kdebug_walk *walk;
    uint64_t event_count; /* also the id of the newest */
};

static int64_t time_of(const struct tables *tables, uint64_t ticks)
{
    const struct kdebug_clock *clock = &tables->walk->pass->clock;
    return kdebug_nanoseconds_between(clock, clock->origin, ticks);
}

/* Not the rounded difference, so that what ends where the next starts does so here too. */
static int64_t duration_of(const struct tables *tables, uint64_t start, uint64_t end)
{
    return (int64_t)((uint64_t)time_of(tables, end) - (uint64_t)time_of(tables, start));
}

/* Every thread that a row names gets a row of its own at the end. */
static void remember_thread(struct tables *tables, uint64_t tid)
{
    export_has_memory(tables->sink->job, kdebug_thread(&tables->walk->pass->threads, tid));
}

/* Of the sample that was added last. */
static void add_frames(struct tables *tables, const struct kdebug_event *sample)
{
    tks_kdebug *pass = tables->walk->pass;
    if (!kdebug_resolve_frames(&pass->decoder, sample))
        return;
    for (size_t i = 0; i < pass->decoder.frames.count; i++) {
        const tks_kdebug_frame *frame = &pass->decoder.frames.items[i];
        const struct apple_frame *named = kdebug_sampled_frame(pass, sample, i);
        if (!named)
            return;
        TABLES_ADD(tables->sink, FRAMES, INTEGER(tables->event_count), INTEGER(i), INTEGER(frame->address),
                   TEXT(named->function->name), INTEGER(frame->in_kernel));
    }
}

static bool add_event(void *user, const struct kdebug_event *event, uint64_t end)
{
    struct tables *tables = user;
    tks_kdebug *pass = tables->walk->pass;
    const tks_kdebug_record *first = &event->pair->first;
    enum kdebug_category category = kdebug_category_of(event);
    bool is_sample = category == CATEGORY_SAMPLE;
    uint64_t tid = is_sample ? kdebug_sampled_tid(event) : first->tid;
    int32_t pid = is_sample ? kdebug_sampled_pid(event) : kdebug_pid(event->process);
    struct hex_text spare;
    remember_thread(tables, tid);
    TABLES_ADD(tables->sink, EVENTS, NEXT_ID, INTEGER(time_of(tables, first->timestamp)),
               INTEGER_IF(event->last, duration_of(tables, first->timestamp, end)), INTEGER(first->timestamp),
               INTEGER(first->cpu), INTEGER(tid), INTEGER_IF(pid != KDEBUG_NO_PID, pid), INTEGER(first->debugid & ~3u),
               LASTING_TEXT(kdebug_category_name(category)), TEXT(kdebug_event_name(pass, event->pair, &spare)),
               INTEGER_IF(category == CATEGORY_FAILED_CALL, kdebug_call_error(event)),
               TEXT(job_walk_event_text(tables->sink->job, pass, event)));
    tables->event_count++;
    if (is_sample)
        add_frames(tables, event);
    return true;
}

static void add_wake(void *user, const struct kdebug_wake *wake)
{
    struct tables *tables = user;
    const tks_kdebug_record *record = wake->record;
    remember_thread(tables, record->tid);
    remember_thread(tables, wake->woken_tid);
    TABLES_ADD(tables->sink, WAKEUPS, INTEGER(wake->number), INTEGER(time_of(tables, record->timestamp)),
               INTEGER(record->cpu), INTEGER(record->tid), INTEGER(wake->woken_tid));
}

static void add_run(void *user, const struct kdebug_run *run)
{
    struct tables *tables = user;
    const struct kdebug_span *span = &run->span;
    TABLES_ADD(tables->sink, RUNS, INTEGER(time_of(tables, span->start)),
               INTEGER(duration_of(tables, span->start, span->end)), INTEGER(span->cpu), INTEGER(span->tid),
               INTEGER_IF(run->wake, run->wake));
}

static void add_log(void *user, const tks_kdebug_log *log, uint64_t ticks)
{
    struct tables *tables = user;
    TABLES_ADD(tables->sink, LOGS, INTEGER(time_of(tables, ticks)), INTEGER(log->microseconds), INTEGER(log->pid),
               INTEGER(log->tid), TEXT(kdebug_log_level_name(log->level)), TEXT(log->process), TEXT(log->sender),
               TEXT(log->subsystem), TEXT(log->category), TEXT(log->message));
}

static void add_call(void *user, const struct cpu_set *set, const struct cpu_call *call)
{
    struct tables *tables = user;
    const struct kdebug_walk *walk = tables->walk;
    bool has_time = cpu_set_is_on_the_clock(&walk->cpu_trace, set);
    struct kdebug_place place = cpu_profile_place(&walk->profile, walk->pass, call->address);
    TABLES_ADD(tables->sink, GUESSED_CALLS, TEXT(set->ranges->key), INTEGER(call->depth), INTEGER(call->address),
               TEXT(place.text), INTEGER_IF(has_time, time_of(tables, call->start)),
               INTEGER_IF(has_time, duration_of(tables, call->start, call->end)), INTEGER(call->cycles));
}

static void add_processes_and_threads(struct tables *tables)
{
    const struct kdebug_threads *all = &tables->walk->pass->threads;
    for (size_t i = 0; i < all->processes.capacity; i++) {
        const struct kdebug_process *process = all->processes.entries[i].value;
        if (process)
            TABLES_ADD(tables->sink, PROCESSES, INTEGER(process->pid), TEXT_IF_ANY(process->name));
    }
    for (size_t i = 0; i < all->threads.capacity; i++) {
        const struct kdebug_thread *thread = all->threads.entries[i].value;
        if (thread)
            TABLES_ADD(tables->sink, THREADS, INTEGER(thread->tid), INTEGER_IF(thread->process, thread->process->pid),
                       TEXT_IF_ANY(thread->name), INTEGER(thread->is_idle));
    }
}

static void add_clock(struct table_sink *sink, const struct kdebug_clock *clock)
{
    tables_add_metadata(sink, "timebase_numerator", INTEGER(clock->numerator));
    tables_add_metadata(sink, "timebase_denominator", INTEGER(clock->denominator));
    tables_add_metadata(sink, "timebase_guessed", INTEGER(!clock->has_timebase));
    tables_add_metadata(sink, "origin_ticks", INTEGER(clock->origin));
    tables_add_metadata(sink, "origin_unix_microseconds",
                        INTEGER_IF(clock->has_wall_time, kdebug_wall_microseconds(clock, clock->origin)));
}

void apple_walk_tables(struct table_sink *sink)
{
    struct export_job *job = sink->job;
    static const struct kdebug_visitor visitor = {.event = add_event, .wake = add_wake, .run = add_run, .log = add_log};
    struct tables tables = {.sink = sink};
    tables_begin(sink, (struct table_schema){layouts, COUNT_OF(layouts), NULL});
    tables.walk = job_walk_open(job, &visitor, &tables);
    bool is_synthetic = false;
    if (tables.walk && job_walk_run(job, tables.walk, add_call)) {
        add_processes_and_threads(&tables);
        add_clock(sink, &tables.walk->pass->clock);
        export_check_range(job, tables.walk->found_any);
        is_synthetic = kdebug_is_synthetic(tables.walk->machine);
    }
    kdebug_walk_free(tables.walk);
    tables_end(sink, is_synthetic);
}
