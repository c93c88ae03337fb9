/* The viewer's first screen for an event trace. */
#include "npu/analysis/events/verdict.h"
#include "npu/report/events/addresses.h"
#include "npu/report/events/findings.h"
#include "npu/report/events/sections.h"

#include <inttypes.h>
#include <math.h>

enum { CHART_ROWS = 6, TOP_FINDINGS = 3 };

static void add_head(struct page *page, const struct event_summary *summary)
{
    if (summary->cores.count == 0) {
        page_add(page, PAGE_TITLE, "%s", why_no_verdict(summary));
    } else if (summary->cores.count == 1) {
        const struct core_summary *core = summary->cores.items;
        page_add(page, PAGE_TITLE, "%s", page_cores_verdict(page, summary))->link = link_to_window(summary, core);
        page_add(page, PAGE_TEXT, "%s", page_verdict_reason(page, core));
    } else {
        page_add(page, PAGE_TITLE, "%s", page_cores_verdict(page, summary))->tab = "Cores";
    }
    page_capture_size(page, summary->capture);
}

static void add_findings(struct page *page, const struct event_summary *summary, const struct event_finding *findings,
                         size_t count)
{
    page_add(page, PAGE_HEADING, "Findings")->section = "findings";
    if (count == 0)
        page_add(page, PAGE_TEXT, NO_EVENT_FINDINGS);
    for (size_t i = 0; i < MIN(count, TOP_FINDINGS); i++) {
        page_finding_title(page, &findings[i], i + 1);
        if (summary->cores.count > 1)
            page_add(page, PAGE_TEXT, "%s.", page_finding_core(page, &findings[i]))->indent = 1;
        else if (i == 0)
            page_add(page, PAGE_TEXT, "%s", findings[i].detail)->indent = 1;
        if (count == 1)
            page_add(page, PAGE_TEXT, "Try: %s", findings[i].advice)->indent = 1;
    }
    if (count == 0)
        return;
    page_add(page, PAGE_TEXT, "A fix saves at most that share of the core's time.");
    page_add(page, PAGE_TEXT, "All findings, with evidence and advice")->section = "findings";
}

struct time_part {
    const char *name, *style;
    enum slot_role role;
    int64_t cycles;
};

static const char *name_of_waiting(const struct core_summary *core)
{
    bool is_all_for_locks = budget_waiting(&core->window) == core->window.stalls[STALL_LOCK];
    return is_all_for_locks ? "waiting for buffers" : "waiting";
}

static const char *name_of_rest(const struct cycle_budget *window)
{
    if (window->stalls[STALL_LOCK] < 0)
        return "other work, or waits that no slot watches";
    return window->vector < 0 ? "working" : "other work";
}

/* The role of the slot that shows most of the waiting. */
static enum slot_role role_of_waiting(const struct cycle_budget *window)
{
    const int64_t *stalls = window->stalls;
    if (stalls[STALL_LOCK] >= MAX(stalls[STALL_STREAM], stalls[STALL_CASCADE]))
        return ROLE_LOCK_STALL;
    return stalls[STALL_STREAM] >= stalls[STALL_CASCADE] ? ROLE_STREAM_STALL : ROLE_CASCADE_STALL;
}

