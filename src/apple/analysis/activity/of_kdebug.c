/* The activity in kdebug records: those of a raw trace, or those that Instruments has kept in a table. */
#include "apple/analysis/activity/gather.h"
#include "apple/analysis/appearance.h"
#include "apple/events/disk.h"
#include "apple/events/render.h"
#include "apple/instruments/rows.h"

#include <stdio.h>

enum { SIGNPOST_SUBCLASS = 0x210a, ENTRY_COST = 128 };

/* Where a thread is between two runs. */
struct rest {
    bool has_ended_a_run;
    int64_t since;
    uint64_t losses; /* up to then */
    uint64_t wake;   /* the number of the wake-up that it has not answered yet, or 0 */
    const struct kdebug_thread *waker;
    struct activity_place runnable;
};

struct request {
    bool is_pending;
    const struct kdebug_process *process;
    int64_t start;
    struct kdebug_disk_io io;
};

struct gatherer {
    struct activity *activity;
    struct kdebug_walk *walk;
    unsigned taken;
    struct id_map rests, requests, paths; /* by thread, by buffer and by vnode */
    struct arena arena;
};

static int64_t time_of(const struct gatherer *gatherer, uint64_t ticks)
{
    const struct kdebug_clock *clock = &gatherer->walk->pass->clock;
    int64_t time = kdebug_nanoseconds_between(clock, gatherer->activity->recording ? 0 : clock->origin, ticks);
    return MAX(MIN(time, LATEST_TIME), -LATEST_TIME);
}

/* For a recording, the pass has threads of its own, and the activity must have the recording's. */
static const struct kdebug_thread *thread_of(const struct gatherer *gatherer, uint64_t tid)
{
    const struct kdebug_thread *thread = kdebug_thread(gatherer->activity->threads, tid);
    if (!thread)
        kdebug_fail_memory(gatherer->activity->source);
    return thread;
}

/* NULL with an error. */
static void *entry_of(struct gatherer *gatherer, struct id_map *entries, uint64_t key, size_t size)
{
    struct kdebug_source *source = gatherer->activity->source;
    void *entry = id_map_get(entries, key);
    if (!entry && kdebug_remember(source, ENTRY_COST, "threads and files"))
        entry = id_map_obtain(entries, key, &gatherer->arena, size);
    if (!entry)
        kdebug_fail_memory(source);
    return entry;
}

struct described_event {
    tks_kdebug *pass;
    const struct kdebug_event *event;
};

static const char *describe(const void *call)
{
    const struct described_event *described = call;
    char *text = put_begin(&described->pass->text, KDEBUG_MAX_TEXT);
    if (text)
        *put_event(text, &described->pass->decoder, described->event) = '\0';
    else
        kdebug_fail_memory(&described->pass->source);
    return text;
}

static void take_call(struct gatherer *gatherer, const struct kdebug_event *event, struct activity_place place)
{
    const struct kdebug_signature *signature = event->pair->signature;
    const struct described_event described = {gatherer->walk->pass, event};
    activity_add_call(gatherer->activity,
                      (struct new_call){signature->call, place.thread->process, place, kdebug_call_error(event),
                                        signature->role == ROLE_MACH_CALL, describe, &described});
}

static void end_request(struct gatherer *gatherer, struct request *request, uint64_t vnode, int64_t end)
{
    const char *const *path = vnode ? id_map_get(&gatherer->paths, vnode) : NULL;
    const char *file = path ? *path : NULL;
    char unnamed[64];
    if (!file && vnode) {
        snprintf(unnamed, sizeof unnamed, "vnode %s", hex_text(vnode).text);
        file = unnamed;
    }
    request->is_pending = false;
    activity_add_transfer(gatherer->activity, (struct new_transfer){request->process,
                                                                    file,
                                                                    request->io.is_read,
                                                                    request->io.bytes,
                                                                    {NULL, request->start, MAX(end, request->start)}});
}

/* Only the request knows the process and the size, and only its completion the file. */
static void take_disk_io(struct gatherer *gatherer, const struct kdebug_disk_io *io, struct activity_place place)
{
    struct request *request = entry_of(gatherer, &gatherer->requests, io->buffer, sizeof *request);
    if (request && request->is_pending)
        end_request(gatherer, request, io->vnode, io->is_completion ? place.start : request->start);
    if (request && !io->is_completion)
        *request = (struct request){true, place.thread->process, place.start, *io};
}

static void take_lookup(struct gatherer *gatherer, const struct kdebug_event *event)
{
    const char **path =
        (const char **)entry_of(gatherer, &gatherer->paths, event->pair->first.arguments[0], sizeof *path);
    if (path && event->string[0])
        *path = namer_text(gatherer->activity->namer, event->string);
}

/* Those of kdebug_signpost() have a number for a name. */
static void take_signpost(struct gatherer *gatherer, const struct kdebug_event *event, struct activity_place place)
{
    char name[32];
    uint32_t debugid = event->pair->first.debugid;
    snprintf(name, sizeof name, "code %u", (unsigned)(debugid & 0xffff) >> 2);
    bool is_interval = (debugid & 3) == TKS_KDEBUG_START;
    activity_add_signpost(gatherer->activity,
                          (struct new_signpost){name, "kdebug_signpost", "", place, is_interval, !event->last});
}

