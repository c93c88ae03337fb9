/* An Apple trace as a timeline: its CPUs, each process with its threads, the logs and CPU Trace. Times are nanoseconds
 * since boot. A track is named when it is made, so a survey first finds the names that the trace gives late. */
#include "apple/analysis/appearance.h"
#include "apple/export/export.h"
#include "apple/export/job_walk.h"
#include "base/text.h"
#include "family/timeline_sink.h"
#include "os/folder.h"

#include <stdio.h>

enum { RANK_CPUS = 1, RANK_LOGS, RANK_CPU_TRACE, RANK_PROCESSES };

/* A thread or a CPU. */
struct lane {
    struct timeline_row runs, events;
    const char *process; /* of a thread */
    bool is_idle;        /* a thread that only idles, or a CPU that is not known to run another */
};

struct timeline {
    struct timeline_sink *sink;
    struct kdebug_walk *survey, *walk;
    struct id_map threads, cpus; /* to lanes */
    struct id_map processes;     /* to the ids of their groups */
    struct arena arena;
    const char *caveat; /* after the name of each group */

    /* The ids of tracks, which are 0 until they are needed: */
    uint64_t cpu_group, cpu_trace_group, busy_track;
    int64_t busy_cpus, busy_time; /* the newest count, and its time */

    struct timeline_row logs;
    struct timeline_row calls[CPU_MAX_DEPTH]; /* by depth */
    const struct cpu_set *set;                /* whose calls those are */
    struct out stack_text;
};

static int64_t time_of(const struct timeline *timeline, uint64_t ticks)
{
    return (int64_t)MIN(kdebug_nanoseconds(&timeline->survey->pass->clock, ticks), INT64_MAX);
}

/* Adds a track at the top level, unless `*id` already stands for it. */
static void ensure_group(struct timeline *timeline, uint64_t *id, const char *name, uint32_t rank, int32_t pid)
{
    if (*id)
        return;
    char title[2 * KDEBUG_MAX_PROCESS_NAME];
    snprintf(title, sizeof title, "%s%s", name, timeline->caveat);
    *id = timeline_add_track(timeline->sink, (struct timeline_track){.name = title, .rank = rank, .pid = pid});
}

/* NULL when memory runs out, here and below. */
static struct lane *add_lane(struct timeline *timeline, struct id_map *lanes, uint64_t id, uint64_t parent,
                             struct kdebug_title title)
{
    struct lane *lane = id_map_obtain(lanes, id, &timeline->arena, sizeof *lane);
    const char *name = arena_string(&timeline->arena, title.text);
    const char *runs_name = arena_format(&timeline->arena, "%s running", title.text);
    if (!lane || !name || !runs_name) {
        fail_memory(&timeline->sink->job->failure);
        return NULL;
    }
    /* Lanes come in the order of their ids, each with its runs above its events. Rank 1 is the busy CPUs'. */
    uint32_t rank = 2 * (uint32_t)(id % (1u << 29)) + 2;
    lane->runs.track = (struct timeline_track){.parent = parent, .name = runs_name, .rank = rank};
    lane->events.track = (struct timeline_track){.parent = parent, .name = name, .rank = rank + 1};
    return lane;
}

static struct lane *cpu_lane(struct timeline *timeline, uint32_t cpu)
{
    struct lane *lane = id_map_get(&timeline->cpus, cpu);
    if (lane)
        return lane;
    lane = add_lane(timeline, &timeline->cpus, cpu, timeline->cpu_group, kdebug_cpu_title(timeline->survey->pass, cpu));
    if (lane)
        lane->is_idle = true;
    return lane;
}

