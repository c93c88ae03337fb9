#include "npu/events/design/design.h"

#include "base/bytes.h"

enum { CORE_TRACE = 0x340d0, MEMORY_TRACE = 0x140d0, MEMORY_TILE_TRACE = 0x940d0 };
enum { CORE_PORTS = 0x3ff00, MEMORY_TILE_PORTS = 0xb0f00 };
enum { FIELDS_IN_REGISTER = 4, PORT_MASTER_BIT = 0x20, PORT_INDEX_BITS = 0x1f, ROW_BITS = 5, COLUMN_BITS = 7 };

struct design_unit *design_unit_at(struct event_design *design, struct event_place place)
{
    struct design_unit *unit = id_map_obtain(&design->units, event_place_key(place), &design->arena, sizeof *unit);
    if (!unit) {
        design->arena.failed = true;
        return &design->spare;
    }
    unit->place = place;
    return unit;
}

bool design_unit_is_traced(const struct design_unit *unit)
{
    for (size_t i = 0; i < EVENT_SLOTS; i++)
        if (unit->slots[i].name || unit->slots[i].number != 0)
            return true;
    return unit->has_mode && unit->mode == MODE_EXECUTION;
}

size_t design_count_traced(const struct event_design *design)
{
    size_t count = 0;
    for (size_t i = 0; i < design->units.capacity; i++) {
        const struct design_unit *unit = design->units.entries[i].value;
        count += unit && design_unit_is_traced(unit);
    }
    return count;
}

const struct design_unit *design_traced_unit(const struct event_design *design, struct event_place place)
{
    const struct design_unit *unit = id_map_get(&design->units, event_place_key(place));
    return unit && design_unit_is_traced(unit) ? unit : NULL;
}

static uint8_t byte_of(uint32_t word, unsigned index)
{
    return (uint8_t)(word >> 8 * index);
}

void design_set_trace_register(struct design_unit *unit, uint32_t offset, uint32_t value, uint32_t mask)
{
    if (offset == TRACE_CONTROL0 && bits(mask, 0, 1) != 0 && bits(value, 0, 1) <= MODE_EXECUTION) {
        unit->has_mode = true;
        unit->mode = unit->place.module == MODULE_CORE ? bits(value, 0, 1) : MODE_EVENT_TIME;
    } else if (offset == TRACE_CONTROL1 && bits(mask, 12, 14) != 0) {
        unit->has_packet_type = true;
        unit->packet_type = bits(value, 12, 14);
    } else if (offset == TRACE_EVENT0 || offset == TRACE_EVENT1) {
        struct design_slot *slots = unit->slots + (offset == TRACE_EVENT0 ? 0 : FIELDS_IN_REGISTER);
        for (unsigned i = 0; i < FIELDS_IN_REGISTER; i++)
            if (byte_of(mask, i) != 0)
                slots[i] = (struct design_slot){.number = byte_of(value & mask, i)};
    }
}

void design_select_ports(struct design_unit *unit, unsigned first_port, uint32_t value, uint32_t mask)
{
    for (unsigned i = 0; i < FIELDS_IN_REGISTER; i++) {
        struct design_port *port = &unit->ports[first_port + i];
        if (byte_of(mask, i) & PORT_INDEX_BITS) {
            port->bundle = BUNDLE_BY_INDEX;
            port->number = byte_of(value, i) & PORT_INDEX_BITS;
        }
        if (byte_of(mask, i) & PORT_MASTER_BIT)
            port->is_master = byte_of(value, i) & PORT_MASTER_BIT;
    }
}

static unsigned offset_bits(const struct event_design *design)
{
    return design->generation == GENERATION_AIE1 ? 18 : 20;
}

uint32_t design_address(const struct event_design *design, uint32_t column, uint32_t row, uint32_t offset)
{
    unsigned shift = offset_bits(design);
    return (column << ROW_BITS | bits(row, 0, ROW_BITS - 1)) << shift | bits(offset, 0, shift - 1);
}

void design_write(struct event_design *design, uint32_t address, uint32_t value, uint32_t mask)
{
    static const struct {
        enum event_module module;
        uint32_t first, last;
        bool selects_ports;
    } ranges[] = {
        {MODULE_CORE, CORE_TRACE, CORE_TRACE + TRACE_EVENT1, false},
        {MODULE_MEMORY, MEMORY_TRACE, MEMORY_TRACE + TRACE_EVENT1, false},
        {MODULE_MEMORY_TILE, MEMORY_TILE_TRACE, MEMORY_TILE_TRACE + TRACE_EVENT1, false},
        {MODULE_CORE, CORE_PORTS, CORE_PORTS + sizeof value, true},
        {MODULE_MEMORY_TILE, MEMORY_TILE_PORTS, MEMORY_TILE_PORTS + sizeof value, true},
    };
    unsigned shift = offset_bits(design);
    uint32_t offset = bits(address, 0, shift - 1);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (offset < ranges[i].first || offset > ranges[i].last)
            continue;
        struct event_place place = {ranges[i].module, bits(address >> shift, ROW_BITS, ROW_BITS + COLUMN_BITS - 1),
                                    bits(address >> shift, 0, ROW_BITS - 1)};
        /* An interface tile has its registers where a compute tile has those of its core. */
        if (place.row == 0 && place.module == MODULE_CORE)
            place.module = MODULE_INTERFACE;
        struct design_unit *unit = design_unit_at(design, place);
        if (ranges[i].selects_ports)
            design_select_ports(unit, offset == ranges[i].first ? 0 : FIELDS_IN_REGISTER, value, mask);
        else
            design_set_trace_register(unit, offset - ranges[i].first, value, mask);
    }
}

void design_free(struct event_design *design)
{
    id_map_free(&design->units);
    arena_free(&design->arena);
    *design = (struct event_design){0};
}
