#include "npu/analysis/events/tally.h"

#include "npu/events/frames.h"

/* `next` is the first call that ends after the cycle. */
static inline struct zone zone_before_end_of(const event_calls *calls, size_t next, int64_t cycle)
{
    if (next == calls->count)
        return (struct zone){ZONE_OUTSIDE, INT64_MAX, next};
    const struct event_call *call = &calls->items[next];
    if (call->begin <= cycle)
        return (struct zone){FIRST_GROUP_ZONE + call->group, call->end, next};
    return (struct zone){call->follows_previous ? ZONE_BETWEEN : ZONE_OUTSIDE, call->begin, next};
}

struct zone zone_at(const event_calls *calls, int64_t cycle)
{
    size_t next;
    PARTITION_POINT(next, calls->count, i, calls->items[i].end <= cycle);
    return zone_before_end_of(calls, next, cycle);
}

/* For a cycle in `earlier` or after it. That is mostly in one of the next zones, which saves the search. */
static inline struct zone later_zone_at(const event_calls *calls, struct zone earlier, int64_t cycle)
{
    for (size_t next = earlier.call; next <= earlier.call + 1; next++)
        if (next == calls->count || calls->items[next].end > cycle)
            return zone_before_end_of(calls, next, cycle);
    return zone_at(calls, cycle);
}

/* For a step that reaches past the end of `zone`. Returns the zone in which it ends. */
static NEVER_INLINE struct zone split_step(struct event_step step, struct zone zone, const event_calls *calls,
                                           struct tally *zones)
{
    for (int64_t counted = 0;;) {
        zone = later_zone_at(calls, zone, step.first + counted * step.period);
        int64_t before_end = MAX(step_count_before(&step, zone.end), counted + 1);
        zones[zone.number].by_mask[step.mask] += before_end - counted;
        counted = before_end;
        if (counted == step.count)
            return zone;
    }
}

static void tally_stretch(const struct event_unit *unit, const struct event_stretch *stretch, const event_calls *calls,
                          struct tally *zones)
{
    struct frame_cursor cursor = cursor_of_stretch(unit, stretch);
    cursor.cycle += stretch->shift;
    int64_t end = stretch->end + stretch->shift;
    const struct zone first = zone_at(calls, cursor.cycle);
    struct zone zone = first;
    for (int64_t cycle = cursor.cycle; cycle < end;) {
        zone = later_zone_at(calls, zone, cycle);
        int64_t next = MAX(MIN(zone.end, end), cycle + 1);
        zones[zone.number].cycles += next - cycle;
        cycle = next;
    }
    zone = first;
    for (struct event_step step; next_step(&cursor, &step);) {
        if (LIKELY(cursor.cycle <= zone.end))
            zones[zone.number].by_mask[step.mask] += step.count;
        else
            zone = split_step(step, zone, calls, zones);
    }
}

void tally_unit(const struct event_unit *unit, const event_calls *calls, struct tally *zones)
{
    for (size_t i = 0; i < unit->stretches.count; i++)
        tally_stretch(unit, &unit->stretches.items[i], calls, zones);
}

void tally_add(struct tally *sum, const struct tally *tally)
{
    sum->cycles += tally->cycles;
    for (size_t mask = 0; mask < COUNT_OF(sum->by_mask); mask++)
        sum->by_mask[mask] += tally->by_mask[mask];
}

int64_t tally_cycles(const struct tally *tally, unsigned any, unsigned none)
{
    int64_t cycles = 0;
    for (unsigned mask = 1; mask < COUNT_OF(tally->by_mask); mask++)
        if (mask & any && !(mask & none))
            cycles += tally->by_mask[mask];
    return cycles;
}
