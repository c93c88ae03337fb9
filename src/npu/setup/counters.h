/* The performance counters of a VE2 array: where they are, and what a script sets up and reads. */
#ifndef NPU_SETUP_COUNTERS_H
#define NPU_SETUP_COUNTERS_H

#include "base/arena.h"

/* AIE_PLIO is an interface tile too, where it watches a port of the programmable logic in place of DDR's. */
enum aie_module { AIE_SHIM, AIE_CORE, AIE_MEMORY, AIE_MEMORY_TILE, AIE_PLIO, AIE_UNKNOWN_MODULE, AIE_MODULE_COUNT };

/* Of an interface tile: "input" comes from DDR. */
enum aie_direction { AIE_READ, AIE_WRITE, AIE_NO_DIRECTION };

enum aie_event {
    AIE_UNKNOWN_EVENT,
    /* of a DMA channel */
    AIE_RUNNING,
    AIE_STALLED,
    AIE_LOCK,
    AIE_MEMORY_STARVATION,
    AIE_STREAM_STARVATION,
    AIE_MEMORY_BACKPRESSURE,
    AIE_STREAM_BACKPRESSURE,
    /* of a memory tile's banks */
    AIE_CONFLICT,
    /* of a core */
    AIE_TOTAL,
    AIE_GROUP_STALL,
    AIE_MEMORY_STALL,
    AIE_STREAM_STALL,
    AIE_CASCADE_STALL,
    AIE_LOCK_STALL,
    /* the part of its lock stalls in which it lacks input, or room for output, on a DMA channel */
    AIE_LOCK_INPUT_0,
    AIE_LOCK_INPUT_1,
    AIE_LOCK_OUTPUT_0,
    AIE_LOCK_OUTPUT_1,
    AIE_EVENT_COUNT,
};

/* Offsets of registers within a tile, and numbers of events. A counter counts one event; a port's events come in
 * fours, and tell of the stream port that the tile's port selection names. */
enum {
    AIE_PORT_SELECTION = 0x3ff00,
    AIE_FIRST_SOUTH_PORT = 2, /* of the programmable logic, as a port selection names it */
    AIE_SHIM_PORT_RUNNING = 134,
    AIE_MEMORY_TILE_PORT_RUNNING = 80,
    AIE_EVENTS_PER_PORT = 4,
    AIE_CONFLICT_EVENT = 111,
    AIE_COUNTER_PAIRS = 3,
};

extern const struct aie_module_facts {
    const char *head_name, *pr35_name;
    uint32_t first_counter;
    /* For each pair of counters, the register with their start and stop events; 0 if there is no such pair. */
    uint32_t controls[AIE_COUNTER_PAIRS];
} aie_modules[AIE_MODULE_COUNT];

/* As the metadata spells them; NULL for the unknown one. */
extern const char *const aie_event_names[AIE_EVENT_COUNT];

struct aie_geometry {
    unsigned column_shift, row_shift, first_core_row;
};

extern const struct aie_geometry aie_ve2;

struct aie_counter {
    uint32_t address;
    uint8_t column, row, number, channel; /* the column is relative to the partition */
    enum aie_module module;
    enum aie_direction direction;
    enum aie_event event;
    const char *metric_set; /* may be NULL */

    /* Only readers of scripts set these: */
    const char *module_name, *event_name; /* what an unknown one is called, or NULL */
    bool lacks_module, lacks_event;       /* its label does not give them, so they are inferred */
};

struct aie_write {
    uint32_t address, value;
};

/* A tile's first four counters are enough for the running and stalled cycles of this many ports. */
enum { AIE_PORTS_PER_TILE = 2 };

/* The ports to watch on one tile. Zeroed is empty. */
struct aie_port_list {
    uint8_t ports[AIE_PORTS_PER_TILE], count;
};

/* False if the list has no room for it. */
bool aie_port_list_add(struct aie_port_list *list, uint8_t port);

/* What a script does with the hardware. Zeroed is empty. */
struct aie_setup {
    ARRAY(struct aie_write) writes;
    ARRAY(struct aie_counter) counters;
    struct arena arena;
};

/* A metric set of an interface tile. */
struct aie_metric_set {
    const char *name;
    int channel; /* -1 if the set covers both */
    uint32_t ports, controls[2];
    struct {
        enum aie_direction direction;
        uint8_t channel;
        enum aie_event event;
    } counters[4];
};

/* NULL if there is none of that name. */
const struct aie_metric_set *aie_metric_set(const char *name, unsigned channel);
/* All their names, for a message. */
const char *aie_metric_set_names(struct arena *arena);
/* Whether all four counters of the set count running cycles. */
bool aie_is_plain_bandwidth(const char *name);
/* By the name of either dialect; AIE_UNKNOWN_MODULE if there is none. */
enum aie_module aie_module_named(const char *name, size_t length);

uint32_t aie_tile_address(const struct aie_geometry *geometry, unsigned column, unsigned row);
uint32_t aie_counter_address(const struct aie_geometry *geometry, const struct aie_counter *counter);

/* These return false when memory runs out. */
bool aie_setup_add_interface(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                             const struct aie_metric_set *set);
bool aie_setup_add_compute(struct aie_setup *setup, const struct aie_geometry *geometry);
/* Counts the running and stalled cycles of one or two input ports: of the programmable logic, or of a memory tile. */
bool aie_setup_add_plio(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                        const struct aie_port_list *list);
bool aie_setup_add_input_ports(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                               const struct aie_port_list *list);
/* Counts the cycles in which one of a memory tile's `banks`, a bit for each, has a conflict. */
bool aie_setup_add_conflicts(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                             unsigned row, uint8_t banks);
void aie_setup_free(struct aie_setup *setup);

#endif