static void add_time_parts(struct page *page, const struct event_summary *summary, const struct core_summary *core)
{
    const struct cycle_budget *window = &core->window;
    /* A cycle with both a vector instruction and a stall counts as the stall. */
    int64_t vector = window->cycles - budget_stalled(window) - window->other;
    const struct time_part parts[] = {
        {"vector instructions", STYLE_OF_VECTORS, ROLE_VECTOR, vector},
        {name_of_rest(window), STYLE_OF_CALLS, ROLE_KERNEL_BEGIN, window->other},
        {name_of_waiting(core), STYLE_OF_WAITS, role_of_waiting(window), budget_waiting(window)},
        {"memory stalls", STYLE_OF_CONFLICTS, ROLE_MEMORY_STALL, window->stalls[STALL_MEMORY]},
    };
    page_add(page, PAGE_HEADING, "Where the time of core %s goes", page_tile(page, core->place))->section = "stalls";
    page_table(page, "lrr", "Activity\tShare\tCycles")->chart = PAGE_SHARES;
    for (const struct time_part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (part->cycles <= 0)
            continue;
        struct page_block *row =
            page_add(page, PAGE_ROW, "%s\t%s\t%s", part->name, page_part(page, part->cycles, window->cycles),
                     page_number(page, part->cycles));
        row->bar = (double)part->cycles;
        row->style = part->style;
        row->link = link_to_window(summary, core);
        if (part->role != ROLE_KERNEL_BEGIN)
            row->link.lane = lane_of_role(core->unit, part->role);
    }
    if (core->list.calls.count > 0)
        page_add(page, PAGE_TEXT, CORE_TIME_MEANING);
}

/* Above 0 for each core whose share is known. */
static double idleness_of(const void *cores, size_t index)
{
    const struct cycle_budget *window = &((const struct core_summary *)cores)[index].window;
    double working = share_of_cycles(budget_working(window), window->cycles);
    return isnan(working) ? 0 : 2 - working;
}

static void add_cores(struct page *page, const struct event_summary *summary)
{
    size_t count;
    const uint32_t *order = page_rank(page, summary->cores.count, idleness_of, summary->cores.items, &count);
    if (count == 0)
        return;
    page_add(page, PAGE_HEADING, count > CHART_ROWS ? "The cores that work least" : "How much each core works")->tab =
        "Cores";
    page_table(page, "lrl", "Core\tWorking\tBound by")->chart = PAGE_BARS;
    for (size_t i = 0; i < MIN(count, CHART_ROWS); i++) {
        const struct core_summary *core = &summary->cores.items[order[i]];
        double working = share_of_cycles(budget_working(&core->window), core->window.cycles);
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s", page_tile(page, core->place),
                                          page_percent(page, working), core_verdict_name(core->verdict));
        row->bar = working;
        row->high = 1;
        row->style = STYLE_OF_CALLS;
        row->link = link_to_window(summary, core);
    }
}

static double cycles_of_group(const void *groups, size_t index)
{
    return (double)((const struct spread *)groups)[index].total;
}

static void add_calls(struct page *page, const struct event_summary *summary, const struct core_summary *core)
{
    const struct call_list *list = &core->list;
    size_t count;
    const uint32_t *order = page_rank(page, list->groups.count, cycles_of_group, list->groups.items, &count);
    if (count == 0)
        return;
    page_add(page, PAGE_HEADING, "Kernel calls")->section = "calls";
    page_table(page, "lrrr", "What\tOf its time\tCount\tMedian cycles")->chart = PAGE_BARS;
    for (size_t i = 0; i < MIN(count, CHART_ROWS); i++) {
        const struct spread *group = &list->groups.items[order[i]];
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s", page_group(page, core, order[i]),
                                          page_part(page, group->total, core->window.cycles),
                                          page_number(page, (int64_t)group->count), page_number(page, group->median));
        row->bar = (double)group->total;
        row->high = (double)core->window.cycles;
        row->style = call_style_names[call_style_of(list, order[i])];
        row->link = link_to_group(summary, core, order[i]);
    }
}

/* The index counts all slots of all units. */
static double share_of_slot(const void *units, size_t index)
{
    const struct unit_summary *unit = &((const struct unit_summary *)units)[index / EVENT_SLOTS];
    if (unit->unit->mode != MODE_EVENT_TIME || unit->cycles == 0)
        return 0;
    return share_of_cycles(unit->slots[index % EVENT_SLOTS].cycles, unit->cycles);
}

static double share_of_port(const void *units, size_t index)
{
    const struct unit_summary *unit = &((const struct unit_summary *)units)[index / EVENT_SLOTS];
    return unit->unit->slots[index % EVENT_SLOTS].role == ROLE_PORT_RUNNING ? share_of_slot(units, index) : 0;
}