/* The survey knows the name and process that a thread has at the trace's end. */
static struct lane *thread_lane(struct timeline *timeline, uint64_t tid)
{
    struct lane *lane = id_map_get(&timeline->threads, tid);
    if (lane)
        return lane;
    const struct kdebug_thread *thread = kdebug_thread(&timeline->survey->pass->threads, tid);
    int32_t pid = thread ? kdebug_pid(thread->process) : 0;
    uint64_t *group = id_map_obtain(&timeline->processes, (uint32_t)pid, &timeline->arena, sizeof *group);
    if (!thread || !group) {
        fail_memory(&timeline->sink->job->failure);
        return NULL;
    }
    const struct kdebug_process *process = thread->process;
    const char *label = process ? process->label : "unknown process";
    ensure_group(timeline, group, pid > 0 && process->name[0] ? process->name : label, RANK_PROCESSES, pid);
    lane = add_lane(timeline, &timeline->threads, tid, *group, kdebug_thread_title(thread));
    if (lane) {
        lane->process = label;
        lane->is_idle = thread->is_idle;
    }
    return lane;
}

static struct lane *lane_of(struct timeline *timeline, const tks_kdebug_record *record)
{
    return kdebug_is_coprocessor(timeline->survey->pass, record->cpu) ? cpu_lane(timeline, record->cpu)
                                                                      : thread_lane(timeline, record->tid);
}

/* Innermost first. NULL if the sample has no stack. */
static const char *stack_text(struct timeline *timeline, const struct kdebug_event *event)
{
    tks_kdebug *pass = timeline->walk->pass;
    const struct apple_stack *stack =
        kdebug_resolve_frames(&pass->decoder, event) ? kdebug_lend_sampled_stack(pass, event) : NULL;
    if (!stack)
        return NULL;
    timeline->stack_text.text.count = 0;
    out_stack(&timeline->stack_text, stack, SIZE_MAX);
    const char *text = out_string(&timeline->stack_text);
    export_has_memory(timeline->sink->job, text);
    return text;
}

static bool add_event(void *user, const struct kdebug_event *event, uint64_t end)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    const tks_kdebug_record *first = &event->pair->first;
    enum kdebug_category category = kdebug_category_of(event);
    if (category == CATEGORY_PLUMBING)
        return true;
    bool is_sample = category == CATEGORY_SAMPLE;
    struct lane *lane = is_sample ? thread_lane(timeline, kdebug_sampled_tid(event)) : lane_of(timeline, first);
    const char *text = job_walk_event_text(sink->job, timeline->walk->pass, event);
    const char *stack = is_sample ? stack_text(timeline, event) : NULL;
    if (!lane || !text)
        return true;
    struct timeline_argument arguments[4] = {{timeline_key(sink, "text"), 0, text},
                                             {timeline_key(sink, "cpu"), first->cpu, NULL}};
    struct hex_text spare;
    struct timeline_event slice = {
        .name = timeline_name(sink, kdebug_event_name(timeline->walk->pass, event->pair, &spare)),
        .category = timeline_category(sink, kdebug_category_name(category)),
        .arguments = arguments,
        .argument_count = 2};
    if (stack)
        arguments[slice.argument_count++] = (struct timeline_argument){timeline_key(sink, "stack"), 0, stack};
    if (!event->last)
        arguments[slice.argument_count++] =
            (struct timeline_argument){timeline_key(sink, "end"), 0, "not in the trace"};
    if (end > first->timestamp)
        timeline_slice(sink, &lane->events, time_of(timeline, first->timestamp), time_of(timeline, end), &slice);
    else
        timeline_instant(sink, &lane->events, time_of(timeline, end), &slice);
    return true;
}

static void add_wake(void *user, const struct kdebug_wake *wake)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    struct lane *waker = lane_of(timeline, wake->record);
    struct timeline_argument woken = {timeline_key(sink, "tid"), (int64_t)wake->woken_tid, NULL};
    if (waker)
        timeline_instant(sink, &waker->events, time_of(timeline, wake->record->timestamp),
                         &(struct timeline_event){.name = timeline_name(sink, "wake-up"),
                                                  .category = timeline_category(sink, "wake-up"),
                                                  .arguments = &woken,
                                                  .argument_count = 1,
                                                  .flows_from = &wake->number,
                                                  .flow_from_count = 1});
}

