#include "npu/report/events/sections.h"

#include "npu/analysis/events/verdict.h"
#include "npu/report/events/addresses.h"
#include "npu/report/events/findings.h"

static void add_only_core(struct page *page, const struct event_summary *summary)
{
    const struct core_summary *core = summary->cores.items;
    page_add(page, PAGE_FINDING, "%s", page_cores_verdict(page, summary))->link = link_to_window(summary, core);
    page_add(page, PAGE_TEXT, "%s", page_verdict_reason(page, core));
    if (core->list.calls.count == 0)
        return;
    const char *vectors = "";
    if (core->in_calls.vector >= 0)
        vectors = page_format(page, ", with %.0f%% vector use",
                              100 * share_of_cycles(core->in_calls.vector, core->in_calls.cycles));
    page_add(page, PAGE_TEXT, "It makes %s call%s%s. Its time is the %s from the first call to the end of the last.",
             page_number(page, (int64_t)core->list.calls.count), core->list.calls.count == 1 ? "" : "s", vectors,
             page_cycles(page, summary->capture, core->window.cycles));
}

static void add_cores(struct page *page, const struct event_summary *summary, size_t top)
{
    size_t count = MIN(summary->cores.count, top);
    page_add(page, PAGE_FINDING, "%s", page_cores_verdict(page, summary));
    page_add(page, PAGE_TEXT, CORE_TIME_MEANING);
    page_table(page, "llrrrrr", "Core\tBound by\tCalls\tVector use\tWorking\tWaiting\tMemory stalls");
    for (const struct core_summary *core = summary->cores.items; core < summary->cores.items + count; core++) {
        const struct cycle_budget *window = &core->window;
        bool knows_waits = window->stalls[STALL_LOCK] >= 0;
        page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s\t%s\t%s", page_tile(page, core->place),
                 core_verdict_name(core->verdict),
                 core->list.marks == MARKS_NONE ? "-" : page_number(page, (int64_t)core->list.calls.count),
                 page_part(page, core->in_calls.vector, core->in_calls.cycles),
                 page_part(page, budget_working(window), window->cycles),
                 page_part(page, knows_waits ? budget_waiting(window) : -1, window->cycles),
                 page_part(page, window->stalls[STALL_MEMORY], window->cycles))
            ->link = link_to_window(summary, core);
    }
    page_rest(page, count, summary->cores.count);
}

static void add_finding(struct page *page, const struct event_finding *finding, size_t number, bool names_core)
{
    page_finding_title(page, finding, number);
    const char *where = names_core ? page_format(page, "%s: ", page_finding_core(page, finding)) : "";
    page_add(page, PAGE_TEXT, "%s%s", where, finding->detail)->indent = 1;
    page_add(page, PAGE_TEXT, "Try: %s", finding->advice)->indent = 1;
}

static void add_missing_calls(struct page *page, const struct event_summary *summary)
{
    size_t unwatched = 0, unmarked = 0;
    for (size_t i = 0; i < summary->cores.count; i++) {
        const struct call_list *list = &summary->cores.items[i].list;
        unwatched += list->marks == MARKS_NONE;
        unmarked += list->marks != MARKS_NONE && list->calls.count == 0;
    }
    if (unwatched > 0)
        page_add(page, PAGE_TEXT, "To see a core's calls, trace INSTR_EVENT_0 and INSTR_EVENT_1.");
    if (unmarked > 0)
        page_add(page, PAGE_TEXT,
                 "%s no whole call. A kernel marks one with event0() at its start and event1() at its end.",
                 summary->cores.count == 1 ? "The core has" : page_format(page, "%zu of the cores have", unmarked));
}

static bool add_findings(struct page *page, const struct event_summary *summary, size_t top)
{
    page_capture_head(page, summary->capture);
    if (summary->cores.count == 0) {
        page_add(page, PAGE_TEXT, "%s", why_no_verdict(summary));
        return true;
    }
    if (summary->cores.count == 1)
        add_only_core(page, summary);
    else
        add_cores(page, summary, top);
    add_missing_calls(page, summary);
    struct event_finding findings[MAX_EVENT_FINDINGS];
    size_t count = find_event_findings(page, summary, findings);
    page_add(page, PAGE_HEADING, "Findings, by their share of the core's time");
    if (count == 0)
        page_add(page, PAGE_TEXT, NO_EVENT_FINDINGS);
    for (size_t i = 0; i < MIN(count, top); i++)
        add_finding(page, &findings[i], i + 1, summary->cores.count > 1);
    return true;
}

