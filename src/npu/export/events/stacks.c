/* Cycles by core, group of calls and what the core did; by function for event-PC mode; and by slot for other units. */
#include "family/stack_sink.h"
#include "npu/analysis/events/addresses.h"
#include "npu/export/events/export.h"
#include "npu/export/events/job.h"

static void add_leaf(struct stack_sink *sink, const char *name, const char *suffix, int64_t cycles)
{
    stacks_push(sink, "%s%s", name, suffix);
    stacks_add(sink, cycles);
    stacks_pop(sink);
}

static void add_budget(struct stack_sink *sink, const char *name, const struct cycle_budget *budget)
{
    stacks_push(sink, "%s", name);
    for (enum stall_cause cause = 0; cause < STALL_CAUSES; cause++)
        add_leaf(sink, stall_cause_name(cause), " stall", budget->stalls[cause]);
    add_leaf(sink, "vector instructions", "", budget->cycles - budget_stalled(budget) - budget->other);
    add_leaf(sink, "other cycles", "", budget->other);
    stacks_pop(sink);
}

static void add_core(struct stack_sink *sink, const struct core_summary *core)
{
    for (size_t i = 0; i < core->list.groups.count; i++)
        add_budget(sink, group_name(&core->list, i).text, &core->groups[i]);
    if (core->list.calls.count > 0)
        add_budget(sink, "between calls", &core->between);
    else
        add_budget(sink, "whole trace", &core->whole);
}

static void add_units(struct stack_sink *sink, const struct event_summary *summary)
{
    for (size_t i = 0; i < summary->capture->units.count; i++) {
        const struct unit_summary *unit = &summary->units[i];
        bool is_core = unit->core && unit->core->unit == unit->unit;
        stacks_begin(sink, summary->capture->is_synthetic);
        stacks_push(sink, "%s", event_place_name(is_core ? unit->core->place : unit->unit->place).text);
        if (is_core)
            add_core(sink, unit->core);
        for (size_t slot = 0; !is_core && unit->unit->mode == MODE_EVENT_TIME && slot < EVENT_SLOTS; slot++)
            add_leaf(sink, unit->unit->slots[slot].event, "", unit->slots[slot].cycles);
    }
}

static void add_addresses(struct stack_sink *sink, const struct event_capture *capture)
{
    address_rows rows = {0};
    export_has_memory(sink->job, count_addresses(capture, true, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const struct address_row *row = &rows.items[i];
        stacks_begin(sink, capture->is_synthetic);
        stacks_push(sink, "%s by address", event_place_name(row->unit->place).text);
        if (row->function)
            stacks_push(sink, "%s", row->function->name);
        else
            stacks_push(sink, "0x%04x", (unsigned)row->address);
        for (size_t slot = 0; slot < EVENT_SLOTS; slot++)
            add_leaf(sink, row->unit->slots[slot].event, "", row->slot_cycles[slot]);
    }
    free(rows.items);
}

void event_walk_stacks(struct stack_sink *sink)
{
    struct event_job events;
    if (export_has_range(sink->job))
        fail(&sink->job->failure, TKS_ERROR_ARGUMENT,
             "the stacks of an event trace are of all of it, and take no range");
    if (event_job_begin(&events, sink->job)) {
        add_units(sink, events.summary);
        add_addresses(sink, events.summary->capture);
        event_job_end(&events);
    }
    stacks_end(sink, "no slot ever holds");
}
