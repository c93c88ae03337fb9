/* What XDP's aie_trace plugin writes beside its traces. */
#include "base/bytes.h"
#include "base/out.h"
#include "base/text.h"
#include "npu/events/design/readers.h"
#include "text/json_read.h"

enum { BROADCASTS = 16, FIRST_MEMORY_BROADCAST = 107, MAX_COLUMN = 127, MAX_ROW = 31, NO_PORT = 255 };
/* The depths in EventTraceConfigs[0].TraceConfig.TileTraceConfig[0].column. */
enum { LIST_DEPTH = 3, TILE_DEPTH = 5 };

/* The members of a tile may come in any order, so it is kept here until it ends. */
struct xdp_tile {
    uint64_t column, row;
    struct design_unit units[2];    /* the tile's own or its core's, and its memory module's */
    uint8_t broadcasts[BROADCASTS]; /* the event of the core that each carries */
};

struct xdp_reader {
    struct event_design *design;
    struct xdp_tile tile;
};

static bool key_is(const struct json_item *item, unsigned depth, const char *key)
{
    return depth < item->depth && text_equal(item->path[depth].key, key);
}

/* XDP's JSON library quotes every value, and XDP takes the quotes off again only for numbers. */
static uint64_t number_of(const struct json_item *item)
{
    uint64_t number = 0;
    if (item->kind != JSON_IS_STRING)
        return item->kind == JSON_IS_INTEGER || item->kind == JSON_IS_BOOL ? (uint64_t)item->integer : 0;
    return text_to_u64(item->text, &number) ? number : text_equal(item->text, "true");
}

/* `depth` is that of the unit's own members. */
static void take_unit_member(struct xdp_tile *tile, struct design_unit *unit, const struct json_item *item,
                             unsigned depth)
{
    uint64_t number = number_of(item);
    size_t index = item->path[item->depth - 1].index;
    if (key_is(item, depth, "traced_events") && index < EVENT_SLOTS) {
        unit->slots[index].number = (uint8_t)number;
    } else if (key_is(item, depth, "packet_type")) {
        unit->has_packet_type = true;
        unit->packet_type = (unsigned)number;
    } else if (key_is(item, depth + 1, "traced_port_ids") && index < EVENT_PORTS && number < NO_PORT) {
        unit->ports[index].bundle = BUNDLE_DMA;
        unit->ports[index].number = (unsigned)number;
    } else if (key_is(item, depth + 1, "master_str") && index < EVENT_PORTS) {
        unit->ports[index].is_master = number != 0;
    } else if (key_is(item, depth + 1, "internal_events_broadcast") && index < BROADCASTS && unit == tile->units) {
        tile->broadcasts[index] = (uint8_t)number;
    }
}

static void take_tile_member(struct xdp_tile *tile, const struct json_item *item)
{
    if (key_is(item, TILE_DEPTH, "column"))
        tile->column = number_of(item);
    else if (key_is(item, TILE_DEPTH, "row"))
        tile->row = number_of(item);
    else if (key_is(item, TILE_DEPTH, "core_trace_config"))
        take_unit_member(tile, &tile->units[0], item, TILE_DEPTH + 1);
    else if (key_is(item, TILE_DEPTH, "memory_trace_config"))
        take_unit_member(tile, &tile->units[1], item, TILE_DEPTH + 1);
    else
        take_unit_member(tile, &tile->units[0], item, TILE_DEPTH);
}

static void add_unit(struct xdp_reader *reader, struct design_unit unit, enum event_module module)
{
    const struct xdp_tile *tile = &reader->tile;
    unit.place = (struct event_place){module, (unsigned)tile->column, (unsigned)tile->row};
    if (tile->column <= MAX_COLUMN && tile->row <= MAX_ROW && design_unit_is_traced(&unit))
        *design_unit_at(reader->design, unit.place) = unit;
}

/* XDP keeps a core's own unit for addresses, and has the memory module's unit record the times of its events. */
static void add_compute_tile(struct xdp_reader *reader)
{
    struct xdp_tile *tile = &reader->tile;
    struct design_unit *core = &tile->units[0], *memory = &tile->units[1];
    for (struct design_slot *slot = memory->slots; slot < memory->slots + EVENT_SLOTS; slot++) {
        unsigned broadcast = (unsigned)slot->number - FIRST_MEMORY_BROADCAST;
        if (broadcast < BROADCASTS && tile->broadcasts[broadcast] != 0)
            *slot = (struct design_slot){.number = tile->broadcasts[broadcast], .is_of_core = true};
    }
    memcpy(memory->ports, core->ports, sizeof core->ports);
    add_unit(reader, *core, MODULE_CORE);
    add_unit(reader, *memory, MODULE_MEMORY);
}