/* Returns whether the trace has any. */
static bool add_busiest_slots(struct page *page, const struct event_summary *summary, bool of_ports)
{
    const struct event_capture *capture = summary->capture;
    size_t count;
    const uint32_t *order = page_rank(page, capture->units.count * EVENT_SLOTS,
                                      of_ports ? share_of_port : share_of_slot, summary->units, &count);
    if (count == 0)
        return false;
    page_add(page, PAGE_HEADING, of_ports ? "The busiest ports" : "The slots that hold longest")->section =
        of_ports ? "ports" : "events";
    page_table(page, "lrl", of_ports ? "Port\tOf the trace\tUnit" : "Event\tOf the trace\tUnit")->chart = PAGE_BARS;
    for (size_t i = 0; i < MIN(count, CHART_ROWS); i++) {
        const struct event_unit *unit = summary->units[order[i] / EVENT_SLOTS].unit;
        unsigned slot = order[i] % EVENT_SLOTS;
        const char *name = of_ports && unit->slots[slot].port ? unit->slots[slot].port : unit->slots[slot].event;
        double share = share_of_slot(summary->units, order[i]);
        struct page_block *row =
            page_add(page, PAGE_ROW, "%s\t%s\t%s", name, page_percent(page, share), event_place_name(unit->place).text);
        row->bar = share;
        row->high = 1;
        row->style = of_ports ? STYLE_OF_TRANSFERS : NULL;
        row->link = link_to_unit(capture, unit, slot, 0, event_capture_cycles(capture));
    }
    return true;
}

static double cycles_of_address(const void *rows, size_t index)
{
    return (double)((const struct address_row *)rows)[index].cycles;
}

static void add_addresses(struct page *page, const struct event_summary *summary)
{
    address_rows rows = {0};
    page->failed |= !count_addresses(summary->capture, true, &rows);
    size_t count;
    const uint32_t *order = page_rank(page, rows.count, cycles_of_address, rows.items, &count);
    if (count > 0) {
        page_add(page, PAGE_HEADING, "Where cores were while a slot held")->section = "addresses";
        page_table(page, "lrl", "Address\tCycles\tCore")->chart = PAGE_BARS;
    }
    for (size_t i = 0; i < MIN(count, CHART_ROWS); i++) {
        const struct address_row *address = &rows.items[order[i]];
        struct page_block *row =
            page_add(page, PAGE_ROW, "0x%04" PRIx32 "%s%s\t%s\t%s", address->address, address->function ? " " : "",
                     address->function ? address->function->name : "", page_number(page, address->cycles),
                     page_tile(page, address->unit->place));
        row->bar = (double)address->cycles;
        row->section = "addresses";
    }
    free(rows.items);
}

/* Of several cores, the one that loses most to the first finding; without one, the first that has a time. */
static const struct core_summary *main_core(const struct event_summary *summary, const struct event_finding *findings,
                                            size_t count)
{
    if (count > 0)
        return findings[0].core;
    for (size_t i = 0; i < summary->cores.count; i++)
        if (summary->cores.items[i].window.cycles > 0)
            return &summary->cores.items[i];
    return NULL;
}

void page_event_overview(struct page *page, const struct event_summary *summary)
{
    struct event_finding findings[MAX_EVENT_FINDINGS];
    size_t count = find_event_findings(page, summary, findings);
    const struct core_summary *core = main_core(summary, findings, count);
    add_head(page, summary);
    if (core) {
        add_findings(page, summary, findings, count);
        add_time_parts(page, summary, core);
    }
    if (summary->cores.count > 1)
        add_cores(page, summary);
    else if (core)
        add_calls(page, summary, core);
    bool has_ports = add_busiest_slots(page, summary, true);
    if (core)
        return;
    if (!has_ports)
        add_busiest_slots(page, summary, false);
    add_addresses(page, summary);
}
