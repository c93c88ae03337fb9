/* A design as MLIR: a lowered one has register writes, and a source has aie.trace blocks. */
#include "base/map.h"
#include "npu/events/design/operations.h"
#include "npu/events/design/readers.h"

#include <ctype.h>
#include <strings.h>

enum { NOT_KNOWN = INT32_MAX, MAX_EVENT_NAME = 63, MAX_COLUMN = 127, MAX_ROW = 31 };

struct known_value {
    bool is_known;
    uint32_t number; /* of a tile: its address */
};

struct mlir_reader {
    struct event_design *design;
    struct map values; /* by their names */

    /* An aie.trace block may name its module last, so its unit is kept here until it ends. */
    bool is_in_block;
    struct design_unit block;
    unsigned events_in_block;
};

static bool token_starts(mlir_token token, const char *prefix)
{
    return token.length >= strlen(prefix) && strncasecmp(token.text, prefix, strlen(prefix)) == 0;
}

static bool token_is(mlir_token token, const char *text)
{
    return token.length == strlen(text) && token_starts(token, text);
}

/* Takes a number, or the name of a constant or tile. */
static bool value_of(const struct mlir_reader *reader, mlir_token token, uint32_t *number)
{
    if (!token_starts(token, "%"))
        return mlir_number(token, number);
    const struct known_value *value = map_get(&reader->values, token.text, token.length);
    if (value && value->is_known)
        *number = value->number;
    return value && value->is_known;
}

/* An operand is an attribute in older versions, and an argument in newer ones. */
static bool operand_of(const struct mlir_reader *reader, const struct mlir_operation *operation, const char *key,
                       size_t index, uint32_t *number)
{
    mlir_token attribute = mlir_attribute(operation, key);
    return value_of(reader, attribute.length > 0 ? attribute : operation->arguments[index], number);
}

static struct known_value result_of(const struct mlir_reader *reader, const struct mlir_operation *operation)
{
    struct known_value value = {0};
    uint32_t column, row;
    /* A logical tile has its kind first, and a question mark for what the compiler is to choose. */
    bool is_logical = token_is(operation->name, "aie.logical_tile");
    size_t first = is_logical ? 1 : 0;
    if (token_is(operation->name, "arith.constant")) {
        value.is_known = operand_of(reader, operation, "value", 0, &value.number);
    } else if ((is_logical || token_is(operation->name, "aie.tile")) &&
               operand_of(reader, operation, "col", first, &column) &&
               operand_of(reader, operation, "row", first + 1, &row)) {
        value = (struct known_value){column <= MAX_COLUMN && row <= MAX_ROW, column << 16 | row};
    }
    return value;
}

/* Each region may use a name anew, so a result that is not known must also hide an earlier one. */
static void define_result(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    mlir_token name = operation->result;
    struct known_value value = result_of(reader, operation);
    struct known_value *kept = map_get(&reader->values, name.text, name.length);
    if (!kept && value.is_known) {
        struct map_entry *entry = map_put(&reader->values, name.text, name.length);
        kept = entry ? entry->value = arena_alloc(&reader->design->arena, sizeof *kept) : NULL;
        reader->design->arena.failed |= !kept;
    }
    if (kept)
        *kept = value;
}

static void take_device(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    static const struct {
        const char *prefix;
        enum event_generation generation;
    } devices[] = {{"npu1", GENERATION_AIE2},   {"npu2", GENERATION_AIE2P}, {"ipu", GENERATION_AIE2},
                   {"xcvc", GENERATION_AIE1},   {"xcve2", GENERATION_AIE2}, {"xcve3", GENERATION_AIE2PS},
                   {"xc2ve", GENERATION_AIE2PS}};
    mlir_token name = operation->arguments[0];
    if (token_is(name, "npu")) /* the name that npu1 first had */
        name = (mlir_token){"npu1", strlen("npu1")};
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (token_starts(name, devices[i].prefix))
            reader->design->generation = devices[i].generation;
    reader->design->is_npu1 = token_starts(name, "npu1") || token_starts(name, "ipu");
}

