/* Adds up signposts, calls, transfers, runs and wake-ups as they come. */
#include "apple/analysis/activity/gather.h"
#include "base/text.h"

/* A thread that blocks for less than this stays busy, as far as its user can tell. */
enum { LEAST_PAUSE = 1000000 };

/* Finds the total or adds it, zeroed. NULL with an error. */
static void *total_of(struct activity *activity, struct total_list *totals, const uintptr_t key[3], size_t size)
{
    enum { ENTRY_COST = 128 };
    struct map_entry *entry = map_put(&totals->by_key, key, 3 * sizeof *key);
    if (entry && !entry->value && kdebug_remember(activity->source, size + ENTRY_COST, "totals")) {
        void *total = arena_alloc(&activity->arena, size);
        entry->value = total && ARRAY_PUSH(&totals->list, total) ? total : NULL;
    }
    if (!entry || !entry->value)
        kdebug_fail_memory(activity->source);
    return entry ? entry->value : NULL;
}

/* Takes NULL. */
static const char *kept(struct activity *activity, const char *text)
{
    return text ? namer_text(activity->namer, text) : NULL;
}

/* A sum of lengths stays one, whatever a damaged trace says. */
static void add_length(int64_t *sum, int64_t length)
{
    *sum = MIN(*sum, INT64_MAX / 2) + length;
}

void activity_add_signpost(struct activity *activity, struct new_signpost signpost)
{
    const char *name = kept(activity, signpost.name), *subsystem = kept(activity, signpost.subsystem);
    const char *category = kept(activity, signpost.category);
    const uintptr_t key[3] = {(uintptr_t)name, (uintptr_t)subsystem, (uintptr_t)category};
    struct signpost_total *total =
        name && subsystem && category ? total_of(activity, &activity->signposts, key, sizeof *total) : NULL;
    if (!total)
        return;
    if (!total->name)
        *total = (struct signpost_total){name, subsystem, category, .longest = signpost.place};
    total->moments += !signpost.is_interval;
    total->unfinished += signpost.is_unfinished;
    if (!signpost.is_interval || signpost.is_unfinished)
        return;
    int64_t length = place_length(signpost.place);
    if (kdebug_remember(activity->source, sizeof length, "signposts") && !ARRAY_PUSH(&total->durations, length))
        kdebug_fail_memory(activity->source);
    add_length(&total->time, length);
    if (length > place_length(total->longest))
        total->longest = signpost.place;
}

static const char *text_of(struct activity *activity, const struct new_call *call)
{
    return call->describe ? kept(activity, call->describe(call->call)) : NULL;
}

static void count_call(struct activity *activity, struct total_list *totals, const struct new_call *call, int32_t error)
{
    const uintptr_t key[3] = {(uintptr_t)call->name, (uintptr_t)call->process, (uint32_t)error};
    struct call_total *total = total_of(activity, totals, key, sizeof *total);
    if (!total)
        return;
    bool is_longest = place_length(call->place) > place_length(total->longest);
    if (total->count == 0)
        *total = (struct call_total){call->name, call->process, .error = error, .is_of_mach = call->is_of_mach};
    if (total->count == 0 || (is_longest && error == 0)) {
        total->longest = call->place;
        total->example = text_of(activity, call);
    }
    total->count++;
    total->failures += call->error != 0;
    add_length(&total->time, place_length(call->place));
}

void activity_add_call(struct activity *activity, struct new_call call)
{
    call.name = kept(activity, call.name);
    if (!call.name)
        return;
    count_call(activity, &activity->calls, &call, 0);
    if (call.error != 0)
        count_call(activity, &activity->failures, &call, call.error);
    if (call.place.thread && place_length(call.place) >= LEAST_STRETCH)
        activity_add_stretch(activity, (struct stretch){call.place, STRETCH_IN_CALL, call.name,
                                                        text_of(activity, &call), .waker = NULL});
}

void activity_add_transfer(struct activity *activity, struct new_transfer transfer)
{
    const char *file = kept(activity, transfer.file);
    const uintptr_t key[3] = {(uintptr_t)transfer.process, (uintptr_t)file};
    struct disk_total *total = total_of(activity, &activity->disk, key, sizeof *total);
    if (!total)
        return;
    if (total->reads + total->writes == 0 || place_length(transfer.place) > place_length(total->longest))
        total->longest = transfer.place;
    total->process = transfer.process;
    total->file = file;
    *(transfer.is_read ? &total->reads : &total->writes) += 1;
    *(transfer.is_read ? &total->read_bytes : &total->written_bytes) += MIN(transfer.bytes, UINT32_MAX);
    add_length(&total->time, place_length(transfer.place));
}

void activity_add_stretch(struct activity *activity, struct stretch stretch)
{
    if (place_length(stretch.place) < LEAST_STRETCH || !kdebug_remember(activity->source, 2 * sizeof stretch, "waits"))
        return;
    if (!ARRAY_PUSH(&activity->stretches, stretch))
        kdebug_fail_memory(activity->source);
}

static struct thread_total *total_of_thread(struct activity *activity, const struct kdebug_thread *thread)
{
    const uintptr_t key[3] = {(uintptr_t)thread};
    struct thread_total *total = thread ? total_of(activity, &activity->cpu, key, sizeof *total) : NULL;
    if (total)
        total->thread = thread;
    return total;
}

static void end_busy_stretch(struct activity *activity, struct thread_total *total)
{
    if (total->busy.thread)
        activity_add_stretch(activity, (struct stretch){total->busy, .kind = STRETCH_BUSY});
    total->busy.thread = NULL;
}

