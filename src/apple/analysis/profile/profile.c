#include "apple/analysis/profile/profile.h"

#include "base/text.h"

/* Sums of weights then fit any integer. */
static const uint64_t MAX_WEIGHT = UINT64_C(1) << 62;

const char *profile_unit_name(enum profile_unit unit)
{
    static const char *const names[] = {"samples", "ns", "cycles"};
    return names[unit];
}

const struct kdebug_process *profile_process_of(const struct profile_thread *thread)
{
    return thread->thread && thread->thread->process ? thread->thread->process : thread->process;
}

static struct profile_thread *thread_of(struct apple_profile *profile, const struct new_sample *sample)
{
    uintptr_t owner = sample->thread ? (uintptr_t)sample->thread : (uintptr_t)sample->process;
    struct profile_thread *thread = id_map_get(&profile->threads_by_owner, owner);
    if (thread)
        return thread;
    thread = id_map_obtain(&profile->threads_by_owner, owner, &profile->arena, sizeof *thread);
    if (!thread || !ARRAY_PUSH(&profile->threads, thread))
        return NULL;
    *thread = (struct profile_thread){sample->thread, sample->process, .place = (uint32_t)profile->threads.count - 1};
    return thread;
}

bool profile_add(struct apple_profile *profile, struct new_sample sample)
{
    struct kdebug_source *source = profile->namer->source;
    const struct apple_stack *stack = sample.stack ? sample.stack : namer_take_stack(profile->namer);
    if (!stack || !kdebug_remember(source, sizeof(struct profile_sample), "samples"))
        return false;
    struct profile_thread *thread = thread_of(profile, &sample);
    if (!thread)
        return kdebug_fail_memory(source);
    uint64_t weight = MIN(sample.weight, MAX_WEIGHT - profile->weight);
    const struct profile_sample kept = {sample.time, weight, stack->number, thread->place & INT32_MAX,
                                        sample.is_waiting};
    if (!ARRAY_PUSH(&profile->samples, kept))
        return kdebug_fail_memory(source);
    thread->began_at_start |= stack->begins_at_start;
    thread->weight += weight;
    profile->weight += weight;
    profile->waiting_weight += sample.is_waiting ? weight : 0;
    profile->running_variance += sample.is_waiting ? 0 : (double)weight * (double)weight;
    return true;
}

static int by_time(const void *left, const void *right)
{
    const struct profile_sample *a = left, *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->stack, b->stack);
}

void profile_finish(struct apple_profile *profile)
{
    for (size_t i = 1; i < profile->samples.count; i++) {
        if (profile->samples.items[i].time < profile->samples.items[i - 1].time) {
            ARRAY_SORT(&profile->samples, by_time);
            return;
        }
    }
}

void profile_free(struct apple_profile *profile)
{
    free(profile->samples.items);
    free((void *)profile->threads.items);
    id_map_free(&profile->threads_by_owner);
    arena_free(&profile->arena);
}

static bool is_in_scope(const struct profile_scope *scope, const struct profile_sample *sample,
                        const struct profile_thread *thread)
{
    if (scope->states != SCOPE_ALL && sample->is_waiting != (scope->states == SCOPE_WAITING))
        return false;
    if ((scope->threads && !scope->threads[thread->place]) || (scope->thread && scope->thread != thread->thread))
        return false;
    return !scope->process || scope->process == profile_process_of(thread);
}

/* Where each stack is among the weighed ones, plus 1. */
struct places {
    uint32_t *first;    /* by the stack's number: that for the first process to have it, which is mostly the only one */
    struct id_map more; /* by pid and number */
    struct arena arena;
};

/* NULL when memory runs out. */
static struct weighed_stack *weighed_stack_of(const struct apple_profile *profile, struct places *places,
                                              struct weighed_stacks *weighed, uint32_t stack,
                                              const struct kdebug_process *process)
{
    uint32_t *place = &places->first[stack];
    if (*place > 0 && weighed->stacks.items[*place - 1].process != process) {
        uint64_t key = (uint64_t)(uint32_t)kdebug_pid(process) << 32 | stack;
        place = id_map_obtain(&places->more, key, &places->arena, sizeof *place);
    }
    if (!place)
        return NULL;
    if (*place == 0) {
        const struct weighed_stack added = {profile->namer->stacks.items[stack], process, .weight = 0};
        if (weighed->stacks.count == UINT32_MAX || !ARRAY_PUSH(&weighed->stacks, added))
            return NULL;
        *place = (uint32_t)weighed->stacks.count;
    }
    return &weighed->stacks.items[*place - 1];
}

bool profile_weigh(const struct apple_profile *profile, struct profile_scope scope, struct weighed_stacks *weighed)
{
    *weighed = (struct weighed_stacks){0};
    const struct profile_sample *samples = profile->samples.items;
    size_t first;
    PARTITION_POINT(first, profile->samples.count, i, samples[i].time < scope.from);
    if (first == profile->samples.count || samples[first].time >= scope.to)
        return true;
    struct places places = {.first = calloc(profile->namer->stacks.count, sizeof *places.first)};
    bool ok = places.first != NULL;
    for (size_t i = first; ok && i < profile->samples.count && samples[i].time < scope.to; i++) {
        const struct profile_thread *thread = profile->threads.items[samples[i].thread];
        if (!is_in_scope(&scope, &samples[i], thread))
            continue;
        const struct kdebug_process *process = profile_process_of(thread);
        struct weighed_stack *stack = weighed_stack_of(profile, &places, weighed, samples[i].stack, process);
        ok = stack != NULL;
        if (!ok)
            break;
        stack->weight += samples[i].weight;
        stack->count++;
        weighed->weight += samples[i].weight;
        weighed->count++;
        weighed->has_several_processes |= process != weighed->stacks.items->process;
    }
    free(places.first);
    id_map_free(&places.more);
    arena_free(&places.arena);
    return ok;
}

void weighed_stacks_free(struct weighed_stacks *weighed)
{
    free(weighed->stacks.items);
    *weighed = (struct weighed_stacks){0};
}