static void take_write(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    uint32_t address, value, mask = UINT32_MAX, column, row;
    if (!operand_of(reader, operation, "address", 0, &address) || !operand_of(reader, operation, "value", 1, &value))
        return;
    if (token_is(operation->name, "aiex.npu.maskwrite32") && !operand_of(reader, operation, "mask", 2, &mask))
        return;
    if (mlir_attribute(operation, "buffer").length > 0) /* the address counts from there */
        return;
    if (mlir_number(mlir_attribute(operation, "column"), &column) &&
        mlir_number(mlir_attribute(operation, "row"), &row))
        address = design_address(reader->design, column, row, address);
    design_write(reader->design, address, value, mask);
}

/* The descriptor that takes packets is that of the trace buffer. */
static void take_descriptor(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    uint32_t length;
    if (token_is(mlir_attribute(operation, "enable_packet"), "1") &&
        mlir_number(mlir_attribute(operation, "buffer_length"), &length))
        reader->design->buffer_length += length;
}

static void take_host_config(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    uint32_t size;
    if (mlir_number(mlir_attribute(operation, "buffer_size"), &size))
        reader->design->buffer_length = size;
}

static void set_block_module(struct mlir_reader *reader, mlir_token type)
{
    struct event_place *place = &reader->block.place;
    if (token_is(type, "mem"))
        place->module = MODULE_MEMORY;
    else if (token_is(type, "memtile"))
        place->module = MODULE_MEMORY_TILE;
}

static void begin_block(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    uint32_t tile = 0;
    reader->is_in_block = value_of(reader, operation->arguments[1], &tile);
    reader->design->has_unplaced_unit |= !reader->is_in_block;
    reader->events_in_block = 0;
    struct event_place place = {MODULE_CORE, tile >> 16 & MAX_COLUMN, tile & MAX_ROW};
    if (place.row == 0)
        place.module = MODULE_INTERFACE;
    else if (place.row == 1 && reader->design->generation != GENERATION_AIE1)
        place.module = MODULE_MEMORY_TILE;
    reader->block = (struct design_unit){.place = place};
    set_block_module(reader, mlir_attribute(operation, "packet_type"));
}

static void end_block(struct mlir_reader *reader)
{
    if (reader->is_in_block)
        *design_unit_at(reader->design, reader->block.place) = reader->block;
    reader->is_in_block = false;
}

