#include "npu/script/registers.h"

enum { TILE_OFFSET_BITS = 0xfffff, MOST_COUNTERS = 16, SELECTED_PORTS = 8, UNKNOWN = -1 };
enum { PORT_INDEX = 0x1f, PORT_IS_MASTER = 0x20 };

/* A core's events. Each of the four stalls can also reach its memory module as a broadcast. */
enum { CORE_PC_RANGE = 21, CORE_BROADCASTS = 0x34010, MEMORY_FIRST_BROADCAST = 107, BROADCASTS = 16 };
static const enum aie_event core_events[] = {AIE_TOTAL,        AIE_GROUP_STALL,   AIE_MEMORY_STALL,
                                             AIE_STREAM_STALL, AIE_CASCADE_STALL, AIE_LOCK_STALL};

/* An interface tile's DMA events, each for channel 0 and then channel 1. */
enum { FIRST_DMA_EVENT = 26 };
static const struct {
    enum aie_direction direction;
    enum aie_event event;
} dma_events[] = {
    {AIE_WRITE, AIE_LOCK},
    {AIE_READ, AIE_LOCK},
    {AIE_WRITE, AIE_STREAM_STARVATION},
    {AIE_READ, AIE_STREAM_BACKPRESSURE},
    {AIE_WRITE, AIE_MEMORY_BACKPRESSURE},
    {AIE_READ, AIE_MEMORY_STARVATION},
};

/* The stream ports of DDR's channels, by direction and channel. */
static const uint8_t ddr_ports[2][2] = {[AIE_READ] = {0x05, 0x09}, [AIE_WRITE] = {0x23, 0x25}};

struct value {
    uint32_t bits, known;
    bool varies; /* another probe than begin or end writes it */
};

static bool apply_write(struct aie_registers *registers, const struct aie_statement *write, bool is_at_begin)
{
    struct value *value = id_map_obtain(&registers->values, write->operands[0], &registers->arena, sizeof *value);
    if (!value)
        return false;
    bool is_masked = write->action == AIE_DO_MASK_WRITE;
    uint32_t mask = is_masked ? write->operands[1] : UINT32_MAX;
    value->bits = (value->bits & ~mask) | (write->operands[is_masked ? 2 : 1] & mask);
    value->known = write->buffer ? value->known & ~mask : value->known | mask;
    value->varies |= !is_at_begin;
    return true;
}

bool aie_registers_read(struct aie_registers *registers, const struct aie_script *script)
{
    for (size_t b = 0; b < script->blocks.count; b++) {
        const struct aie_block *block = &script->blocks.items[b];
        for (size_t i = 0; block->type != AIE_END && i < block->statement_count; i++) {
            const struct aie_statement *statement = aie_statement_at(script, block, i);
            bool is_write = statement->action == AIE_DO_WRITE_REG || statement->action == AIE_DO_MASK_WRITE;
            if (is_write && !apply_write(registers, statement, block->type == AIE_BEGIN))
                return false;
        }
    }
    return true;
}

void aie_registers_free(struct aie_registers *registers)
{
    id_map_free(&registers->values);
    arena_free(&registers->arena);
}

static bool is_counter_of(struct aie_counter *counter, enum aie_module module, uint32_t first_counter)
{
    uint32_t distance = (counter->address & TILE_OFFSET_BITS) - first_counter;
    if (distance % 4 != 0 || distance / 4 >= MOST_COUNTERS)
        return false;
    counter->module = module;
    counter->number = (uint8_t)(distance / 4);
    return true;
}

enum aie_device aie_place_counter(struct aie_counter *counter)
{
    enum { AIE4_SHIM_COUNTERS = 0x4020, AIE4_CORE_COUNTERS = 0xa2530 };
    for (enum aie_module module = AIE_SHIM; module <= AIE_MEMORY_TILE; module++)
        if (is_counter_of(counter, module, aie_modules[module].first_counter))
            return AIE_DEVICE_VE2;
    if (is_counter_of(counter, AIE_SHIM, AIE4_SHIM_COUNTERS) || is_counter_of(counter, AIE_CORE, AIE4_CORE_COUNTERS))
        return AIE_DEVICE_AIE4;
    return AIE_DEVICE_UNTOLD;
}

/* Byte `index` of the registers from `offset` on, in the counter's tile; or UNKNOWN. */
static int byte_at(const struct aie_registers *registers, const struct aie_counter *counter, uint32_t offset,
                   unsigned index)
{
    uint32_t address = (counter->address & ~(uint32_t)TILE_OFFSET_BITS) | (offset + index / 4 * 4);
    const struct value *value = id_map_get(&registers->values, address);
    unsigned shift = index % 4 * 8;
    if (!value || value->varies || (value->known >> shift & 0xff) != 0xff)
        return UNKNOWN;
    return (int)(value->bits >> shift & 0xff);
}

static void make_unknown(struct aie_counter *counter, const char *description)
{
    counter->event = AIE_UNKNOWN_EVENT;
    counter->event_name = description;
    counter->direction = AIE_NO_DIRECTION;
}

static bool is_ddr_port(int port, enum aie_direction *direction, uint8_t *channel)
{
    for (unsigned i = 0; i < sizeof ddr_ports; i++) {
        if (ddr_ports[i / 2][i % 2] == port) {
            *direction = (enum aie_direction)(i / 2);
            *channel = (uint8_t)(i % 2);
            return true;
        }
    }
    return false;
}

