#include "npu/setup/counters.h"

#include <string.h>
#include <strings.h>

enum { FIRST_MEMORY_TILE_ROW = 1, CONFLICT_BANKS = 0x94514, CONFLICT_COUNTER = 4 };

const struct aie_module_facts aie_modules[AIE_MODULE_COUNT] = {
    [AIE_SHIM] = {"shim", "interface_tile", 0x31020, {0x31000, 0x3100c, 0x31014}},
    [AIE_CORE] = {"core", "aie", 0x37520, {0x37500, 0x37504}},
    [AIE_MEMORY] = {"mem", "aie_memory", 0x11020, {0x11000, 0x1100c}},
    [AIE_MEMORY_TILE] = {"memtile", "memory_tile", 0x91020, {0x91000, 0x91004, 0x9100c}},
    [AIE_PLIO] = {"plio", "plio", 0x31020, {0x31000, 0x3100c, 0x31014}},
    [AIE_UNKNOWN_MODULE] = {"unknown", "unknown", 0, {0}},
};

const char *const aie_event_names[AIE_EVENT_COUNT] = {
    [AIE_RUNNING] = "r",
    [AIE_STALLED] = "s",
    [AIE_LOCK] = "lock",
    [AIE_MEMORY_STARVATION] = "memory_starvation",
    [AIE_STREAM_STARVATION] = "stream_starvation",
    [AIE_MEMORY_BACKPRESSURE] = "memory_backpressure",
    [AIE_STREAM_BACKPRESSURE] = "stream_backpressure",
    [AIE_CONFLICT] = "memory_conflict",
    [AIE_TOTAL] = "total",
    [AIE_GROUP_STALL] = "group_stall",
    [AIE_MEMORY_STALL] = "memory_stall",
    [AIE_STREAM_STALL] = "stream_stall",
    [AIE_CASCADE_STALL] = "cascade_stall",
    [AIE_LOCK_STALL] = "lock_stall",
    [AIE_LOCK_INPUT_0] = "lock_starvation_ch0",
    [AIE_LOCK_INPUT_1] = "lock_starvation_ch1",
    [AIE_LOCK_OUTPUT_0] = "lock_backpressure_ch0",
    [AIE_LOCK_OUTPUT_1] = "lock_backpressure_ch1",
};

const struct aie_geometry aie_ve2 = {.column_shift = 25, .row_shift = 20, .first_core_row = 3};

/* `ports` has a byte for each watched stream port. A control word has a start and a stop event for each of two
 * counters; equal ones count the cycles in which the event holds. */
// clang-format off
#define ALL_RUNNING \
    {{AIE_READ, 0, AIE_RUNNING}, {AIE_READ, 1, AIE_RUNNING}, {AIE_WRITE, 0, AIE_RUNNING}, {AIE_WRITE, 1, AIE_RUNNING}}
#define PEAK(way) {{way, 0, AIE_RUNNING}, {way, 0, AIE_STALLED}, {way, 1, AIE_RUNNING}, {way, 1, AIE_STALLED}}
#define DETAILED(way, channel, starvation, backpressure) \
    {{way, channel, AIE_RUNNING}, {way, channel, AIE_LOCK}, {way, channel, starvation}, {way, channel, backpressure}}
#define DETAILED_READ(channel) DETAILED(AIE_READ, channel, AIE_MEMORY_STARVATION, AIE_STREAM_BACKPRESSURE)
#define DETAILED_WRITE(channel) DETAILED(AIE_WRITE, channel, AIE_STREAM_STARVATION, AIE_MEMORY_BACKPRESSURE)

static const struct aie_metric_set sets[] = {
    {"ddr_bandwidth",                -1, 0x25230905, {0x8a8a8686, 0x92928e8e}, ALL_RUNNING},
    {"read_bandwidth",               -1, 0x25230905, {0x8a8a8686, 0x92928e8e}, ALL_RUNNING},
    {"write_bandwidth",              -1, 0x25230905, {0x8a8a8686, 0x92928e8e}, ALL_RUNNING},
    {"peak_read_bandwidth",          -1, 0x00000905, {0x87878686, 0x8b8b8a8a}, PEAK(AIE_READ)},
    {"peak_write_bandwidth",         -1, 0x00002523, {0x87878686, 0x8b8b8a8a}, PEAK(AIE_WRITE)},
    {"detailed_ddr_read_bandwidth",   0, 0x00000005, {0x1c1c8686, 0x20202424}, DETAILED_READ(0)},
    {"detailed_ddr_read_bandwidth",   1, 0x00000009, {0x1d1d8686, 0x21212525}, DETAILED_READ(1)},
    {"detailed_ddr_write_bandwidth",  0, 0x00000023, {0x1a1a8686, 0x22221e1e}, DETAILED_WRITE(0)},
    {"detailed_ddr_write_bandwidth",  1, 0x00000025, {0x1b1b8686, 0x23231f1f}, DETAILED_WRITE(1)},
};