static struct page_block *add_spread(struct page *page, const struct core_summary *core, const char *what,
                                     struct spread spread, const struct cycle_budget *budget)
{
    return page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", page_tile(page, core->place), what,
                    page_number(page, (int64_t)spread.count), page_number(page, spread.least),
                    page_number(page, spread.median), page_number(page, spread.most),
                    page_part(page, spread.total, core->window.cycles),
                    page_part(page, budget->vector, budget->cycles));
}

/* The core must have a gap between two calls. */
static struct page_link link_to_longest_gap(const struct event_summary *summary, const struct core_summary *core)
{
    const event_calls *calls = &core->list.calls;
    int64_t begin = 0, end = -1;
    for (const struct event_call *call = calls->items; call < calls->items + calls->count; call++) {
        if (call->follows_previous && call->begin - call[-1].end > end - begin) {
            begin = call[-1].end;
            end = call->begin;
        }
    }
    return link_to_unit(summary->capture, core->unit, LANE_OF_CALLS, begin, end);
}

static void add_calls_of_core(struct page *page, const struct event_summary *summary, const struct core_summary *core)
{
    const struct call_list *list = &core->list;
    for (size_t i = 0; i < list->groups.count; i++) {
        const char *what = page_group(page, core, i);
        add_spread(page, core, what, list->groups.items[i], &core->groups[i])->link = link_to_group(summary, core, i);
    }
    if (list->groups.count > 1)
        add_spread(page, core, "all calls", list->lengths, &core->in_calls)->link = link_to_window(summary, core);
    if (list->gaps.count > 0)
        add_spread(page, core, "between calls", list->gaps, &core->between)->link = link_to_longest_gap(summary, core);
}

static void add_call_notes(struct page *page, const struct event_summary *summary, const struct core_summary *first)
{
    bool has_groups = false, has_functions = false;
    uint64_t unpaired = 0;
    for (size_t i = 0; i < summary->cores.count; i++) {
        const struct call_list *list = &summary->cores.items[i].list;
        has_groups |= list->groups.count > 1;
        has_functions |= list->marks == MARKS_FUNCTIONS;
        unpaired += list->unpaired_marks;
    }
    if (has_groups)
        page_add(page, PAGE_TEXT, "Calls of like length form a group, since all kernels mark theirs in the same way.");
    if (has_functions)
        page_add(page, PAGE_TEXT,
                 "Where INSTR_CALL and INSTR_RETURN are traced, the outermost functions are the calls.");
    page_add(page, PAGE_TEXT, "Core %s is traced for %s before its first call, and for %s after its last.",
             page_tile(page, first->place), page_cycles(page, summary->capture, first->before_first_call),
             page_cycles(page, summary->capture, first->after_last_call));
    if (unpaired > 0)
        page_add(page, PAGE_TEXT, "Begins and ends of calls without their other half are left out: %s.",
                 page_number(page, (int64_t)unpaired));
}

static bool add_calls(struct page *page, const struct event_summary *summary, size_t top)
{
    const struct core_summary *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < summary->cores.count; i++) {
        const struct core_summary *core = &summary->cores.items[i];
        if (core->list.calls.count == 0)
            continue;
        if (!first) {
            first = core;
            page_add(page, PAGE_HEADING, "Kernel calls, in cycles");
            page_table(page, "llrrrrrr", "Core\tWhat\tCount\tLeast\tMedian\tMost\tOf its time\tVector use");
        }
        if (count++ < top)
            add_calls_of_core(page, summary, core);
    }
    if (!first)
        return false;
    page_rest(page, MIN(count, top), count);
    add_call_notes(page, summary, first);
    return true;
}

static void add_budget(struct page *page, const struct core_summary *core, const char *where,
                       const struct cycle_budget *budget, struct page_link link)
{
    const char *stalls = "";
    for (size_t cause = 0; cause < STALL_CAUSES; cause++)
        stalls = page_format(page, "%s\t%s", stalls, page_part(page, budget->stalls[cause], budget->cycles));
    page_add(page, PAGE_ROW, "%s\t%s\t%s%s", page_tile(page, core->place), where, page_number(page, budget->cycles),
             stalls)
        ->link = link;
}

