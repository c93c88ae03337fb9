/* How many cycles each slot of an event trace holds; or with --by, where a core in event-PC mode was. */
#include "npu/events/spans.h"
#include "npu/opening/trace.h"
#include "npu/report/events/addresses.h"
#include "npu/report/events/reports.h"

#include <inttypes.h>
#include <strings.h>

enum { DEFAULT_SLOT_ROWS = 64, DEFAULT_ADDRESS_ROWS = 20 };

/* A count is -1 if it is not known. */
struct slot_row {
    const struct event_unit *unit;
    unsigned slot;
    int64_t cycles, spans, in_calls, unit_cycles;
};

typedef ARRAY(struct slot_row) slot_rows;

static bool list_slots(const struct event_summary *summary, slot_rows *rows)
{
    for (size_t i = 0; i < summary->capture->units.count; i++) {
        const struct unit_summary *unit = &summary->units[i];
        uint64_t spans[EVENT_SLOTS] = {0};
        unit_count_spans(unit->unit, spans);
        for (unsigned slot = 0; unit->unit->mode != MODE_EXECUTION && slot < EVENT_SLOTS; slot++) {
            struct slot_row row = {.unit = unit->unit,
                                   .slot = slot,
                                   .cycles = unit->slots[slot].cycles,
                                   .spans = unit->unit->mode == MODE_EVENT_TIME ? (int64_t)spans[slot] : -1,
                                   .in_calls = unit->has_calls ? unit->slots[slot].in_calls : -1,
                                   .unit_cycles = unit->cycles};
            if (unit_slot_is_shown(unit, slot) && !ARRAY_PUSH(rows, row))
                return false;
        }
    }
    return true;
}

static void page_slots(struct page *page, const slot_rows *rows, size_t top)
{
    size_t count = MIN(rows->count, top);
    page_add(page, PAGE_HEADING, "Cycles in which each slot holds");
    page_table(page, "lrrrrl", "Unit\tCycles\tShare\tSpans\tIn calls\tEvent");
    for (size_t i = 0; i < count; i++) {
        const struct slot_row *row = &rows->items[i];
        page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s\t%s", event_place_name(row->unit->place).text,
                 page_number(page, row->cycles), page_part(page, row->cycles, row->unit_cycles),
                 row->spans < 0 ? "-" : page_number(page, row->spans),
                 row->in_calls < 0 ? "-" : page_number(page, row->in_calls),
                 page_slot(page, &row->unit->slots[row->slot]));
    }
    page_rest(page, count, rows->count);
}

static void write_slots(struct json_writer *json, const slot_rows *rows)
{
    jw_array(json, "rows");
    for (size_t i = 0; i < rows->count; i++) {
        const struct slot_row *row = &rows->items[i];
        jw_object(json, NULL);
        write_place(json, row->unit->place);
        write_slot_names(json, row->unit, row->slot);
        jw_i64(json, "cycles", row->cycles);
        jw_double(json, "share", share_of_cycles(row->cycles, row->unit_cycles));
        jw_known(json, "spans", row->spans);
        jw_known(json, "cycles_in_calls", row->in_calls);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_known_cell(struct out *out, int64_t number)
{
    out_char(out, ',');
    if (number >= 0)
        out_i64(out, number);
}

static void write_slots_csv(struct out *out, const slot_rows *rows)
{
    out_text(out, "tile_type,column,row,slot,event,port,cycles,share,spans,cycles_in_calls\n");
    for (size_t i = 0; i < rows->count; i++) {
        const struct slot_row *row = &rows->items[i];
        const struct event_slot *slot = &row->unit->slots[row->slot];
        struct event_place place = row->unit->place;
        out_format(out, "%s,%u,%u,%u,%s,%s,%" PRId64 ",", event_module_key(place.module), place.column, place.row,
                   row->slot, slot->event, slot->port ? slot->port : "", row->cycles);
        if (row->unit_cycles > 0)
            out_format(out, "%.6f", share_of_cycles(row->cycles, row->unit_cycles));
        write_known_cell(out, row->spans);
        write_known_cell(out, row->in_calls);
        out_char(out, '\n');
    }
}

struct statistics {
    const struct event_capture *capture;
    const char *by; /* "slot", "function" or "instruction" */
    bool is_by_slot;
    slot_rows slots;
    address_rows addresses;
};

static void write_json(struct out *out, const struct statistics *statistics)
{
    struct json_writer json = {.out = out, .indented_levels = 2};
    jw_object(&json, NULL);
    write_capture_head(&json, statistics->capture);
    jw_string(&json, "by", statistics->by);
    if (statistics->is_by_slot)
        write_slots(&json, &statistics->slots);
    else
        write_addresses(&json, "rows", &statistics->addresses);
    jw_end_object(&json);
    out_char(out, '\n');
}

static bool give(const struct statistics *statistics, const struct report_request *request, struct report_sink *sink,
                 tks_error *error)
{
    if (request->format == REPORT_PAGES) {
        struct page page = {0};
        page_capture_head(&page, statistics->capture);
        if (statistics->is_by_slot)
            page_slots(&page, &statistics->slots, request->top ? request->top : DEFAULT_SLOT_ROWS);
        page_addresses(&page, statistics->capture, &statistics->addresses,
                       request->top ? request->top : DEFAULT_ADDRESS_ROWS);
        return report_give_page(sink, &page, error);
    }
    if (request->format == REPORT_JSON)
        write_json(sink->out, statistics);
    else if (statistics->is_by_slot)
        write_slots_csv(sink->out, &statistics->slots);
    else
        write_addresses_csv(sink->out, &statistics->addresses);
    if (request->format == REPORT_CSV && statistics->capture->is_synthetic)
        report_note(sink, "this trace is synthetic");
    return true;
}

bool event_stats(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    bool by_instruction = request->by && strcasecmp(request->by, "instruction") == 0;
    if (request->by && !by_instruction && strcasecmp(request->by, "function") != 0)
        return fail(error, TKS_ERROR_ARGUMENT, "for an event trace, --by takes function or instruction");
    struct event_summary *summary = event_summary_read(npu_events_of(trace), false, error);
    if (!summary)
        return false;
    struct statistics statistics = {summary->capture, "slot", .is_by_slot = !request->by};
    if (request->by)
        statistics.by = by_instruction ? "instruction" : "function";
    bool ok = count_addresses(summary->capture, !by_instruction, &statistics.addresses);
    if (ok && statistics.is_by_slot)
        ok = list_slots(summary, &statistics.slots);
    if (!ok)
        fail_memory(error);
    else if (request->by && statistics.addresses.count == 0)
        ok = fail(error, TKS_ERROR_INPUT, "%s has no addresses: only a core in event-PC mode records them",
                  summary->capture->name);
    else
        ok = give(&statistics, request, sink, error);
    free(statistics.slots.items);
    free(statistics.addresses.items);
    event_summary_free(summary);
    return ok;
}
