/* The tables of an event trace. docs/npu-events.md has their columns. */
#include "base/put.h"
#include "npu/analysis/events/summary.h"
#include "npu/events/frames.h"
#include "npu/events/spans.h"
#include "npu/export/events/export.h"
#include "npu/opening/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_PREFIX = 128, MAX_NUMBERS = 64 };

struct span_writer {
    struct out *out;
    char prefix[MAX_PREFIX]; /* the cells that all spans of a slot share */
    size_t prefix_length;
};

static bool write_span(void *user, unsigned slot, int64_t begin, int64_t end)
{
    (void)slot;
    struct span_writer *writer = user;
    char *at = put_begin(writer->out, MAX_PREFIX + MAX_NUMBERS);
    if (!at)
        return false;
    at = put_bytes(at, writer->prefix, writer->prefix_length);
    at = put_text(put_i64(at, begin), ",");
    put_end(writer->out, put_text(put_i64(at, end), "\n"));
    return !writer->out->failed;
}

static void write_spans(struct out *out, const struct event_unit *unit)
{
    for (unsigned slot = 0; slot < EVENT_SLOTS && !out->failed; slot++) {
        struct span_writer writer = {.out = out};
        snprintf(writer.prefix, sizeof writer.prefix, "%s,%u,%u,%u,%s,", event_module_key(unit->place.module),
                 unit->place.column, unit->place.row, slot, unit->slots[slot].event);
        writer.prefix_length = strlen(writer.prefix);
        for (size_t i = 0; i < unit->stretches.count && !out->failed; i++)
            stretch_walk_spans(unit, &unit->stretches.items[i], (uint8_t)(1U << slot), write_span, &writer);
    }
}

static void write_place(struct out *out, struct event_place place)
{
    out_format(out, "%s,%u,%u,", event_module_key(place.module), place.column, place.row);
}

static void write_unit(struct out *out, const struct event_unit *unit)
{
    write_place(out, unit->place);
    out_format(out, "%u,", (unsigned)unit->mode);
    if (unit->has_timer)
        out_u64(out, unit->timer);
    out_char(out, ',');
    if (unit->mode == MODE_EVENT_TIME)
        out_i64(out, unit->last_cycle);
    out_format(out, ",%d,%" PRIu64 "\n", unit->has_stopped, unit->overruns);
}

static void write_addresses(struct out *out, const struct event_capture *capture, const struct event_unit *unit)
{
    uint64_t index = 0;
    for (size_t i = 0; unit->mode == MODE_EVENT_PC && i < unit->stretches.count; i++) {
        struct frame_cursor cursor = cursor_of_stretch(unit, &unit->stretches.items[i]);
        for (struct pc_step step; !out->failed && next_pc_step(&cursor, &step); index++) {
            write_place(out, unit->place);
            out_format(out, "%" PRIu64 ",0x%02x,0x%04x,%" PRId64, index, step.mask, step.pc, step.count);
            if (capture->programs.count > 0)
                out_char(out, ',');
            const struct core_function *function = event_capture_function(capture, unit, step.pc);
            if (function)
                out_csv_text(out, function->name);
            out_char(out, '\n');
        }
    }
}

static bool dump_calls(const struct event_source *source, struct out *out, tks_error *error)
{
    struct event_summary *summary = event_summary_read(source, false, error);
    if (!summary)
        return false;
    out_text(out, "tile_type,column,row,run,group,begin,end\n");
    for (size_t i = 0; i < summary->cores.count; i++) {
        const struct core_summary *core = &summary->cores.items[i];
        for (size_t k = 0; k < core->list.calls.count && !out->failed; k++) {
            const struct event_call *call = &core->list.calls.items[k];
            write_place(out, core->place);
            out_format(out, "%" PRIu32 ",%d,%" PRId64 ",%" PRId64 "\n", call->run + 1, call->group + 1, call->begin,
                       call->end);
        }
    }
    event_summary_free(summary);
    return true;
}

bool event_dump(tks_trace *trace, const char *table, struct out *out, tks_error *error)
{
    if (strcasecmp(table, "calls") == 0)
        return dump_calls(npu_events_of(trace), out, error);
    bool wants_spans = strcasecmp(table, "spans") == 0, wants_units = strcasecmp(table, "units") == 0;
    if (!wants_spans && !wants_units && strcasecmp(table, "pcs") != 0)
        return fail(error, TKS_ERROR_ARGUMENT, "an event trace has no table \"%s\"; it has spans, calls, units and pcs",
                    table);
    struct event_capture *capture = event_capture_read(npu_events_of(trace), false, error);
    if (!capture)
        return false;
    if (wants_spans)
        out_text(out, "tile_type,column,row,slot,event,begin,end\n");
    else if (wants_units)
        out_text(out, "tile_type,column,row,mode,start_timer,last_cycle,stopped,overruns\n");
    else
        out_format(out, "tile_type,column,row,index,mask,pc,count%s\n", capture->programs.count > 0 ? ",function" : "");
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct event_unit *unit = &capture->units.items[i];
        if (wants_spans)
            write_spans(out, unit);
        else if (wants_units)
            write_unit(out, unit);
        else
            write_addresses(out, capture, unit);
    }
    event_capture_free(capture);
    return true;
}
