/* The viewer's tables of cores, of calls and of addresses. */
#include "model/row_details.h"
#include "npu/analysis/events/verdict.h"
#include "npu/view/events/activity.h"
#include "npu/view/events/view.h"

#include <inttypes.h>
#include <math.h>

/* A number that is not known is NaN, and leaves its cell empty. */
static double number_cell(struct out *text, int decimals, double value)
{
    if (!isnan(value))
        out_format(text, "%.*f", decimals, value);
    return value;
}

/* It sorts as the array has the tiles. */
static double tile_cell(struct out *text, struct event_place place)
{
    out_format(text, "(%u, %u)", place.column, place.row);
    return event_place_rank(place);
}

enum { CORE_TILE, CORE_VERDICT, CORE_CALLS, CORE_MEDIAN, CORE_VECTOR, CORE_WORKING, CORE_WAITING, CORE_MEMORY };

static const struct model_column core_columns[] = {
    [CORE_TILE] = {"Core", true},           [CORE_VERDICT] = {"Bound by", false},
    [CORE_CALLS] = {"Calls", true},         [CORE_MEDIAN] = {"Median cycles", true},
    [CORE_VECTOR] = {"Vector use %", true}, [CORE_WORKING] = {"Working %", true},
    [CORE_WAITING] = {"Waiting %", true},   [CORE_MEMORY] = {"Memory stalls %", true},
};

static double core_cell(void *context, size_t row, size_t column, struct out *text)
{
    const struct event_view *view = context;
    const struct core_summary *core = &view->summary->cores.items[row];
    const struct call_list *list = &core->list;
    struct core_shares shares = shares_of_core(core);
    switch (column) {
    case CORE_TILE:
        return tile_cell(text, core->place);
    case CORE_VERDICT:
        out_text(text, core_verdict_name(core->verdict));
        return NAN;
    case CORE_CALLS:
        return number_cell(text, 0, list->marks == MARKS_NONE ? NAN : (double)list->calls.count);
    case CORE_MEDIAN:
        return number_cell(text, 0, list->calls.count == 0 ? NAN : (double)list->lengths.median);
    case CORE_VECTOR:
        return number_cell(text, 1, 100 * shares.vector);
    case CORE_WORKING:
        return number_cell(text, 1, 100 * shares.working);
    case CORE_WAITING:
        return number_cell(text, 1, 100 * shares.waiting);
    default:
        return number_cell(text, 1, 100 * shares.memory_stalls);
    }
}

static const struct model_track *track_of_core(const struct event_view *view, const struct core_summary *core)
{
    return track_near(shown_unit_of(view, core->unit), LANE_OF_CALLS);
}

static bool core_place(void *context, size_t row, struct model_place *place)
{
    const struct event_view *view = context;
    const struct core_summary *core = &view->summary->cores.items[row];
    const event_calls *calls = core_calls(core);
    *place = (struct model_place){track_of_core(view, core), 0, event_capture_cycles(view->summary->capture)};
    if (calls->count > 0) {
        place->start = calls->items[0].begin;
        place->end = ARRAY_LAST(calls)->end;
    }
    return true;
}

enum { CALL_TILE, CALL_NUMBER, CALL_RUN, CALL_GROUP, CALL_START, CALL_CYCLES, CALL_GAP };

static const struct model_column call_columns[] = {
    [CALL_TILE] = {"Core", true},      [CALL_NUMBER] = {"Call", true}, [CALL_RUN] = {"Run", true},
    [CALL_GROUP] = {"Group", true},    [CALL_START] = {"Start", true}, [CALL_CYCLES] = {"Cycles", true},
    [CALL_GAP] = {"Gap before", true},
};

struct call_row {
    const struct core_summary *core;
    const struct event_call *call;
    size_t index; /* among the core's calls */
};

static struct call_row call_row_at(const struct event_view *view, size_t row)
{
    size_t core_index;
    PARTITION_POINT(core_index, view->summary->cores.count, i, view->first_call_rows[i + 1] <= row);
    const struct core_summary *core = &view->summary->cores.items[core_index];
    size_t index = row - view->first_call_rows[core_index];
    return (struct call_row){core, &core->list.calls.items[index], index};
}