static void end_tile(struct xdp_reader *reader, const struct json_item *item)
{
    if (key_is(item, LIST_DEPTH, "TileTraceConfig"))
        add_compute_tile(reader);
    else if (key_is(item, LIST_DEPTH, "MemTileTraceConfig"))
        add_unit(reader, reader->tile.units[0], MODULE_MEMORY_TILE);
    else if (key_is(item, LIST_DEPTH, "InterfaceTileTraceConfig"))
        add_unit(reader, reader->tile.units[0], MODULE_INTERFACE);
    reader->tile = (struct xdp_tile){0};
}

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    (void)error;
    struct xdp_reader *reader = user;
    if (!key_is(item, 0, "EventTraceConfigs") || !key_is(item, 2, "TraceConfig"))
        return JSON_GO_ON;
    bool is_value = item->kind != JSON_IS_OBJECT && item->kind != JSON_IS_ARRAY && item->kind != JSON_IS_END;
    if (item->kind == JSON_IS_END && item->depth == TILE_DEPTH)
        end_tile(reader, item);
    else if (is_value && item->depth > TILE_DEPTH)
        take_tile_member(&reader->tile, item);
    return JSON_GO_ON;
}

/* XDP also takes the quotes off empty strings, such as a port without a name, which leaves no value at all. */
static void restore_empty_strings(const char *text, struct out *out)
{
    char previous = 0; /* outside strings, and not white space */
    bool is_in_string = false;
    for (const char *at = text; *at; at++) {
        bool lacks_value = (*at == ',' && (previous == '[' || previous == ',' || previous == ':')) ||
                           (*at == ']' && previous == ',') || (*at == '}' && previous == ':');
        if (!is_in_string && lacks_value)
            out_text(out, "\"\"");
        out_char(out, *at);
        if (is_in_string && *at == '\\' && at[1])
            out_char(out, *++at);
        else if (*at == '"')
            is_in_string = !is_in_string;
        if (!strchr(" \t\r\n", *at))
            previous = *at;
    }
}

/* Only AIE2PS has more than 128 events in an interface tile. */
static bool is_aie2ps(const struct event_design *design)
{
    for (size_t i = 0; i < design->units.capacity; i++) {
        const struct design_unit *unit = design->units.entries[i].value;
        for (size_t slot = 0; unit && unit->place.module == MODULE_INTERFACE && slot < EVENT_SLOTS; slot++)
            if (unit->slots[slot].number > INT8_MAX)
                return true;
    }
    return false;
}

bool design_read_xdp(struct event_design *design, const char *name, const char *text, tks_error *error)
{
    struct out json = {0};
    restore_empty_strings(text, &json);
    struct xdp_reader reader = {.design = design};
    bool ok = !json.failed || fail_memory(error);
    if (ok)
        ok = json_read(input_of_memory(name, json.text.items, json.text.count), 0, visit, &reader, error);
    out_free(&json);
    if (is_aie2ps(design))
        design->generation = GENERATION_AIE2PS;
    return ok;
}

static enum event_generation generation_of_number(uint32_t number)
{
    enum { AIE1 = 1, LAST_AIE2 = 3, AIE2PS = 5, LAST_AIE2P = 9 };
    if (number < AIE1 || number > LAST_AIE2P)
        return GENERATION_UNKNOWN;
    if (number == AIE1)
        return GENERATION_AIE1;
    if (number == AIE2PS)
        return GENERATION_AIE2PS;
    return number <= LAST_AIE2 ? GENERATION_AIE2 : GENERATION_AIE2P;
}

bool xdp_read_timestamps(struct input input, enum event_generation *generation, double *clock_mhz, tks_error *error)
{
    enum { GENERATION_AT = 64, CLOCK_AT = 80, HEADER_BYTES = 88 };
    static const char magic[] = "AMD AIE DATA 01";
    struct input_reader reader;
    if (!input_open(&reader, input, error))
        return false;
    uint8_t header[HEADER_BYTES] = {0};
    bool ok = input_read_exactly(&reader, header, (size_t)MIN(reader.size, sizeof header), 0, error);
    input_close(&reader);
    if (!ok || memcmp(header, magic, sizeof magic) != 0)
        return ok;
    double clock;
    memcpy(&clock, header + CLOCK_AT, sizeof clock);
    if (event_clock_is_possible(clock))
        *clock_mhz = clock;
    *generation = generation_of_number(load32(header + GENERATION_AT));
    return true;
}
