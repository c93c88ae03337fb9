#include "npu/report/events/wording.h"

#include "npu/analysis/events/verdict.h"

#include <math.h>

const char *page_completeness(struct page *page, const struct event_capture *capture)
{
    const char *text = NULL;
    for (size_t i = 0; i < capture->problems.count; i++) {
        const struct event_problem *problem = &capture->problems.items[i];
        if (problem->loses_events && !(text && strstr(text, problem->title)))
            text = page_format(page, "%s%s", text ? page_format(page, "%s; ", text) : "incomplete: ", problem->title);
    }
    return text ? text : "complete";
}

static bool records_time(const struct event_capture *capture)
{
    for (size_t i = 0; i < capture->units.count; i++)
        if (capture->units.items[i].mode == MODE_EVENT_TIME)
            return true;
    return false;
}

void page_capture_head(struct page *page, const struct event_capture *capture)
{
    page_add(page, PAGE_TITLE, "NPU event trace %s", capture->name);
    if (capture->is_synthetic)
        page_add(page, PAGE_TEXT, "Synthetic data: this trace is made up, not measured.");
    page_capture_size(page, capture);
}

void page_capture_size(struct page *page, const struct event_capture *capture)
{
    const char *generation = event_generation_name(capture->generation);
    const char *runs = capture->runs.count > 1 ? page_format(page, " in %s runs, which are counted back to back",
                                                             page_number(page, (int64_t)capture->runs.count))
                                               : "";
    const char *length = "no times";
    if (records_time(capture))
        length = page_format(page, "%s%s", page_cycles(page, capture, event_capture_cycles(capture)), runs);
    page_add(page, PAGE_TEXT, "%zu trace unit%s%s%s, %s. The capture is %s.", capture->units.count,
             capture->units.count == 1 ? "" : "s", generation ? " on " : "", generation ? generation : "", length,
             page_completeness(page, capture));
}

const char *page_cycles(struct page *page, const struct event_capture *capture, int64_t cycles)
{
    const char *number = page_number(page, cycles);
    if (capture->clock_mhz == 0)
        return page_format(page, "%s cycles", number);
    double microseconds = (double)cycles / capture->clock_mhz;
    if (microseconds >= 10000)
        return page_format(page, "%s cycles (%.2f ms)", number, microseconds / 1000);
    return page_format(page, "%s cycles (%.*f us)", number, microseconds < 10 ? 3 : 1, microseconds);
}

const char *page_part(struct page *page, int64_t part, int64_t whole)
{
    return page_percent(page, share_of_cycles(part, whole));
}

const char *page_tile(struct page *page, struct event_place place)
{
    return page_format(page, "(%u, %u)", place.column, place.row);
}

const char *page_slot(struct page *page, const struct event_slot *slot)
{
    return slot->port ? page_format(page, "%s (%s)", slot->event, slot->port) : slot->event;
}

static const char *verdict_counts(struct page *page, const struct event_summary *summary)
{
    const char *text = "";
    for (enum core_verdict verdict = VERDICT_UNKNOWN; verdict <= VERDICT_MEMORY_CONFLICTS; verdict++) {
        size_t count = 0;
        for (size_t i = 0; i < summary->cores.count; i++)
            count += summary->cores.items[i].verdict == verdict;
        const char *bound = verdict == VERDICT_UNKNOWN ? "without a verdict"
                                                       : page_format(page, "bound by %s", core_verdict_name(verdict));
        if (count > 0)
            text = page_format(page, "%s%s%zu %s", text, text[0] ? ", " : "", count, bound);
    }
    return text;
}

const char *page_cores_verdict(struct page *page, const struct event_summary *summary)
{
    if (summary->cores.count > 1)
        return page_format(page, "%zu cores: %s", summary->cores.count, verdict_counts(page, summary));
    const struct core_summary *core = summary->cores.items;
    if (core->verdict == VERDICT_UNKNOWN)
        return page_format(page, "What bounds core %s is not known", page_tile(page, core->place));
    return page_format(page, "Core %s is bound by %s", page_tile(page, core->place), core_verdict_name(core->verdict));
}

/* With XDP, the unit of a memory module records its core's events. */
static bool may_time_a_core(const struct event_capture *capture)
{
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct event_unit *unit = &capture->units.items[i];
        bool is_of_compute_tile = unit->place.module == MODULE_CORE || unit->place.module == MODULE_MEMORY;
        if (is_of_compute_tile && unit->mode == MODE_EVENT_TIME)
            return true;
    }
    return false;
}

const char *why_no_verdict(const struct event_summary *summary)
{
    if (!may_time_a_core(summary->capture))
        return "No core was traced in event-time mode, so there is no verdict.";
    if (!summary->capture->design)
        return "Without the design, nothing says which slot is a call or a stall, so there is no verdict. Give "
               "--design FILE.";
    return "No core's calls, vector instructions or stalls were traced in time, so there is no verdict.";
}

const char *const call_style_names[CALL_STYLES] = {STYLE_OF_CALLS, "call of group 1", "call of group 2",
                                                   "call of group 3", "call of a later group"};

size_t call_style_of(const struct call_list *list, size_t group)
{
    return list->groups.count == 1 ? 0 : MIN(group + 1, CALL_STYLES - 1);
}

const char *page_group(struct page *page, const struct core_summary *core, size_t group)
{
    return core->list.groups.count == 1 ? "calls" : page_format(page, "group %zu", group + 1);
}