/* compute_io_bound. A core has too few counters, so its four stalls are broadcast to its memory module and counted
 * there. Core counters 0 and 1 (control 0x37500) stay untouched: the driver's ECC scrubbing owns them. */
static const struct aie_write compute_writes[] = {
    {0x38028, 0x80000000}, {0x3802c, 0x80003fff},                            /* the PC range: all of the program */
    {0x34508, 0xf},                                                          /* the stalls of the group event */
    {0x3404c, 0x18}, {0x34048, 0x19}, {0x34044, 0x1a}, {0x34040, 0x17},      /* one broadcast for each stall */
    {0x34050, 0xf000}, {0x34060, 0xf000}, {0x34070, 0xf000}, {0x34084, 0xf000}, /* they go east only */
    {0x37528, 0}, {0x3752c, 0}, {0x37504, 0x16161515},                       /* core counters 2 and 3 */
    {0x14050, 0xf000}, {0x14060, 0xf000}, {0x14070, 0xf000}, {0x14080, 0xf000}, /* and no further */
    {0x11020, 0}, {0x11024, 0}, {0x11028, 0}, {0x1102c, 0},                  /* the memory module's counters */
    {0x11000, 0x7a7a7777}, {0x1100c, 0x78787979},
};
// clang-format on

static const struct aie_counter compute_counters[] = {
    {.module = AIE_CORE, .number = 2, .event = AIE_TOTAL},
    {.module = AIE_CORE, .number = 3, .event = AIE_GROUP_STALL},
    {.module = AIE_MEMORY, .number = 0, .event = AIE_MEMORY_STALL},
    {.module = AIE_MEMORY, .number = 1, .event = AIE_STREAM_STALL},
    {.module = AIE_MEMORY, .number = 2, .event = AIE_CASCADE_STALL},
    {.module = AIE_MEMORY, .number = 3, .event = AIE_LOCK_STALL},
};

const struct aie_metric_set *aie_metric_set(const char *name, unsigned channel)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (strcasecmp(sets[i].name, name) == 0 && (sets[i].channel < 0 || sets[i].channel == (int)channel))
            return &sets[i];
    return NULL;
}

const char *aie_metric_set_names(struct arena *arena)
{
    const char *names = "plio_read_bandwidth, off";
    for (size_t i = COUNT_OF(sets); names && i-- > 0;)
        if (sets[i].channel <= 0)
            names = arena_format(arena, "%s, %s", sets[i].name, names);
    return names ? names : "";
}

bool aie_is_plain_bandwidth(const char *name)
{
    const struct aie_metric_set *set = aie_metric_set(name, 0);
    return set && set->counters[1].event == AIE_RUNNING;
}

static bool is_name(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(text, name, length) == 0;
}

enum aie_module aie_module_named(const char *name, size_t length)
{
    enum aie_module module = 0;
    while (module < AIE_UNKNOWN_MODULE && !is_name(name, length, aie_modules[module].head_name) &&
           !is_name(name, length, aie_modules[module].pr35_name))
        module++;
    return module;
}

uint32_t aie_tile_address(const struct aie_geometry *geometry, unsigned column, unsigned row)
{
    return column << geometry->column_shift | row << geometry->row_shift;
}

uint32_t aie_counter_address(const struct aie_geometry *geometry, const struct aie_counter *counter)
{
    return aie_tile_address(geometry, counter->column, counter->row) |
           (aie_modules[counter->module].first_counter + 4u * counter->number);
}

static bool add_write(struct aie_setup *setup, uint32_t address, uint32_t value)
{
    return ARRAY_PUSH(&setup->writes, (struct aie_write){address, value});
}

bool aie_setup_add_interface(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                             const struct aie_metric_set *set)
{
    uint32_t tile = aie_tile_address(geometry, column, 0);
    bool ok = add_write(setup, tile | AIE_PORT_SELECTION, set->ports);
    for (size_t i = 0; ok && i < COUNT_OF(set->counters); i++) {
        struct aie_counter counter = {.column = (uint8_t)column,
                                      .number = (uint8_t)i,
                                      .channel = set->counters[i].channel,
                                      .module = AIE_SHIM,
                                      .direction = set->counters[i].direction,
                                      .event = set->counters[i].event,
                                      .metric_set = set->name};
        counter.address = aie_counter_address(geometry, &counter);
        ok = add_write(setup, counter.address, 0) && ARRAY_PUSH(&setup->counters, counter);
    }
    for (size_t pair = 0; ok && pair < COUNT_OF(set->controls); pair++)
        ok = add_write(setup, tile | aie_modules[AIE_SHIM].controls[pair], set->controls[pair]);
    return ok;
}