void activity_add_run(struct activity *activity, struct activity_place run)
{
    struct thread_total *total = total_of_thread(activity, run.thread);
    if (!total)
        return;
    add_length(&total->cpu_time, place_length(run));
    if (!total->has_run)
        total->active = run;
    total->active.end = MAX(total->active.end, run.end);
    total->has_run = true;
    /* Of a longer gap it is not known that the thread only waited for a core. */
    if (run.start - total->busy.end >= LEAST_STRETCH || run.start < total->busy.start)
        end_busy_stretch(activity, total);
    if (total->busy.thread)
        total->busy.end = MAX(total->busy.end, run.end);
    else
        total->busy = run;
}

void activity_add_wait(struct activity *activity, struct activity_place wait)
{
    struct thread_total *total = total_of_thread(activity, wait.thread);
    if (!total || place_length(wait) < LEAST_PAUSE)
        return;
    end_busy_stretch(activity, total);
    size_t count = activity->stretches.count;
    activity_add_stretch(activity, (struct stretch){wait, .kind = STRETCH_BLOCKED});
    total->last_wait = activity->stretches.count > count ? count + 1 : 0;
}

void activity_add_wake(struct activity *activity, const struct kdebug_thread *waker, struct activity_place runnable,
                       bool is_answered)
{
    const uintptr_t key[3] = {(uintptr_t)waker, (uintptr_t)runnable.thread};
    struct thread_total *woken = waker ? total_of_thread(activity, runnable.thread) : NULL;
    struct wake_total *total = woken ? total_of(activity, &activity->wakes, key, sizeof *total) : NULL;
    if (!total)
        return;
    if (total->count++ == 0)
        *total = (struct wake_total){waker, runnable.thread, 1, .longest = runnable};
    total->answered += is_answered;
    add_length(&total->delay, place_length(runnable));
    if (place_length(runnable) > place_length(total->longest))
        total->longest = runnable;
    struct stretch *wait = woken->last_wait ? &activity->stretches.items[woken->last_wait - 1] : NULL;
    if (wait && runnable.start - wait->place.end < LEAST_PAUSE)
        wait->waker = waker;
    woken->last_wait = 0;
}

static int rising(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static int by_pid(const struct kdebug_process *a, const struct kdebug_process *b)
{
    return COMPARE(kdebug_pid(a), kdebug_pid(b));
}

static int longer_signpost_first(const void *left, const void *right)
{
    const struct signpost_total *a = *(void *const *)left, *b = *(void *const *)right;
    int order = a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(b->moments, a->moments);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->subsystem, b->subsystem);
    return order ? order : strcmp(a->category, b->category);
}

static int by_call(const struct call_total *a, const struct call_total *b)
{
    int order = strcmp(a->name, b->name);
    order = order ? order : by_pid(a->process, b->process);
    return order ? order : COMPARE(a->error, b->error);
}

static int longer_call_first(const void *left, const void *right)
{
    const struct call_total *a = *(void *const *)left, *b = *(void *const *)right;
    return a->time != b->time ? COMPARE(b->time, a->time) : by_call(a, b);
}

static int commoner_call_first(const void *left, const void *right)
{
    const struct call_total *a = *(void *const *)left, *b = *(void *const *)right;
    return a->count != b->count ? COMPARE(b->count, a->count) : by_call(a, b);
}

static int commoner_wake_first(const void *left, const void *right)
{
    const struct wake_total *a = *(void *const *)left, *b = *(void *const *)right;
    int order = COMPARE(b->count, a->count);
    order = order ? order : COMPARE(a->waker->tid, b->waker->tid);
    return order ? order : COMPARE(a->woken->tid, b->woken->tid);
}

static int more_bytes_first(const void *left, const void *right)
{
    const struct disk_total *a = *(void *const *)left, *b = *(void *const *)right;
    int order = COMPARE(b->read_bytes + b->written_bytes, a->read_bytes + a->written_bytes);
    order = order ? order : by_pid(a->process, b->process);
    return order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

static int busier_thread_first(const void *left, const void *right)
{
    const struct thread_total *a = *(void *const *)left, *b = *(void *const *)right;
    return a->cpu_time != b->cpu_time ? COMPARE(b->cpu_time, a->cpu_time) : COMPARE(a->thread->tid, b->thread->tid);
}

static int earlier_phase_first(const void *left, const void *right)
{
    const struct activity_phase *a = left, *b = right;
    int order = COMPARE(a->place.start, b->place.start);
    order = order ? order : by_pid(a->process, b->process);
    return order ? order : strcmp(a->name, b->name);
}

void activity_sort_totals(struct activity *activity)
{
    for (size_t i = 0; i < activity->cpu.list.count; i++)
        end_busy_stretch(activity, activity->cpu.list.items[i]);
    for (size_t i = 0; i < activity->signposts.list.count; i++)
        ARRAY_SORT(&((struct signpost_total *)activity->signposts.list.items[i])->durations, rising);
    ARRAY_SORT(&activity->phases, earlier_phase_first);
    ARRAY_SORT(&activity->signposts.list, longer_signpost_first);
    ARRAY_SORT(&activity->calls.list, longer_call_first);
    ARRAY_SORT(&activity->failures.list, commoner_call_first);
    ARRAY_SORT(&activity->wakes.list, commoner_wake_first);
    ARRAY_SORT(&activity->disk.list, more_bytes_first);
    ARRAY_SORT(&activity->cpu.list, busier_thread_first);
}

bool is_waiting_call(const char *name)
{
    static const char *const starts[] = {
        "mach_msg",        "kevent",    "select",      "pselect",       "poll",   "psynch_cvwait",      "semaphore_",
        "workq_",          "__semwait", "semwait",     "wait4",         "waitid", "sigsuspend",         "__sigwait",
        "mach_wait_until", "accept",    "clock_sleep", "thread_switch", "swtch",  "bsdthread_terminate"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(name, starts[i]))
            return true;
    return false;
}