/* Idle time is left blank. */
static void add_run(void *user, const struct kdebug_run *run)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    const struct kdebug_span *span = &run->span;
    struct lane *thread = thread_lane(timeline, span->tid);
    struct lane *cpu = cpu_lane(timeline, span->cpu);
    if (!thread || !cpu || thread->is_idle)
        return;
    int64_t start = time_of(timeline, span->start);
    int64_t end = time_of(timeline, span->end);
    struct timeline_argument process = {timeline_key(sink, "process"), 0, thread->process};
    timeline_slice(sink, &cpu->runs, start, end,
                   &(struct timeline_event){.name = timeline_name(sink, thread->events.track.name),
                                            .category = timeline_category(sink, "CPU"),
                                            .arguments = &process,
                                            .argument_count = 1});
    timeline_slice(sink, &thread->runs, start, end,
                   &(struct timeline_event){.name = timeline_name(sink, cpu->events.track.name),
                                            .category = timeline_category(sink, "running"),
                                            .flows_to = &run->wake,
                                            .flow_to_count = run->wake != 0});
}

static void count_busy_cpus(void *user, const struct kdebug_switch *change)
{
    struct timeline *timeline = user;
    struct lane *cpu = cpu_lane(timeline, change->cpu);
    const struct kdebug_thread *thread = kdebug_thread_find(&timeline->survey->pass->threads, change->tid);
    bool is_idle = thread && thread->is_idle;
    if (!cpu)
        return;
    timeline->busy_cpus += cpu->is_idle - is_idle;
    cpu->is_idle = is_idle;
    if (change->time < timeline->walk->pass->selection.first_tick)
        return;
    if (!timeline->busy_track)
        timeline->busy_track = timeline_add_track(
            timeline->sink,
            (struct timeline_track){.parent = timeline->cpu_group, .name = "busy CPUs", .rank = 1, .unit = "CPUs"});
    /* A reader sorts by time, and the counts hold only in the order in which they were made. */
    timeline->busy_time = MAX(timeline->busy_time, time_of(timeline, change->time));
    timeline_count(timeline->sink, timeline->busy_track, timeline->busy_time, timeline->busy_cpus);
}

static void add_log(void *user, const tks_kdebug_log *log, uint64_t ticks)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    timeline->logs.track.name = "Messages";
    ensure_group(timeline, &timeline->logs.track.parent, "Logs", RANK_LOGS, 0);
    const struct timeline_argument arguments[] = {{timeline_key(sink, "level"), 0, kdebug_log_level_name(log->level)},
                                                  {timeline_key(sink, "process"), 0, log->process},
                                                  {timeline_key(sink, "tid"), (int64_t)log->tid, NULL},
                                                  {timeline_key(sink, "sender"), 0, log->sender},
                                                  {timeline_key(sink, "subsystem"), 0, log->subsystem},
                                                  {timeline_key(sink, "category"), 0, log->category}};
    timeline_instant(sink, &timeline->logs, time_of(timeline, ticks),
                     &(struct timeline_event){.own_name = log->message,
                                              .category = timeline_category(sink, "log"),
                                              .arguments = arguments,
                                              .argument_count = COUNT_OF(arguments)});
}

/* Each set of CPU Trace gets rows of its own. */
static void start_set(struct timeline *timeline, const struct cpu_set *set)
{
    bool is_on_the_clock = cpu_set_is_on_the_clock(&timeline->walk->cpu_trace, set);
    char *name = arena_format(&timeline->arena, "%.128s%s", path_name(set->ranges->key),
                              is_on_the_clock ? "" : " (not on this clock)");
    if (name)
        text_clean(name, strlen(name));
    else
        fail_memory(&timeline->sink->job->failure);
    ensure_group(timeline, &timeline->cpu_trace_group, "CPU Trace (guessed calls)", RANK_CPU_TRACE, 0);
    for (size_t depth = 0; depth < CPU_MAX_DEPTH; depth++) {
        timeline_row_free(&timeline->calls[depth]);
        timeline->calls[depth].track =
            (struct timeline_track){.parent = timeline->cpu_trace_group, .name = name, .description = CPU_TRACE_CAVEAT};
    }
    timeline->set = set;
}

