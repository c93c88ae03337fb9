/* The stretches in which a main thread was busy or blocked: from scheduling where the trace has it, and otherwise from
 * its long calls and its samples. */
#include "apple/analysis/activity/gather.h"
#include "base/text.h"

/* Samples this close, or within so many of their own periods, are taken to have nothing between them. */
enum { SAMPLE_REACH = 10000000, REACH_IN_PERIODS = 3 };
enum { IDLE_FRAMES = 8 };

struct main_thread {
    const struct kdebug_thread *thread;
    bool is_guessed, is_scheduled;
    struct stretch sampled; /* the one that its samples are in */
};

struct search {
    struct activity *activity;
    struct id_map by_pid;
    struct arena arena;
};

/* Without a sure sign, it is the oldest thread that the trace knows. */
static void consider(struct search *search, const struct kdebug_thread *thread, bool is_sure)
{
    if (kdebug_pid(thread->process) <= 0)
        return;
    struct main_thread *main =
        id_map_obtain(&search->by_pid, (uint32_t)thread->process->pid, &search->arena, sizeof *main);
    if (!main) {
        kdebug_fail_memory(search->activity->source);
        return;
    }
    bool is_better = !main->thread || (is_sure && main->is_guessed);
    if (is_better || (is_sure != main->is_guessed && thread->tid < main->thread->tid))
        *main = (struct main_thread){thread, .is_guessed = !is_sure};
}

/* NULL unless it is its process's. */
static struct main_thread *as_main(const struct search *search, const struct kdebug_thread *thread)
{
    struct main_thread *main = thread ? id_map_get(&search->by_pid, (uint32_t)kdebug_pid(thread->process)) : NULL;
    return main && main->thread == thread ? main : NULL;
}

static void find_main_threads(struct search *search)
{
    const struct activity *activity = search->activity;
    const struct id_map *all = &activity->threads->threads;
    for (size_t i = 0; i < all->capacity; i++) {
        const struct kdebug_thread *thread = all->entries[i].value;
        if (thread)
            consider(search, thread,
                     thread->is_main || (thread->name && text_equal(thread->name, "com.apple.main-thread")));
    }
    for (size_t i = 0; i < activity->profile.threads.count; i++) {
        const struct profile_thread *sampled = activity->profile.threads.items[i];
        if (sampled->thread && sampled->began_at_start)
            consider(search, sampled->thread, true);
    }
    for (size_t i = 0; i < activity->cpu.list.count; i++) {
        const struct thread_total *total = activity->cpu.list.items[i];
        struct main_thread *main = as_main(search, total->thread);
        if (main)
            main->is_scheduled = total->has_run;
    }
}

/* A run loop that has nothing to do waits in this function. */
static bool is_idle(const struct apple_stack *stack)
{
    for (size_t i = 0; i < MIN(stack->depth, IDLE_FRAMES); i++)
        if (text_equal(stack->frames[i]->function->name, "__CFRunLoopServiceMachPort"))
            return true;
    return false;
}

static void end_sampled_stretch(struct activity *activity, struct main_thread *main)
{
    if (main->sampled.place.thread)
        activity_add_stretch(activity, main->sampled);
    main->sampled.place.thread = NULL;
}

static void take_sample(struct activity *activity, struct main_thread *main, const struct profile_sample *sample)
{
    const struct apple_stack *stack = activity->namer->stacks.items[sample->stack];
    int64_t period = activity->profile.unit == PROFILE_NANOSECONDS ? (int64_t)MIN(sample->weight, INT32_MAX) : 0;
    const struct stretch own = {{main->thread, sample->time, sample->time + period},
                                sample->is_waiting ? STRETCH_BLOCKED : STRETCH_BUSY,
                                .stack = sample->is_waiting ? stack : NULL};
    struct stretch *open = &main->sampled;
    bool is_near = sample->time - open->place.end <= MAX(SAMPLE_REACH, REACH_IN_PERIODS * period);
    if (!is_near || open->kind != own.kind || open->stack != own.stack || is_idle(stack))
        end_sampled_stretch(activity, main);
    if (open->place.thread)
        open->place.end = own.place.end;
    else if (!is_idle(stack))
        *open = own;
}

static void add_sampled_stretches(struct search *search)
{
    struct activity *activity = search->activity;
    const struct apple_profile *profile = &activity->profile;
    for (size_t i = 0; !profile->is_exact && i < profile->samples.count; i++) {
        const struct profile_sample *sample = &profile->samples.items[i];
        struct main_thread *main = as_main(search, profile->threads.items[sample->thread]->thread);
        if (main && !main->is_scheduled)
            take_sample(activity, main, sample);
    }
    for (size_t i = 0; i < search->by_pid.capacity; i++)
        if (search->by_pid.entries[i].value)
            end_sampled_stretch(activity, search->by_pid.entries[i].value);
}

/* A call comes before the waits in it. */
static int by_thread_and_start(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    int order = COMPARE(a->place.thread->tid, b->place.thread->tid);
    order = order ? order : COMPARE(a->place.start, b->place.start);
    return order ? order : COMPARE(b->kind, a->kind);
}

static int longest_first(const void *left, const void *right)
{
    int order = COMPARE(place_length(((const struct stretch *)right)->place),
                        place_length(((const struct stretch *)left)->place));
    return order ? order : by_thread_and_start(left, right);
}

/* Without scheduling, a long call is itself the wait, and samples within it only add its stack. */
static void keep_main_stretches(struct search *search)
{
    struct activity *activity = search->activity;
    struct stretch *stretches = activity->stretches.items, call = {0}, *kept_call = NULL;
    size_t kept = 0;
    ARRAY_SORT(&activity->stretches, by_thread_and_start);
    for (size_t i = 0; i < activity->stretches.count; i++) {
        struct stretch stretch = stretches[i];
        const struct main_thread *main = as_main(search, stretch.place.thread);
        if (!main)
            continue;
        stretch.is_guessed = main->is_guessed;
        bool is_in_call = stretch.place.thread == call.place.thread && stretch.place.start < call.place.end;
        if (stretch.kind == STRETCH_IN_CALL) {
            call = stretch;
            stretch.kind = STRETCH_BLOCKED;
            kept_call = main->is_scheduled ? NULL : &stretches[kept];
            if (main->is_scheduled)
                continue;
        } else if (stretch.kind == STRETCH_BLOCKED && is_in_call && kept_call) {
            kept_call->stack = stretch.stack;
            continue;
        } else if (stretch.kind == STRETCH_BLOCKED && is_in_call) {
            stretch.call = call.call;
            stretch.call_text = call.call_text;
        }
        stretches[kept++] = stretch;
    }
    activity->stretches.count = kept;
    ARRAY_SORT(&activity->stretches, longest_first);
}

void activity_find_main_stretches(struct activity *activity)
{
    struct search search = {.activity = activity};
    find_main_threads(&search);
    add_sampled_stretches(&search);
    keep_main_stretches(&search);
    id_map_free(&search.by_pid);
    arena_free(&search.arena);
}