static const char *compute_reason(struct page *page, const struct core_summary *core)
{
    const struct cycle_budget *window = &core->window;
    const char *working = page_part(page, window->cycles - budget_stalled(window), window->cycles);
    if (core_has_pause(core))
        return page_format(page, "It works for %s of its time, and all but one of its waits are short.", working);
    if (window->stalls[STALL_LOCK] < 0)
        return page_format(page, "Its calls follow each other closely, and take %s of its time.",
                           page_part(page, core->in_calls.cycles, window->cycles));
    return page_format(page, "It works for %s of its time, and waits for %s.", working,
                       page_part(page, budget_waiting(window), window->cycles));
}

static const char *waiting_reason(struct page *page, const struct core_summary *core)
{
    if (core->window.cycles == 0)
        return "It waits for a lock from the start of the trace to its end, and never gets to work.";
    const char *way = port_direction_name(core->waits_for), *evidence;
    if (core->evidence == EVIDENCE_PORT_ENDS_WAITS)
        evidence = page_format(page, "most of those waits end with a transfer on an %s port", way);
    else if (core->evidence == EVIDENCE_PORT_IS_BUSY)
        evidence = page_format(page, "an %s port runs during most of that", way);
    else if (core->evidence == EVIDENCE_CHANNEL_WAITS)
        evidence = core->waits_for == DIRECTION_INPUT ? "an input channel gets no data meanwhile"
                                                      : "nothing takes the data of an output channel meanwhile";
    else
        evidence = "the traced ports do not tell for which";
    return page_format(page, "It waits for %s of its time, and %s.",
                       page_part(page, budget_waiting(&core->window), core->window.cycles), evidence);
}

const char *page_verdict_reason(struct page *page, const struct core_summary *core)
{
    if (core->verdict == VERDICT_COMPUTE && core->window.stalls[STALL_MEMORY] < 0)
        return page_format(page, "%s No slot watches MEMORY_STALL, so memory conflicts count as work.",
                           compute_reason(page, core));
    if (core->verdict == VERDICT_COMPUTE)
        return compute_reason(page, core);
    if (core->verdict == VERDICT_MEMORY_CONFLICTS)
        return page_format(page, "Memory stalls take %s of its time.",
                           page_part(page, core->window.stalls[STALL_MEMORY], core->window.cycles));
    if (core->verdict != VERDICT_UNKNOWN)
        return waiting_reason(page, core);
    if (core->window.cycles == 0)
        return "It recorded no events.";
    return "No slot watches LOCK_STALL, so waiting cannot be told from work.";
}

struct page_link link_to_unit(const struct event_capture *capture, const struct event_unit *unit, unsigned lane,
                              int64_t begin, int64_t end)
{
    return (struct page_link){unit, (uint32_t)(unit - capture->units.items), lane, begin, end};
}

struct page_link link_to_window(const struct event_summary *summary, const struct core_summary *core)
{
    const event_calls *calls = core_calls(core);
    if (calls->count == 0)
        return link_to_unit(summary->capture, core->unit, LANE_OF_CALLS, 0, event_capture_cycles(summary->capture));
    return link_to_unit(summary->capture, core->unit, LANE_OF_CALLS, calls->items[0].begin, ARRAY_LAST(calls)->end);
}

struct page_link link_to_group(const struct event_summary *summary, const struct core_summary *core, size_t group)
{
    const struct event_call *call = core->list.calls.items;
    while (call->end - call->begin != core->list.groups.items[group].most)
        call++;
    return link_to_unit(summary->capture, core->unit, LANE_OF_CALLS, call->begin, call->end);
}

unsigned lane_of_role(const struct event_unit *unit, enum slot_role role)
{
    uint8_t slots = unit_slots_of(unit, role);
    return slots ? (unsigned)__builtin_ctz(slots) : LANE_OF_CALLS;
}

void write_capture_head(struct json_writer *json, const struct event_capture *capture)
{
    jw_string(json, "kind", "event_trace");
    jw_string(json, "path", capture->name);
    jw_bool(json, "synthetic", capture->is_synthetic);
    jw_string(json, "design", capture->design);
    jw_string(json, "generation", event_generation_name(capture->generation));
    jw_double(json, "clock_mhz", capture->clock_mhz > 0 ? capture->clock_mhz : NAN);
    jw_i64(json, "cycles", event_capture_cycles(capture));
    jw_u64(json, "run_count", capture->runs.count);
    jw_bool(json, "complete", event_capture_is_complete(capture));
    jw_array(json, "problems");
    for (size_t i = 0; i < capture->problems.count; i++) {
        const struct event_problem *problem = &capture->problems.items[i];
        jw_object(json, NULL);
        jw_string(json, "code", problem->code);
        jw_string(json, "text", problem->text);
        jw_string(json, "remedy", problem->remedy);
        jw_end_object(json);
    }
    jw_end_array(json);
}

void write_place(struct json_writer *json, struct event_place place)
{
    jw_string(json, "tile_type", event_module_key(place.module));
    jw_u64(json, "column", place.column);
    jw_u64(json, "row", place.row);
}

void write_slot_names(struct json_writer *json, const struct event_unit *unit, unsigned slot)
{
    jw_u64(json, "slot", slot);
    jw_string(json, "event", unit->slots[slot].event);
    jw_string(json, "port", unit->slots[slot].port);
    jw_string(json, "direction", port_direction_name(unit->slots[slot].direction));
}
