/* docs/exports.md describes these tables. Times are cycles of the shared clock. */
#include "family/table_sink.h"
#include "npu/analysis/events/verdict.h"
#include "npu/events/frames.h"
#include "npu/export/events/export.h"
#include "npu/export/events/job.h"

#include <math.h>

enum { RUNS, UNITS, SLOTS, SPANS, CALLS, PCS, PROBLEMS };

static const struct table_layout layouts[] = {
    [RUNS] = {"runs", "id INTEGER PRIMARY KEY, time INTEGER, duration INTEGER", {NULL}},
    [UNITS] = {"units",
               "id INTEGER PRIMARY KEY, tile_type TEXT, col INTEGER, row INTEGER, mode TEXT, start_timer INTEGER, "
               "stopped INTEGER, overruns INTEGER, bound_by TEXT",
               {NULL}},
    [SLOTS] = {"slots",
               "id INTEGER PRIMARY KEY, unit INTEGER REFERENCES units, slot INTEGER, event TEXT, port TEXT, "
               "direction TEXT",
               {NULL}},
    [SPANS] = {"spans", "slot INTEGER REFERENCES slots, time INTEGER, duration INTEGER", {"slot"}},
    [CALLS] = {"calls",
               "id INTEGER PRIMARY KEY, unit INTEGER REFERENCES units, run INTEGER REFERENCES runs, "
               "length_group INTEGER, time INTEGER, duration INTEGER",
               {"unit"}},
    [PCS] = {"pcs",
             "id INTEGER PRIMARY KEY, unit INTEGER REFERENCES units, mask INTEGER, pc INTEGER, count INTEGER, "
             "function TEXT",
             {NULL}},
    [PROBLEMS] = {"problems", "code TEXT, text TEXT, remedy TEXT", {NULL}},
};

struct tables {
    struct event_job events;
    struct table_sink *sink;
    uint64_t unit; /* the id of the one being written */
};

static uint64_t slot_id(const struct tables *tables, unsigned slot)
{
    return (tables->unit - 1) * EVENT_SLOTS + slot + 1;
}

static void add_span(void *user, unsigned slot, int64_t begin, int64_t end)
{
    const struct tables *tables = user;
    TABLES_ADD(tables->sink, SPANS, INTEGER(slot_id(tables, slot)), INTEGER(begin), INTEGER(end - begin));
}

static void add_addresses(struct tables *tables, const struct event_unit *unit)
{
    for (size_t i = 0; unit->mode == MODE_EVENT_PC && i < unit->stretches.count; i++) {
        struct frame_cursor cursor = cursor_of_stretch(unit, &unit->stretches.items[i]);
        for (struct pc_step step; next_pc_step(&cursor, &step);) {
            const struct core_function *function =
                event_capture_function(tables->events.summary->capture, unit, step.pc);
            TABLES_ADD(tables->sink, PCS, NEXT_ID, INTEGER(tables->unit), INTEGER(step.mask), INTEGER(step.pc),
                       INTEGER(step.count), TEXT(function ? function->name : NULL));
        }
    }
}

static void add_unit(struct tables *tables, const struct unit_summary *summary)
{
    const struct event_unit *unit = summary->unit;
    const struct core_summary *core = summary->core && summary->core->unit == unit ? summary->core : NULL;
    struct cell id = INTEGER(++tables->unit);
    TABLES_ADD(tables->sink, UNITS, id, TEXT(event_module_key(unit->place.module)), INTEGER(unit->place.column),
               INTEGER(unit->place.row), TEXT(event_mode_name(unit->mode)), INTEGER_IF(unit->has_timer, unit->timer),
               INTEGER(unit->has_stopped), INTEGER(unit->overruns),
               TEXT(core ? core_verdict_name(core->verdict) : NULL));
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
        TABLES_ADD(tables->sink, SLOTS, INTEGER(slot_id(tables, slot)), id, INTEGER(slot),
                   TEXT(unit->slots[slot].event), TEXT(unit->slots[slot].port),
                   TEXT(port_direction_name(unit->slots[slot].direction)));
    for (size_t i = 0; core && i < core->list.calls.count; i++) {
        const struct event_call *call = &core->list.calls.items[i];
        if (event_job_takes(&tables->events, call->begin, call->end))
            TABLES_ADD(tables->sink, CALLS, NEXT_ID, id, INTEGER(call->run + 1), INTEGER(call->group + 1),
                       INTEGER(call->begin), INTEGER(call->end - call->begin));
    }
    event_job_walk_spans(&tables->events, unit, add_span, tables);
    add_addresses(tables, unit);
}

static void add_capture(struct tables *tables, const struct event_summary *summary)
{
    const struct event_capture *capture = summary->capture;
    struct table_sink *sink = tables->sink;
    for (size_t i = 0; i < capture->runs.count; i++) {
        const struct event_run *run = &capture->runs.items[i];
        TABLES_ADD(sink, RUNS, NEXT_ID, INTEGER(run->begin), INTEGER(run->end - run->begin));
    }
    for (size_t i = 0; i < capture->units.count; i++)
        add_unit(tables, &summary->units[i]);
    for (size_t i = 0; i < capture->problems.count; i++) {
        const struct event_problem *problem = &capture->problems.items[i];
        TABLES_ADD(sink, PROBLEMS, TEXT(problem->code), TEXT(problem->text), TEXT(problem->remedy));
    }
    tables_add_metadata(sink, "content", TEXT("event_trace"));
    tables_add_metadata(sink, "generation", TEXT(event_generation_name(capture->generation)));
    tables_add_metadata(sink, "clock_mhz", REAL(capture->clock_mhz > 0 ? capture->clock_mhz : NAN));
    tables_add_metadata(sink, "complete", INTEGER(event_capture_is_complete(capture)));
}

void event_walk_tables(struct table_sink *sink)
{
    struct tables tables = {.sink = sink};
    bool is_synthetic = false;
    tables_begin(sink, (struct table_schema){layouts, COUNT_OF(layouts), NULL});
    if (event_job_begin(&tables.events, sink->job)) {
        is_synthetic = tables.events.summary->capture->is_synthetic;
        add_capture(&tables, tables.events.summary);
        event_job_end(&tables.events);
    }
    tables_end(sink, is_synthetic);
}