static bool add_stalls(struct page *page, const struct event_summary *summary, size_t top)
{
    if (summary->cores.count == 0)
        return false;
    size_t count = MIN(summary->cores.count, top);
    page_add(page, PAGE_HEADING, "Stalls by cause");
    page_table(page, "llrrrrr", "Core\tWhen\tCycles\tLock\tStream\tCascade\tMemory");
    for (const struct core_summary *core = summary->cores.items; core < summary->cores.items + count; core++) {
        if (core->list.calls.count > 0)
            add_budget(page, core, "inside calls", &core->in_calls, link_to_window(summary, core));
        if (core->list.gaps.count > 0)
            add_budget(page, core, "between calls", &core->between, link_to_longest_gap(summary, core));
        add_budget(
            page, core, "whole trace", &core->whole,
            link_to_unit(summary->capture, core->unit, LANE_OF_CALLS, 0, event_capture_cycles(summary->capture)));
    }
    page_rest(page, count, summary->cores.count);
    page_add(page, PAGE_TEXT, "A dash means that no slot watches the cause.");
    return true;
}

static bool is_port(const struct unit_summary *unit, unsigned slot)
{
    return unit->unit->slots[slot].role == ROLE_PORT_RUNNING;
}

/* What the tables of calls, stalls and ports leave out. */
static bool is_other_event(const struct unit_summary *unit, unsigned slot)
{
    enum slot_role role = unit->unit->slots[slot].role;
    bool is_covered = role != ROLE_OTHER && role < ROLE_BANK_CONFLICT && unit->core && unit->core->unit == unit->unit;
    return unit->slots[slot].cycles > 0 && !is_covered && !is_port(unit, slot);
}

static bool add_slots(struct page *page, const struct event_summary *summary, size_t top, const char *heading,
                      bool (*wanted)(const struct unit_summary *unit, unsigned slot))
{
    const struct event_capture *capture = summary->capture;
    size_t count = 0;
    for (const struct unit_summary *unit = summary->units; unit < summary->units + capture->units.count; unit++) {
        for (unsigned slot = 0; unit->unit->mode == MODE_EVENT_TIME && slot < EVENT_SLOTS; slot++) {
            if (!wanted(unit, slot) || count++ >= top)
                continue;
            if (count == 1) {
                page_add(page, PAGE_HEADING, "%s", heading);
                page_table(page, "lrrrl", "Unit\tCycles\tOf the trace\tDuring calls\tEvent");
            }
            const struct slot_use *use = &unit->slots[slot];
            page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s", event_place_name(unit->unit->place).text,
                     page_number(page, use->cycles), page_part(page, use->cycles, unit->cycles),
                     page_part(page, unit->has_calls ? use->in_calls : -1, use->cycles),
                     page_slot(page, &unit->unit->slots[slot]))
                ->link = link_to_unit(capture, unit->unit, slot, 0, event_capture_cycles(capture));
        }
    }
    page_rest(page, MIN(count, top), count);
    return count > 0;
}

static bool add_ports(struct page *page, const struct event_summary *summary, size_t top)
{
    if (!add_slots(page, summary, top, "Ports: the cycles in which each moves data", is_port))
        return false;
    page_add(page, PAGE_TEXT,
             "During calls is the part of those cycles that overlaps with compute: with a call of the tile's own "
             "core, or for other tiles of any traced core.");
    return true;
}

static bool add_other_events(struct page *page, const struct event_summary *summary, size_t top)
{
    return add_slots(page, summary, top, "Other events", is_other_event);
}

static bool add_addresses(struct page *page, const struct event_summary *summary, size_t top)
{
    address_rows rows = {0};
    page->failed |= !count_addresses(summary->capture, true, &rows);
    page_addresses(page, summary->capture, &rows, top);
    free(rows.items);
    return rows.count > 0;
}

const struct event_section event_sections[] = {
    {"findings", add_findings, NULL},
    {"calls", add_calls, "no kernel calls"},
    {"stalls", add_stalls, "no core whose stalls were traced in time"},
    {"ports", add_ports, "no slot that watches a port run"},
    {"events", add_other_events, "no other events"},
    {"addresses", add_addresses, "no core in event-PC mode"},
    {0},
};