/* Calls that are not on the clock start with the trace, so that they do not stretch its timeline. */
static int64_t time_of_call(const struct timeline *timeline, uint64_t time)
{
    const struct cpu_trace *trace = &timeline->walk->cpu_trace;
    const struct cpu_set *set = timeline->set;
    if (cpu_set_is_on_the_clock(trace, set))
        return time_of(timeline, time);
    int64_t origin = trace->has_ticks ? time_of(timeline, trace->first_tick) : 0;
    return origin + (int64_t)MIN(time - (set->mark_count > 0 ? set->first_time : 0), (uint64_t)(INT64_MAX - origin));
}

static void add_call(void *user, const struct cpu_set *set, const struct cpu_call *call)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    if (timeline->set != set)
        start_set(timeline, set);
    struct kdebug_place place = cpu_profile_place(&timeline->walk->profile, timeline->walk->pass, call->address);
    struct timeline_argument cycles = {timeline_key(sink, "cycles"), (int64_t)call->cycles, NULL};
    timeline_slice(sink, &timeline->calls[MIN(call->depth, CPU_MAX_DEPTH - 1u)], time_of_call(timeline, call->start),
                   time_of_call(timeline, call->end),
                   &(struct timeline_event){.name = timeline_name(sink, place.text),
                                            .category = timeline_category(sink, "guessed call"),
                                            .arguments = &cycles,
                                            .argument_count = 1});
}

static void free_lanes(struct id_map *lanes)
{
    for (size_t i = 0; i < lanes->capacity; i++) {
        struct lane *lane = lanes->entries[i].value;
        if (lane) {
            timeline_row_free(&lane->runs);
            timeline_row_free(&lane->events);
        }
    }
    id_map_free(lanes);
}

static void free_timeline(struct timeline *timeline)
{
    for (size_t depth = 0; depth < CPU_MAX_DEPTH; depth++)
        timeline_row_free(&timeline->calls[depth]);
    timeline_row_free(&timeline->logs);
    free_lanes(&timeline->threads);
    free_lanes(&timeline->cpus);
    id_map_free(&timeline->processes);
    out_free(&timeline->stack_text);
    arena_free(&timeline->arena);
    kdebug_walk_free(timeline->walk);
    kdebug_walk_free(timeline->survey);
}

static const char *caveat_of(const struct kdebug_walk *survey)
{
    if (kdebug_is_synthetic(survey->machine))
        return " (synthetic)";
    return survey->pass->clock.has_timebase ? "" : " (guessed timebase)";
}

void apple_walk_timeline(struct timeline_sink *sink)
{
    static const struct kdebug_visitor visitor = {
        .event = add_event, .wake = add_wake, .context_switch = count_busy_cpus, .run = add_run, .log = add_log};
    struct export_job *job = sink->job;
    struct timeline timeline = {.sink = sink, .survey = job_walk_survey(job)};
    if (timeline.survey)
        timeline.walk = job_walk_open_again(job, &visitor, &timeline);
    if (timeline.walk) {
        timeline.caveat = caveat_of(timeline.survey);
        /* This group is always there, so that even an empty export is a trace. */
        ensure_group(&timeline, &timeline.cpu_group, "CPUs", RANK_CPUS, 0);
        job_walk_run(job, timeline.walk, add_call);
        export_check_range(job, timeline.walk->found_any);
    }
    free_timeline(&timeline);
}