bool aie_setup_add_compute(struct aie_setup *setup, const struct aie_geometry *geometry)
{
    uint32_t tile = aie_tile_address(geometry, 0, geometry->first_core_row);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(compute_writes); i++)
        ok = add_write(setup, tile | compute_writes[i].address, compute_writes[i].value);
    for (size_t i = 0; ok && i < COUNT_OF(compute_counters); i++) {
        struct aie_counter counter = compute_counters[i];
        counter.row = (uint8_t)geometry->first_core_row;
        counter.direction = AIE_NO_DIRECTION;
        counter.metric_set = "compute_io_bound";
        counter.address = aie_counter_address(geometry, &counter);
        ok = ARRAY_PUSH(&setup->counters, counter);
    }
    return ok;
}

bool aie_port_list_add(struct aie_port_list *list, uint8_t port)
{
    if (memchr(list->ports, port, list->count))
        return true;
    if (list->count == AIE_PORTS_PER_TILE)
        return false;
    list->ports[list->count++] = port;
    return true;
}

/* Clears the counter, and lists it. */
static bool add_counter(struct aie_setup *setup, const struct aie_geometry *geometry, struct aie_counter counter)
{
    counter.address = aie_counter_address(geometry, &counter);
    return add_write(setup, counter.address, 0) && ARRAY_PUSH(&setup->counters, counter);
}

/* Half of a control word: the event both starts and stops its counter. */
static uint32_t while_event(unsigned event)
{
    return event | event << 8;
}

/* `port` is the first of a pair of counters, which get the port's running event and the stalled one after it. */
static bool add_port(struct aie_setup *setup, const struct aie_geometry *geometry, struct aie_counter port,
                     unsigned running_event)
{
    uint32_t control =
        aie_tile_address(geometry, port.column, port.row) | aie_modules[port.module].controls[port.number / 2];
    port.direction = AIE_READ;
    port.event = AIE_RUNNING;
    if (!add_counter(setup, geometry, port))
        return false;
    port.number++;
    port.event = AIE_STALLED;
    if (!add_counter(setup, geometry, port))
        return false;
    return add_write(setup, control, while_event(running_event) | while_event(running_event + 1) << 16);
}

bool aie_setup_add_plio(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                        const struct aie_port_list *list)
{
    uint32_t selection = 0;
    for (size_t i = 0; i < list->count; i++)
        selection |= (uint32_t)(AIE_FIRST_SOUTH_PORT + list->ports[i]) << 8 * i;
    bool ok = add_write(setup, aie_tile_address(geometry, column, 0) | AIE_PORT_SELECTION, selection);
    for (unsigned i = 0; ok && i < list->count; i++) {
        struct aie_counter port = {.column = (uint8_t)column,
                                   .number = (uint8_t)(2 * i),
                                   .channel = list->ports[i],
                                   .module = AIE_PLIO,
                                   .metric_set = "plio_read_bandwidth"};
        ok = add_port(setup, geometry, port, AIE_SHIM_PORT_RUNNING + AIE_EVENTS_PER_PORT * i);
    }
    return ok;
}

/* As in AMD's plugin, the tile's port selection is left as the design has set it. */
bool aie_setup_add_input_ports(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                               const struct aie_port_list *list)
{
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        struct aie_counter port = {.column = (uint8_t)column,
                                   .row = FIRST_MEMORY_TILE_ROW,
                                   .number = (uint8_t)(2 * i),
                                   .channel = list->ports[i],
                                   .module = AIE_MEMORY_TILE,
                                   .metric_set = "input_ports"};
        ok = add_port(setup, geometry, port,
                      AIE_MEMORY_TILE_PORT_RUNNING + AIE_EVENTS_PER_PORT * (unsigned)list->ports[i]);
    }
    return ok;
}

bool aie_setup_add_conflicts(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                             unsigned row, uint8_t banks)
{
    uint32_t tile = aie_tile_address(geometry, column, row);
    struct aie_counter counter = {.column = (uint8_t)column,
                                  .row = (uint8_t)row,
                                  .number = CONFLICT_COUNTER,
                                  .module = AIE_MEMORY_TILE,
                                  .direction = AIE_NO_DIRECTION,
                                  .event = AIE_CONFLICT,
                                  .metric_set = "memory_conflicts"};
    if (!add_write(setup, tile | CONFLICT_BANKS, banks) || !add_counter(setup, geometry, counter))
        return false;
    uint32_t control = tile | aie_modules[AIE_MEMORY_TILE].controls[CONFLICT_COUNTER / 2];
    return add_write(setup, control, while_event(AIE_CONFLICT_EVENT));
}

void aie_setup_free(struct aie_setup *setup)
{
    free(setup->writes.items);
    free(setup->counters.items);
    arena_free(&setup->arena);
    *setup = (struct aie_setup){0};
}
