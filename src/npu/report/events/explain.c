#include "npu/analysis/events/verdict.h"
#include "npu/opening/trace.h"
#include "npu/report/events/addresses.h"
#include "npu/report/events/findings.h"
#include "npu/report/events/reports.h"
#include "npu/report/events/sections.h"

/* A whole Ryzen AI array has 32 cores. */
enum { DEFAULT_ROWS = 32 };

static void write_spread(struct json_writer *json, struct spread spread)
{
    bool has_any = spread.count > 0;
    jw_u64(json, "count", spread.count);
    jw_known(json, "min", has_any ? spread.least : -1);
    jw_known(json, "median", has_any ? spread.median : -1);
    jw_known(json, "max", has_any ? spread.most : -1);
}

static void write_budget(struct json_writer *json, const struct cycle_budget *budget)
{
    jw_i64(json, "cycles", budget->cycles);
    jw_known(json, "vector_cycles", budget->vector);
    jw_double(json, "vector_use", share_of_cycles(budget->vector, budget->cycles));
    jw_object(json, "stalls");
    for (enum stall_cause cause = 0; cause < STALL_CAUSES; cause++)
        jw_known(json, stall_cause_name(cause), budget->stalls[cause]);
    jw_end_object(json);
}

static void write_part(struct json_writer *json, const char *key, const struct spread *spread,
                       const struct cycle_budget *budget)
{
    jw_object(json, key);
    if (spread)
        write_spread(json, *spread);
    write_budget(json, budget);
    jw_end_object(json);
}

static void write_core(struct json_writer *json, struct page *texts, const struct core_summary *core)
{
    const struct call_list *list = &core->list;
    bool has_calls = list->calls.count > 0;
    jw_object(json, NULL);
    write_place(json, core->place);
    jw_string(json, "bound_by", core_verdict_name(core->verdict));
    jw_string(json, "reason", page_verdict_reason(texts, core));
    write_part(json, "window", NULL, &core->window);
    write_part(json, "whole_trace", NULL, &core->whole);
    /* Without calls, `in_calls` is of what stands in for them, and `between` is empty. */
    write_part(json, "calls", &list->lengths, has_calls ? &core->in_calls : &core->between);
    write_part(json, "between_calls", &list->gaps, &core->between);
    jw_array(json, "groups");
    for (size_t i = 0; i < list->groups.count; i++)
        write_part(json, NULL, &list->groups.items[i], &core->groups[i]);
    jw_end_array(json);
    jw_known(json, "cycles_before_first_call", has_calls ? core->before_first_call : -1);
    jw_known(json, "cycles_after_last_call", has_calls ? core->after_last_call : -1);
    jw_u64(json, "unpaired_marks", list->unpaired_marks);
    jw_object(json, "lock_waits");
    jw_u64(json, "count", core->waits.count);
    jw_i64(json, "input", core->waits.by_direction[DIRECTION_INPUT]);
    jw_i64(json, "output", core->waits.by_direction[DIRECTION_OUTPUT]);
    jw_i64(json, "unknown", core->waits.by_direction[DIRECTION_UNKNOWN]);
    jw_end_object(json);
    jw_end_object(json);
}

static void write_slots(struct json_writer *json, const struct event_summary *summary, bool of_ports)
{
    jw_array(json, of_ports ? "ports" : "events");
    for (size_t i = 0; i < summary->capture->units.count; i++) {
        const struct unit_summary *unit = &summary->units[i];
        for (unsigned slot = 0; unit->unit->mode == MODE_EVENT_TIME && slot < EVENT_SLOTS; slot++) {
            if (!unit_slot_is_shown(unit, slot) || (unit->unit->slots[slot].role == ROLE_PORT_RUNNING) != of_ports)
                continue;
            const struct slot_use *use = &unit->slots[slot];
            jw_object(json, NULL);
            write_place(json, unit->unit->place);
            write_slot_names(json, unit->unit, slot);
            jw_i64(json, "cycles", use->cycles);
            jw_double(json, "share", share_of_cycles(use->cycles, unit->cycles));
            jw_known(json, "cycles_in_calls", unit->has_calls ? use->in_calls : -1);
            jw_double(json, "overlap", share_of_cycles(unit->has_calls ? use->in_calls : -1, use->cycles));
            jw_end_object(json);
        }
    }
    jw_end_array(json);
}

static void write_findings(struct json_writer *json, struct page *texts, const struct event_summary *summary)
{
    struct event_finding findings[MAX_EVENT_FINDINGS];
    size_t count = find_event_findings(texts, summary, findings);
    jw_array(json, "findings");
    for (const struct event_finding *finding = findings; finding < findings + count; finding++) {
        jw_object(json, NULL);
        jw_string(json, "finding", finding->code);
        jw_string(json, "severity", finding->severity);
        jw_double(json, "share", finding->share);
        write_place(json, finding->core->place);
        jw_u64(json, "core_count", finding->core_count);
        jw_string(json, "title", finding->title);
        jw_string(json, "detail", finding->detail);
        jw_string(json, "advice", finding->advice);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static bool write_json(struct out *out, const struct event_summary *summary)
{
    struct json_writer json = {.out = out, .indented_levels = 3};
    struct page texts = {0};
    address_rows addresses = {0};
    bool ok = count_addresses(summary->capture, true, &addresses);
    jw_object(&json, NULL);
    write_capture_head(&json, summary->capture);
    write_findings(&json, &texts, summary);
    jw_array(&json, "cores");
    for (size_t i = 0; i < summary->cores.count; i++)
        write_core(&json, &texts, &summary->cores.items[i]);
    jw_end_array(&json);
    write_slots(&json, summary, true);
    write_slots(&json, summary, false);
    write_addresses(&json, "addresses", &addresses);
    jw_end_object(&json);
    out_char(out, '\n');
    ok &= page_finish(&texts);
    page_free(&texts);
    free(addresses.items);
    return ok;
}

bool event_explain(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    struct event_summary *summary = event_summary_read(npu_events_of(trace), false, error);
    if (!summary)
        return false;
    bool ok;
    if (request->format == REPORT_JSON) {
        ok = write_json(sink->out, summary) || fail_memory(error);
    } else {
        struct page page = {0};
        for (const struct event_section *section = event_sections; section->key; section++)
            section->add(&page, summary, request->top ? request->top : DEFAULT_ROWS);
        ok = report_give_page(sink, &page, error);
    }
    event_summary_free(summary);
    return ok;
}
