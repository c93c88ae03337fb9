/* What an event trace holds, and whether it can be trusted. */
#include "npu/opening/trace.h"
#include "npu/report/events/reports.h"
#include "npu/report/events/wording.h"

enum { DEFAULT_ROWS = 100 };

static const char *slots_text(struct page *page, const struct event_unit *unit)
{
    if (!unit->is_configured)
        return "not known";
    const char *text = NULL;
    for (const struct event_slot *slot = unit->slots; slot < unit->slots + EVENT_SLOTS; slot++)
        if (slot->role != ROLE_UNUSED)
            text = text ? page_format(page, "%s, %s", text, page_slot(page, slot)) : page_slot(page, slot);
    return text ? text : "nothing";
}

static bool watch_the_same(struct page *page, const struct event_unit *a, const struct event_unit *b)
{
    return a->place.module == b->place.module && strcmp(slots_text(page, a), slots_text(page, b)) == 0;
}

static void add_slots(struct page *page, const struct event_capture *capture, size_t count)
{
    page_add(page, PAGE_HEADING, "What the slots watch");
    page_add(page, PAGE_TEXT, "From %s.%s", capture->design,
             capture->column_shift ? page_format(page, " Its column 0 is column %d here.", capture->column_shift) : "");
    const struct event_unit *units = capture->units.items;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && watch_the_same(page, &units[first], &units[end]))
            end++;
        page_add(page, PAGE_TEXT, "%s%s: %s", event_place_name(units[first].place).text,
                 end - first > 1 ? page_format(page, " and %zu more", end - first - 1) : "",
                 slots_text(page, &units[first]))
            ->indent = 1;
    }
}

static void add_units(struct page *page, const struct event_capture *capture, size_t count)
{
    page_add(page, PAGE_HEADING, "Trace units");
    page_table(page, "llrrllr", "Unit\tMode\tPackets\tCycles\tStart\tStop\tOverruns");
    for (const struct event_unit *unit = capture->units.items; unit < capture->units.items + count; unit++) {
        const char *frames = "-\t-\t-";
        if (unit->mode != MODE_EXECUTION)
            frames = page_format(page, "%s\t%s\t%s", unit->lacks_start ? "missing" : "yes",
                                 unit->has_stopped ? "yes" : "missing", page_number(page, (int64_t)unit->overruns));
        page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s", event_place_name(unit->place).text, event_mode_name(unit->mode),
                 page_number(page, (int64_t)unit->packets),
                 unit->mode == MODE_EVENT_TIME ? page_number(page, unit->last_cycle) : "-", frames);
    }
    page_rest(page, count, capture->units.count);
}

static void lay_out(struct page *page, const struct event_capture *capture, size_t top)
{
    page_capture_head(page, capture);
    page_add(page, PAGE_TEXT, "The buffer has %s bytes, of which the last %s are unused.",
             page_number(page, (int64_t)capture->bytes), page_number(page, (int64_t)capture->unused_bytes));
    if (capture->clock_mhz > 0)
        page_add(page, PAGE_TEXT, "Times are for a clock of %.10g MHz.", capture->clock_mhz);
    else
        page_add(page, PAGE_TEXT, "The trace does not record the clock; --clock-mhz N gives times beside the cycles.");
    size_t count = MIN(capture->units.count, top);
    add_units(page, capture, count);
    if (capture->design)
        add_slots(page, capture, count);
    if (capture->problems.count > 0)
        page_add(page, PAGE_HEADING, "What is missing");
    for (size_t i = 0; i < capture->problems.count; i++)
        page_add(page, PAGE_TEXT, "%s %s", capture->problems.items[i].text, capture->problems.items[i].remedy);
}

static void write_unit(struct json_writer *json, const struct event_unit *unit)
{
    jw_object(json, NULL);
    write_place(json, unit->place);
    jw_string(json, "mode", event_mode_name(unit->mode));
    jw_u64(json, "packets", unit->packets);
    jw_known(json, "start_timer", unit->has_timer ? (int64_t)unit->timer : -1);
    jw_known(json, "last_cycle", unit->mode == MODE_EVENT_TIME ? unit->last_cycle : -1);
    const struct event_stretch *first = unit->stretches.count > 0 ? unit->stretches.items : NULL;
    jw_known(json, "shift_to_shared_clock", first ? first->shift : -1);
    jw_bool(json, "stopped", unit->has_stopped);
    jw_u64(json, "overruns", unit->overruns);
    jw_array(json, "slots");
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++) {
        jw_object(json, NULL);
        write_slot_names(json, unit, slot);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_end_object(json);
}

static void write_json(struct out *out, const struct event_capture *capture)
{
    struct json_writer json = {.out = out, .indented_levels = 4};
    jw_object(&json, NULL);
    write_capture_head(&json, capture);
    jw_u64(&json, "bytes", capture->bytes);
    jw_u64(&json, "unused_bytes", capture->unused_bytes);
    jw_array(&json, "runs");
    for (size_t i = 0; i < capture->runs.count; i++) {
        jw_object(&json, NULL);
        jw_i64(&json, "begin", capture->runs.items[i].begin);
        jw_i64(&json, "end", capture->runs.items[i].end);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    jw_array(&json, "units");
    for (size_t i = 0; i < capture->units.count; i++)
        write_unit(&json, &capture->units.items[i]);
    jw_end_array(&json);
    jw_end_object(&json);
    out_char(out, '\n');
}

bool event_info(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    struct event_capture *capture = event_capture_read(npu_events_of(trace), false, error);
    if (!capture)
        return false;
    bool ok = true;
    if (request->format == REPORT_JSON) {
        write_json(sink->out, capture);
    } else {
        struct page page = {0};
        lay_out(&page, capture, request->top ? request->top : DEFAULT_ROWS);
        ok = report_give_page(sink, &page, error);
    }
    event_capture_free(capture);
    return ok;
}
