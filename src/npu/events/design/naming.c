#include "npu/events/design/naming.h"

enum { BUNDLES = BUNDLE_TRACE + 1 };

/* How many ports each bundle has. A switch numbers them in this order: core, DMA, control, FIFO, south, west, north,
 * east, trace. */
struct switch_layout {
    uint8_t slaves[BUNDLES], masters[BUNDLES];
};

#define PORTS(...)                                                                                                     \
    {                                                                                                                  \
        [BUNDLE_CORE] = __VA_ARGS__                                                                                    \
    }
static const struct switch_layout aie1_core = {PORTS(2, 2, 1, 2, 6, 4, 4, 4, 2), PORTS(2, 2, 1, 2, 4, 4, 6, 4)};
static const struct switch_layout aie1_interface = {PORTS(0, 0, 1, 2, 8, 4, 4, 4, 1), PORTS(0, 0, 1, 2, 6, 4, 6, 4)};
static const struct switch_layout aie2_core = {PORTS(1, 2, 1, 1, 6, 4, 4, 4, 2), PORTS(1, 2, 1, 1, 4, 4, 6, 4)};
static const struct switch_layout aie2_memory_tile = {PORTS(0, 6, 1, 0, 6, 0, 4, 0, 1), PORTS(0, 6, 1, 0, 4, 0, 6)};
static const struct switch_layout aie2_interface = {PORTS(0, 0, 1, 1, 8, 4, 4, 4, 2), PORTS(0, 0, 1, 1, 6, 4, 6, 4)};

static const struct switch_layout *layout_of(enum event_generation generation, enum event_module module)
{
    if (module == MODULE_MEMORY_TILE)
        return &aie2_memory_tile;
    if (generation == GENERATION_AIE1)
        return module == MODULE_INTERFACE ? &aie1_interface : &aie1_core;
    return module == MODULE_INTERFACE ? &aie2_interface : &aie2_core;
}

static struct design_port port_of_index(struct design_port port, const struct switch_layout *layout)
{
    const uint8_t *sizes = port.is_master ? layout->masters : layout->slaves;
    for (port.bundle = BUNDLE_CORE; port.bundle <= BUNDLE_TRACE; port.bundle++) {
        if (port.number < sizes[port.bundle])
            return port;
        port.number -= sizes[port.bundle];
    }
    return (struct design_port){0};
}

static void name_port(struct event_slot *slot, struct design_port port, enum event_module module, struct arena *arena)
{
    static const char *const names[BUNDLES] = {
        [BUNDLE_CORE] = "core",   [BUNDLE_DMA] = "DMA",     [BUNDLE_CONTROL] = "control",
        [BUNDLE_FIFO] = "FIFO",   [BUNDLE_SOUTH] = "south", [BUNDLE_WEST] = "west",
        [BUNDLE_NORTH] = "north", [BUNDLE_EAST] = "east",   [BUNDLE_TRACE] = "trace"};
    if (port.bundle == BUNDLE_NOT_SET)
        return;
    if (port.bundle != BUNDLE_DMA && port.bundle != BUNDLE_CORE) {
        slot->port = arena_format(arena, "%s %s %u", port.is_master ? "to" : "from", names[port.bundle], port.number);
        return;
    }
    /* The DMA of an interface tile writes to the host's memory, so what it takes leaves the array. */
    bool is_input = port.is_master != (module == MODULE_INTERFACE);
    slot->direction = is_input ? DIRECTION_INPUT : DIRECTION_OUTPUT;
    slot->port = arena_format(arena, "%s %s %u", names[port.bundle], port_direction_name(slot->direction), port.number);
}

static const char *event_of(const struct design_unit *unit, unsigned index, enum event_generation generation,
                            struct arena *arena)
{
    if (!unit)
        return arena_format(arena, "SLOT_%u", index);
    const struct design_slot *slot = &unit->slots[index];
    if (slot->name)
        return arena_string(arena, slot->name);
    const char *name = event_name(generation, slot->is_of_core ? MODULE_CORE : unit->place.module, slot->number);
    return name ? name : arena_format(arena, "EVENT_%u", slot->number);
}

struct event_slot name_slot(const struct design_unit *unit, unsigned slot, enum event_generation generation,
                            struct arena *arena)
{
    struct event_slot named = {.event = event_of(unit, slot, generation, arena)};
    if (!named.event)
        return (struct event_slot){.event = ""};
    int port_number = event_port_number(named.event);
    if (unit && port_number >= 0) {
        struct design_port port = unit->ports[port_number];
        if (port.bundle == BUNDLE_BY_INDEX)
            port = port_of_index(port, layout_of(generation, unit->place.module));
        name_port(&named, port, unit->place.module, arena);
    }
    named.role = event_role(named.event, named.direction);
    return named;
}
