#include "npu/analysis/events/calls.h"

#include "npu/events/frames.h"

#include <math.h>
#include <stdio.h>

/* A new group starts where the next length is more than a quarter and a few cycles longer. Lengths below 2^48 then
 * make fewer than 256 groups. */
enum { GROUP_STEP_DIVISOR = 4, GROUP_STEP_CYCLES = 8 };
enum { MAX_DEPTH = 64 };

struct finder {
    struct call_list *list;
    const struct event_stretch *stretch;
    size_t first_call; /* of the stretch */
    int64_t open[MAX_DEPTH];
    size_t depth;
};

enum call_marks call_marks_of(const struct event_unit *unit)
{
    if (unit_slots_of(unit, ROLE_KERNEL_BEGIN) && unit_slots_of(unit, ROLE_KERNEL_END))
        return MARKS_KERNEL;
    if (unit_slots_of(unit, ROLE_FUNCTION_CALL) && unit_slots_of(unit, ROLE_FUNCTION_RETURN))
        return MARKS_FUNCTIONS;
    return MARKS_NONE;
}

/* A function's call takes the place of the calls that it made. */
static bool end_call(struct finder *finder, int64_t cycle)
{
    event_calls *calls = &finder->list->calls;
    struct event_call call = {.begin = finder->open[--finder->depth], .end = cycle, .run = finder->stretch->run};
    while (calls->count > finder->first_call && ARRAY_LAST(calls)->begin >= call.begin)
        calls->count--;
    call.follows_previous = calls->count > finder->first_call;
    return ARRAY_PUSH(calls, call);
}

static bool take_ends(struct finder *finder, const struct event_step *step)
{
    int64_t paired = MIN(step->count, (int64_t)finder->depth);
    finder->list->unpaired_marks += (uint64_t)(step->count - paired);
    for (int64_t i = 0; i < paired; i++)
        if (!end_call(finder, step->first + i * step->period + finder->stretch->shift))
            return false;
    return true;
}

/* Kernels do not nest, so of several event0() without an event1() only the last begins a call. */
static void take_begins(struct finder *finder, const struct event_step *step)
{
    int64_t room = finder->list->marks == MARKS_KERNEL ? 1 : MAX_DEPTH;
    int64_t taken = MIN(step->count, room);
    if ((int64_t)finder->depth + taken > room) {
        finder->list->unpaired_marks += finder->depth;
        finder->depth = 0;
    }
    finder->list->unpaired_marks += (uint64_t)(step->count - taken);
    for (int64_t i = step->count - taken; i < step->count; i++)
        finder->open[finder->depth++] = step->first + i * step->period + finder->stretch->shift;
}

static bool find_in_stretch(const struct event_unit *unit, const struct event_stretch *stretch, struct call_list *list)
{
    bool has_kernel_marks = list->marks == MARKS_KERNEL;
    uint8_t begins = unit_slots_of(unit, has_kernel_marks ? ROLE_KERNEL_BEGIN : ROLE_FUNCTION_CALL);
    uint8_t ends = unit_slots_of(unit, has_kernel_marks ? ROLE_KERNEL_END : ROLE_FUNCTION_RETURN);
    struct finder finder = {.list = list, .stretch = stretch, .first_call = list->calls.count};
    struct frame_cursor cursor = cursor_of_stretch(unit, stretch);
    for (struct event_step step; next_step(&cursor, &step);) {
        if (LIKELY(!(step.mask & (begins | ends))))
            continue;
        const struct event_step marked = step;
        if (marked.mask & ends && !take_ends(&finder, &marked))
            return false;
        if (marked.mask & begins)
            take_begins(&finder, &marked);
    }
    list->unpaired_marks += finder.depth;
    return true;
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static struct spread spread_of_sorted(const int64_t *lengths, size_t count)
{
    if (count == 0)
        return (struct spread){0};
    struct spread spread = {.count = count, .least = lengths[0], .most = lengths[count - 1]};
    spread.median = (lengths[(count - 1) / 2] + lengths[count / 2]) / 2;
    for (size_t i = 0; i < count; i++)
        spread.total += lengths[i];
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double distance = (double)lengths[i] - spread_mean(spread);
        squares += distance * distance;
    }
    spread.deviation = count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
    return spread;
}

/* `scratch` has room for a number for each call. */
static bool group_calls(struct call_list *list, int64_t *scratch)
{
    struct event_call *calls = list->calls.items;
    size_t count = list->calls.count;
    for (size_t i = 0; i < count; i++)
        scratch[i] = calls[i].end - calls[i].begin;
    array_sort(scratch, count, sizeof *scratch, by_value);
    list->lengths = spread_of_sorted(scratch, count);
    for (size_t first = 0, end = 1; end <= count; end++) {
        int64_t last = scratch[end - 1];
        if (end < count && scratch[end] <= last + last / GROUP_STEP_DIVISOR + GROUP_STEP_CYCLES)
            continue;
        if (!ARRAY_PUSH(&list->groups, spread_of_sorted(scratch + first, end - first)))
            return false;
        first = end;
    }
    for (struct event_call *call = calls; call < calls + count; call++) {
        size_t group;
        PARTITION_POINT(group, list->groups.count, i, list->groups.items[i].most < call->end - call->begin);
        call->group = (uint8_t)group;
    }
    return true;
}

static struct spread spread_between(const event_calls *calls, bool includes_call, int64_t *scratch)
{
    size_t count = 0;
    for (size_t i = 1; i < calls->count; i++) {
        const struct event_call *previous = &calls->items[i - 1], *call = previous + 1;
        if (call->follows_previous)
            scratch[count++] = call->begin - (includes_call ? previous->begin : previous->end);
    }
    array_sort(scratch, count, sizeof *scratch, by_value);
    return spread_of_sorted(scratch, count);
}

bool find_calls(const struct event_unit *unit, struct call_list *list)
{
    *list = (struct call_list){.marks = call_marks_of(unit)};
    for (size_t i = 0; list->marks != MARKS_NONE && i < unit->stretches.count; i++)
        if (!find_in_stretch(unit, &unit->stretches.items[i], list))
            return false;
    if (list->calls.count == 0)
        return true;
    int64_t *scratch = malloc(list->calls.count * sizeof *scratch);
    bool ok = scratch && group_calls(list, scratch);
    if (ok) {
        list->gaps = spread_between(&list->calls, false, scratch);
        list->periods = spread_between(&list->calls, true, scratch);
    }
    free(scratch);
    return ok;
}

void call_list_free(struct call_list *list)
{
    free(list->calls.items);
    free(list->groups.items);
}

struct group_name group_name(const struct call_list *list, size_t group)
{
    struct group_name name = {"call"};
    if (list->groups.count > 1)
        snprintf(name.text, sizeof name.text, "call of group %zu", group + 1);
    return name;
}

size_t main_group(const struct call_list *list)
{
    size_t best = 0;
    for (size_t i = 1; i < list->groups.count; i++)
        if (list->groups.items[i].total > list->groups.items[best].total)
            best = i;
    return best;
}
