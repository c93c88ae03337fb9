#include "npu/events/spans.h"

#include "npu/events/frames.h"

struct span_walk {
    span_fn *visit;
    void *user;
    int64_t from, to;
    unsigned open; /* the slots that held in the cycle before `end` */
    int64_t end;
    int64_t begins[EVENT_SLOTS];
};

static bool end_spans(struct span_walk *walk, unsigned ended)
{
    walk->open &= ~ended;
    for (; ended; ended &= ended - 1) {
        unsigned slot = (unsigned)__builtin_ctz(ended);
        if (!walk->visit(walk->user, slot, walk->begins[slot], walk->end))
            return false;
    }
    return true;
}

static bool hold(struct span_walk *walk, unsigned mask, int64_t begin, int64_t end)
{
    unsigned carried_on = begin == walk->end ? mask : 0;
    if (!end_spans(walk, walk->open & ~carried_on))
        return false;
    for (unsigned begun = mask & ~walk->open; begun; begun &= begun - 1)
        walk->begins[__builtin_ctz(begun)] = begin;
    walk->open = mask;
    walk->end = end;
    return true;
}

static bool hold_step(struct span_walk *walk, unsigned mask, const struct event_step *step)
{
    if (step->period == 1)
        return hold(walk, mask, step->first, step_end(step));
    /* Its last cycle may begin a span that goes on into the range. */
    int64_t skipped = MIN(step_count_before(step, walk->from), step->count - 1);
    int64_t end = MIN(step_end(step), walk->to);
    for (int64_t cycle = step->first + skipped * step->period; cycle < end; cycle += step->period)
        if (!hold(walk, mask, cycle, cycle + 1))
            return false;
    return true;
}

bool stretch_walk_spans(const struct event_unit *unit, const struct event_stretch *stretch, uint8_t mask,
                        span_fn *visit, void *user)
{
    return stretch_walk_spans_within(unit, stretch, mask, INT64_MIN, INT64_MAX, visit, user);
}

bool stretch_walk_spans_within(const struct event_unit *unit, const struct event_stretch *stretch, uint8_t mask,
                               int64_t from, int64_t to, span_fn *visit, void *user)
{
    if (unit->mode != MODE_EVENT_TIME)
        return true;
    struct span_walk walk = {.visit = visit, .user = user, .from = from, .to = to};
    struct frame_cursor cursor = cursor_of_stretch(unit, stretch);
    for (struct event_step step; next_step(&cursor, &step);)
        if (step.mask & mask && !hold_step(&walk, step.mask & mask, &step))
            return false;
    return end_spans(&walk, walk.open);
}

void unit_count_spans(const struct event_unit *unit, uint64_t counts[EVENT_SLOTS])
{
    uint64_t begun[UINT8_MAX + 1] = {0}; /* by the slots whose spans begin together */
    for (size_t i = 0; unit->mode == MODE_EVENT_TIME && i < unit->stretches.count; i++) {
        struct frame_cursor cursor = cursor_of_stretch(unit, &unit->stretches.items[i]);
        uint8_t previous = 0;
        for (struct event_step step; next_step(&cursor, &step); previous = step.mask) {
            if (step.period == 1)
                begun[step.mask & ~previous]++;
            else
                begun[step.mask] += (uint64_t)step.count;
        }
    }
    for (unsigned mask = 1; mask <= UINT8_MAX; mask++)
        for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
            counts[slot] += mask >> slot & 1 ? begun[mask] : 0;
}
