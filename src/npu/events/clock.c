#include "npu/events/clock.h"

/* Timers that lie further apart were not reset together, and say nothing about each other. */
static const uint64_t max_timer_difference = UINT32_MAX;

static int by_order(const void *a, const void *b)
{
    return COMPARE(((const struct unit_run *)a)->order, ((const struct unit_run *)b)->order);
}

/* Each Start holds its unit's timer, so the differences say which unit started how much later. */
static int64_t align_run(const struct unit_run *parts, size_t count, uint32_t run, int64_t origin)
{
    uint64_t earliest = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (parts[i].has_timer)
            earliest = MIN(earliest, parts[i].timer);
    int64_t end = origin;
    for (const struct unit_run *part = parts; part < parts + count; part++) {
        bool is_linked = part->has_timer && part->timer - earliest <= max_timer_difference;
        if (part->has_timer && !is_linked)
            part->unit->is_aligned = false;
        int64_t shift = origin - part->begin + (is_linked ? (int64_t)(part->timer - earliest) : 0);
        for (size_t i = part->first_stretch; i < part->end_stretch; i++) {
            part->unit->stretches.items[i].shift = shift;
            part->unit->stretches.items[i].run = run;
        }
        end = MAX(end, part->end + shift);
    }
    return end;
}

bool align_runs(struct event_capture *capture, unit_runs *parts)
{
    ARRAY_SORT(parts, by_order);
    int64_t origin = 0;
    for (size_t first = 0, end = 0; first < parts->count; first = end) {
        while (end < parts->count && parts->items[end].order == parts->items[first].order)
            end++;
        struct event_run run = {.begin = origin};
        run.end = align_run(parts->items + first, end - first, (uint32_t)capture->runs.count, origin);
        if (!ARRAY_PUSH(&capture->runs, run))
            return false;
        origin = MIN(run.end, MAX_UNIT_CYCLES);
    }
    return true;
}