static double call_cell(void *context, size_t row, size_t column, struct out *text)
{
    struct call_row found = call_row_at(context, row);
    const struct event_call *call = found.call;
    if (column == CALL_TILE)
        return tile_cell(text, found.core->place);
    const double numbers[COUNT_OF(call_columns)] = {
        [CALL_NUMBER] = (double)found.index + 1,
        [CALL_RUN] = call->run + 1,
        [CALL_GROUP] = call->group + 1,
        [CALL_START] = (double)call->begin,
        [CALL_CYCLES] = (double)(call->end - call->begin),
        [CALL_GAP] = call->follows_previous ? (double)(call->begin - call[-1].end) : NAN,
    };
    return number_cell(text, 0, numbers[column]);
}

static bool call_place(void *context, size_t row, struct model_place *place)
{
    struct call_row found = call_row_at(context, row);
    *place = (struct model_place){track_of_core(context, found.core), found.call->begin, found.call->end};
    return true;
}

/* False when memory runs out. */
static bool number_call_rows(struct event_view *view)
{
    size_t count = view->summary->cores.count;
    view->first_call_rows = arena_alloc(&view->arena, (count + 1) * sizeof *view->first_call_rows);
    if (!view->first_call_rows)
        return false;
    for (size_t i = 0; i < count; i++)
        view->first_call_rows[i + 1] = view->first_call_rows[i] + view->summary->cores.items[i].list.calls.count;
    return true;
}

enum { ADDRESS_TILE, ADDRESS_VALUE, ADDRESS_FUNCTION, ADDRESS_CYCLES, ADDRESS_SLOTS };

static const struct model_column address_columns[] = {
    [ADDRESS_TILE] = {"Core", true},
    [ADDRESS_VALUE] = {"Address", true},
    [ADDRESS_FUNCTION] = {"Function", false},
    [ADDRESS_CYCLES] = {"Cycles", true},
    [ADDRESS_SLOTS] = {"Cycles by slot", false},
};

static void write_slot_cycles(struct out *text, const struct address_row *address)
{
    const char *separator = "";
    for (size_t slot = 0; slot < EVENT_SLOTS; slot++) {
        if (address->slot_cycles[slot] == 0)
            continue;
        out_format(text, "%s%s %" PRId64, separator, address->unit->slots[slot].event, address->slot_cycles[slot]);
        separator = ", ";
    }
}

static double address_cell(void *context, size_t row, size_t column, struct out *text)
{
    const struct event_view *view = context;
    const struct address_row *address = &view->addresses.items[row];
    switch (column) {
    case ADDRESS_TILE:
        return tile_cell(text, address->unit->place);
    case ADDRESS_VALUE:
        out_format(text, "0x%04" PRIx32, address->address);
        return address->address;
    case ADDRESS_FUNCTION:
        out_printable(text, address->function ? address->function->name : "");
        return NAN;
    case ADDRESS_CYCLES:
        return number_cell(text, 0, (double)address->cycles);
    default:
        write_slot_cycles(text, address);
        return NAN;
    }
}

/* An address has no time, so it leads to its tile. */
static bool address_place(void *context, size_t row, struct model_place *place)
{
    const struct event_view *view = context;
    *place = (struct model_place){.track = shown_unit_of(view, view->addresses.items[row].unit)->first_of_tile};
    return true;
}

static void describe_address(void *context, size_t row, struct model_row_details *details)
{
    (void)context;
    (void)row;
    details->has_place = false;
    details->lead = "An address has no time, so it leads to its tile";
}

static void add_unless_empty(struct model *model, struct model_table table)
{
    if (table.row_count > 0)
        model_add_table(model, table);
}

void event_add_tables(struct model *model, struct event_view *view)
{
    if (!number_call_rows(view) || !count_addresses(view->summary->capture, false, &view->addresses)) {
        model->out_of_memory = true;
        return;
    }
    size_t cores = view->summary->cores.count;
    add_unless_empty(model, (struct model_table){"Cores", core_columns, COUNT_OF(core_columns), cores, view, core_cell,
                                                 .place = core_place});
    add_unless_empty(model, (struct model_table){"Calls", call_columns, COUNT_OF(call_columns),
                                                 view->first_call_rows[cores], view, call_cell, .place = call_place});
    add_unless_empty(model, (struct model_table){"Addresses", address_columns, COUNT_OF(address_columns),
                                                 view->addresses.count, view, address_cell, .place = address_place,
                                                 .describe = describe_address});
}