static void apply_port(struct aie_counter *counter, int port, struct arena *arena)
{
    /* Two of the ports of the programmable logic are also those of DDR, so only the label can tell. */
    if (counter->module == AIE_PLIO && port == AIE_FIRST_SOUTH_PORT + counter->channel)
        return;
    counter->module = AIE_SHIM;
    if (!is_ddr_port(port, &counter->direction, &counter->channel))
        make_unknown(counter,
                     arena_format(arena, "%s on %s port %d", counter->event == AIE_RUNNING ? "running" : "stalled",
                                  port & PORT_IS_MASTER ? "master" : "slave", port & PORT_INDEX));
}

/* Without the counter's event it is not known which of the selected ports it watches, but it is one of them. */
static void apply_selection(const struct aie_registers *registers, struct aie_counter *counter)
{
    bool is_of_port = counter->event == AIE_RUNNING || counter->event == AIE_STALLED;
    if (!is_of_port || counter->module != AIE_SHIM || counter->direction == AIE_NO_DIRECTION || counter->channel > 1)
        return;
    enum aie_direction opposite = counter->direction == AIE_READ ? AIE_WRITE : AIE_READ;
    bool has_any = false, has_opposite = false;
    for (unsigned i = 0; i < SELECTED_PORTS; i++) {
        int port = byte_at(registers, counter, AIE_PORT_SELECTION, i);
        if (port == ddr_ports[counter->direction][counter->channel])
            return;
        has_any |= port != UNKNOWN;
        has_opposite |= port == ddr_ports[opposite][counter->channel];
    }
    if (has_opposite)
        counter->direction = opposite;
    else if (has_any)
        make_unknown(counter, "a port that is not selected");
}

/* Sets the running or stalled event, and returns the port's place in the selection; UNKNOWN for any other event. */
static int apply_port_event(struct aie_counter *counter, int event, int first_running)
{
    int port = (event - first_running) / AIE_EVENTS_PER_PORT, state = (event - first_running) % AIE_EVENTS_PER_PORT;
    if (event < first_running || port >= SELECTED_PORTS || state > 1)
        return UNKNOWN;
    counter->event = state == 0 ? AIE_RUNNING : AIE_STALLED;
    return port;
}

/* These return false if the event has no name here. */

static bool apply_shim_event(const struct aie_registers *registers, struct aie_counter *counter, int event,
                             struct arena *arena)
{
    size_t dma = (size_t)(event - FIRST_DMA_EVENT) / 2;
    if (event >= FIRST_DMA_EVENT && dma < COUNT_OF(dma_events)) {
        counter->module = AIE_SHIM;
        counter->direction = dma_events[dma].direction;
        counter->event = dma_events[dma].event;
        counter->channel = (uint8_t)((event - FIRST_DMA_EVENT) % 2);
        return true;
    }
    int place = apply_port_event(counter, event, AIE_SHIM_PORT_RUNNING);
    if (place == UNKNOWN)
        return false;
    int port = byte_at(registers, counter, AIE_PORT_SELECTION, (unsigned)place);
    if (port != UNKNOWN)
        apply_port(counter, port, arena);
    return true;
}

static bool apply_memory_tile_event(struct aie_counter *counter, int event)
{
    if (event == AIE_CONFLICT_EVENT) {
        counter->event = AIE_CONFLICT;
        counter->direction = AIE_NO_DIRECTION;
        return true;
    }
    return apply_port_event(counter, event, AIE_MEMORY_TILE_PORT_RUNNING) != UNKNOWN;
}

/* Broadcasts and combinations can bring a core any event, so one without a name here contradicts no label. */
static void apply_core_event(const struct aie_registers *registers, struct aie_counter *counter, int event)
{
    if (counter->module == AIE_MEMORY) {
        int broadcast = event - MEMORY_FIRST_BROADCAST;
        bool is_broadcast = broadcast >= 0 && broadcast < BROADCASTS;
        event = is_broadcast ? byte_at(registers, counter, CORE_BROADCASTS, 4 * (unsigned)broadcast) : UNKNOWN;
    }
    bool is_lock_cause = counter->event >= AIE_LOCK_INPUT_0;
    if (!is_lock_cause && event >= CORE_PC_RANGE && (size_t)(event - CORE_PC_RANGE) < COUNT_OF(core_events))
        counter->event = core_events[event - CORE_PC_RANGE];
}

/* The event that starts the counter, or with `is_stop` the one that stops it; or UNKNOWN. */
static int event_of(const struct aie_registers *registers, const struct aie_counter *counter, bool is_stop)
{
    unsigned pair = counter->number / 2u;
    uint32_t control = pair < AIE_COUNTER_PAIRS ? aie_modules[counter->module].controls[pair] : 0;
    return control ? byte_at(registers, counter, control, counter->number % 2u * 2 + is_stop) : UNKNOWN;
}

bool aie_apply_writes(const struct aie_registers *registers, struct aie_counter *counter, struct arena *arena)
{
    int start = event_of(registers, counter, false), stop = event_of(registers, counter, true);
    if (start == UNKNOWN || stop == UNKNOWN) {
        apply_selection(registers, counter);
        return false;
    }
    if (start == 0) {
        make_unknown(counter, "no event");
    } else if (counter->module == AIE_CORE || counter->module == AIE_MEMORY) {
        if (start == stop)
            apply_core_event(registers, counter, start);
    } else if (start != stop) {
        make_unknown(counter, arena_format(arena, "from event %d to event %d", start, stop));
    } else {
        bool has_name = counter->module == AIE_MEMORY_TILE ? apply_memory_tile_event(counter, start)
                                                           : apply_shim_event(registers, counter, start, arena);
        if (!has_name)
            make_unknown(counter, arena_format(arena, "event %d", start));
    }
    return true;
}