/* Names reach CSV and SQL unquoted, so any other letter becomes an underscore. */
static struct design_slot slot_of_token(struct mlir_reader *reader, mlir_token token)
{
    uint32_t number = 0;
    if (token.length == 0 || token_is(token, "NONE") || mlir_number(token, &number))
        return (struct design_slot){.number = (uint8_t)number};
    char *name = arena_text(&reader->design->arena, token.text, MIN(token.length, (size_t)MAX_EVENT_NAME));
    for (char *at = name; at && *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    return (struct design_slot){.name = name};
}

static void take_event(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    if (reader->events_in_block < EVENT_SLOTS)
        reader->block.slots[reader->events_in_block++] = slot_of_token(reader, operation->arguments[0]);
}

static void take_packet(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    set_block_module(reader, mlir_attribute(operation, "type"));
}

static void take_mode(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    for (enum event_mode mode = MODE_EVENT_TIME; mode <= MODE_EXECUTION; mode++) {
        if (token_is(operation->arguments[0], event_mode_name(mode))) {
            reader->block.has_mode = true;
            reader->block.mode = mode;
        }
    }
}

static void take_port(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    static const char *const bundles[] = {
        [BUNDLE_CORE] = "Core",   [BUNDLE_DMA] = "DMA",     [BUNDLE_CONTROL] = "TileControl",
        [BUNDLE_FIFO] = "FIFO",   [BUNDLE_SOUTH] = "South", [BUNDLE_WEST] = "West",
        [BUNDLE_NORTH] = "North", [BUNDLE_EAST] = "East",   [BUNDLE_TRACE] = "Trace"};
    uint32_t index, channel;
    if (!mlir_number(operation->arguments[0], &index) || index >= EVENT_PORTS ||
        !mlir_number(mlir_attribute(operation, "channel"), &channel))
        return;
    bool is_master = token_is(mlir_attribute(operation, "direction"), "S2MM");
    for (enum port_bundle bundle = BUNDLE_CORE; bundle < COUNT_OF(bundles); bundle++)
        if (token_is(mlir_attribute(operation, "port"), bundles[bundle]))
            reader->block.ports[index] = (struct design_port){bundle, channel, is_master};
}

/* The digit at the end of a name such as Trace_Event1; NOT_KNOWN if the name is another. */
static uint32_t digit_after(mlir_token name, const char *prefix, uint32_t limit)
{
    if (!token_starts(name, prefix) || name.length != strlen(prefix) + 1)
        return NOT_KNOWN;
    uint32_t digit = (uint32_t)(name.text[name.length - 1] - '0');
    return digit < limit ? digit : NOT_KNOWN;
}

/* Between source and lowered form, a block holds the values of registers, or of their fields. */
static void take_register(struct mlir_reader *reader, const struct mlir_operation *operation)
{
    mlir_token name = mlir_attribute(operation, "register"), field = mlir_attribute(operation, "field");
    uint32_t slot = digit_after(field, "Trace_Event", EVENT_SLOTS), value, mask = UINT32_MAX;
    if (slot != NOT_KNOWN)
        reader->block.slots[slot] = slot_of_token(reader, mlir_attribute(operation, "value"));
    if (field.length > 0 || !mlir_number(mlir_attribute(operation, "value"), &value))
        return;
    mlir_number(mlir_attribute(operation, "mask"), &mask);
    uint32_t control = digit_after(name, "Trace_Control", 2), events = digit_after(name, "Trace_Event", 2);
    uint32_t ports = digit_after(name, "Stream_Switch_Event_Port_Selection_", 2);
    if (control != NOT_KNOWN)
        design_set_trace_register(&reader->block, control ? TRACE_CONTROL1 : TRACE_CONTROL0, value, mask);
    if (events != NOT_KNOWN)
        design_set_trace_register(&reader->block, events ? TRACE_EVENT1 : TRACE_EVENT0, value, mask);
    if (ports != NOT_KNOWN)
        design_select_ports(&reader->block, ports * EVENT_PORTS / 2, value, mask);
}

static const struct {
    const char *name;
    void (*take)(struct mlir_reader *reader, const struct mlir_operation *operation);
    bool ends_block;
} handlers[] = {
    {"aie.device", take_device, true},
    {"aiex.npu.write32", take_write, true},
    {"aiex.ipu.write32", take_write, true},
    {"aiex.npu.maskwrite32", take_write, true},
    {"aiex.npu.writebd", take_descriptor, true},
    {"aie.trace.host_config", take_host_config, true},
    {"aie.trace", begin_block, true},
    {"aie.trace.config", begin_block, true},
    {"aie.trace.event", take_event, false},
    {"aie.trace.packet", take_packet, false},
    {"aie.trace.mode", take_mode, false},
    {"aie.trace.port", take_port, false},
    {"aie.trace.reg", take_register, false},
};

bool design_read_mlir(struct event_design *design, const char *text, tks_error *error)
{
    struct mlir_reader reader = {.design = design};
    struct mlir_cursor cursor = {.at = text};
    for (struct mlir_operation operation; !design->arena.failed && mlir_next_operation(&cursor, &operation);) {
        if (token_starts(operation.result, "%"))
            define_result(&reader, &operation);
        for (size_t i = 0; i < COUNT_OF(handlers); i++) {
            if (!token_is(operation.name, handlers[i].name))
                continue;
            if (handlers[i].ends_block)
                end_block(&reader);
            handlers[i].take(&reader, &operation);
        }
    }
    end_block(&reader);
    map_free(&reader.values);
    return !design->arena.failed || fail_memory(error);
}