static bool take_event(void *user, const struct kdebug_event *event, uint64_t end)
{
    struct gatherer *gatherer = user;
    const tks_kdebug_record *first = &event->pair->first;
    enum kdebug_role role = event->pair->signature->role;
    struct activity_place place = {thread_of(gatherer, first->tid), time_of(gatherer, first->timestamp),
                                   time_of(gatherer, end)};
    struct kdebug_disk_io io;
    if (!place.thread)
        return false;
    if (role == ROLE_SAMPLE && gatherer->taken & TAKES_SAMPLES)
        profile_add_event(&gatherer->activity->profile, gatherer->walk->pass, event, place.start);
    else if (event->pair->signature->call && event->last && gatherer->taken & TAKES_CALLS)
        take_call(gatherer, event, place);
    else if (role == ROLE_LOOKUP && gatherer->taken & TAKES_DISK)
        take_lookup(gatherer, event);
    else if (kdebug_disk_io_of(first, &io) && gatherer->taken & TAKES_DISK)
        take_disk_io(gatherer, &io, place);
    else if (first->debugid >> 16 == SIGNPOST_SUBCLASS && gatherer->taken & TAKES_SIGNPOSTS)
        take_signpost(gatherer, event, place);
    return true;
}

static void give_wake(struct gatherer *gatherer, struct rest *rest, bool is_answered)
{
    if (rest->wake)
        activity_add_wake(gatherer->activity, rest->waker, rest->runnable, is_answered);
    rest->wake = 0;
}

static void take_wake(void *user, const struct kdebug_wake *wake)
{
    struct gatherer *gatherer = user;
    struct rest *rest = entry_of(gatherer, &gatherer->rests, wake->woken_tid, sizeof *rest);
    if (!rest)
        return;
    give_wake(gatherer, rest, false);
    int64_t time = time_of(gatherer, wake->record->timestamp);
    rest->wake = wake->number;
    rest->waker = thread_of(gatherer, wake->record->tid);
    rest->runnable = (struct activity_place){thread_of(gatherer, wake->woken_tid), time, time};
}

/* A thread that no wake-up is seen for was off its core for the whole gap, blocked or not. */
static void take_switch(void *user, const struct kdebug_switch *change)
{
    struct gatherer *gatherer = user;
    struct rest *rest = entry_of(gatherer, &gatherer->rests, change->tid, sizeof *rest);
    if (!rest)
        return;
    int64_t time = time_of(gatherer, change->time);
    bool is_answer = change->wake != 0 && change->wake == rest->wake;
    bool may_have_blocked = is_answer || gatherer->walk->wake_count == 0;
    if (rest->has_ended_a_run && may_have_blocked && rest->losses == gatherer->walk->schedule.losses) {
        int64_t end = is_answer ? rest->runnable.start : time;
        activity_add_wait(gatherer->activity,
                          (struct activity_place){thread_of(gatherer, change->tid), rest->since, end});
    }
    rest->has_ended_a_run = false;
    rest->runnable.end = is_answer ? time : rest->runnable.start;
    give_wake(gatherer, rest, is_answer);
}

static void take_run(void *user, const struct kdebug_run *run)
{
    struct gatherer *gatherer = user;
    const struct kdebug_span *span = &run->span;
    struct rest *rest = entry_of(gatherer, &gatherer->rests, span->tid, sizeof *rest);
    if (!rest)
        return;
    rest->has_ended_a_run = true;
    rest->since = time_of(gatherer, span->end);
    rest->losses = gatherer->walk->schedule.losses;
    if (!kdebug_thread_find(&gatherer->walk->pass->threads, span->tid)->is_idle)
        activity_add_run(gatherer->activity, (struct activity_place){thread_of(gatherer, span->tid),
                                                                     time_of(gatherer, span->start), rest->since});
}

static void finish(struct gatherer *gatherer)
{
    for (size_t i = 0; i < gatherer->rests.capacity; i++)
        if (gatherer->rests.entries[i].value)
            give_wake(gatherer, gatherer->rests.entries[i].value, false);
    for (size_t i = 0; i < gatherer->requests.capacity; i++) {
        struct request *request = gatherer->requests.entries[i].value;
        if (request && request->is_pending)
            end_request(gatherer, request, 0, request->start);
    }
    id_map_free(&gatherer->rests);
    id_map_free(&gatherer->requests);
    id_map_free(&gatherer->paths);
    arena_free(&gatherer->arena);
}

static bool has_no_error(const void *source)
{
    return kdebug_ok(source);
}

struct kdebug_walk *activity_walk_kdebug(struct activity *activity, tks_kdebug *pass, unsigned taken)
{
    static const struct kdebug_visitor of_events = {.event = take_event};
    static const struct kdebug_visitor of_all = {take_event, take_wake, take_switch, take_run, NULL};
    struct gatherer gatherer = {activity, .taken = taken};
    gatherer.walk = kdebug_walk_new(pass, taken & TAKES_SCHEDULING ? &of_all : &of_events, &gatherer);
    if (!gatherer.walk)
        return NULL;
    gatherer.walk->goes_on = has_no_error;
    gatherer.walk->goes_on_context = activity->source;
    kdebug_walk_run(gatherer.walk);
    finish(&gatherer);
    return gatherer.walk;
}
