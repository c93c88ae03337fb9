/* The details of a call and of a span. */
#include "npu/view/events/view.h"
#include "text/layout.h"

static void describe_call(struct model_details *details, const struct event_capture *capture,
                          const struct core_summary *core, size_t index)
{
    const struct call_list *list = &core->list;
    const struct event_call *call = &list->calls.items[index];
    const struct spread *group = &list->groups.items[call->group];
    const struct cycle_budget *budget = &core->groups[call->group];
    model_detail(details, "call", "%s of %s on %s", grouped_count(index + 1).text,
                 grouped_count(list->calls.count).text, event_place_name(core->place).text);
    if (capture->runs.count > 1)
        model_detail(details, "run", "%u", (unsigned)call->run + 1);
    if (call->follows_previous)
        model_detail(details, "gap before", "%s cycles", grouped(call->begin - call[-1].end).text);
    model_detail(details, "its group", "%s call%s of %s to %s cycles; the median is %s",
                 grouped_count(group->count).text, group->count == 1 ? "" : "s", grouped(group->least).text,
                 grouped(group->most).text, grouped(group->median).text);
    if (budget->vector >= 0 && budget->cycles > 0)
        model_detail(details, "vector use", "%.1f%% over its group",
                     100 * share_of_cycles(budget->vector, budget->cycles));
}

static void describe_span(struct model_details *details, const struct unit_summary *summary, unsigned slot)
{
    const struct event_unit *unit = summary->unit;
    int64_t cycles = summary->slots[slot].cycles;
    model_detail(details, "slot", "%u of %s", slot, event_place_name(unit->place).text);
    if (unit->slots[slot].port)
        model_detail(details, "port", "%s", unit->slots[slot].port);
    model_detail(details, "in all", "%s cycles, %.1f%% of the unit's trace", grouped(cycles).text,
                 100 * share_of_cycles(cycles, summary->cycles));
}

void event_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                    struct model_details *details)
{
    (void)level;
    const struct event_view *view = context;
    const struct event_capture *capture = view->summary->capture;
    if (capture->clock_mhz > 0)
        model_detail(details, "time", "%.3f µs at %.10g MHz", (double)item->duration / capture->clock_mhz,
                     capture->clock_mhz);
    if (track->spec.tag == 0)
        return;
    uint64_t number = track->spec.tag - lane_tag(0, 0);
    const struct unit_summary *unit = &view->summary->units[number / UNIT_LANES];
    unsigned lane = (unsigned)(number % UNIT_LANES);
    if (lane == LANE_OF_CALLS)
        describe_call(details, capture, unit->core, (size_t)item->detail);
    else
        describe_span(details, unit, lane);
    if (unit->unit->lacks_start)
        model_detail(details, "clock", "may be its own, since a Start of this unit is missing");
}
