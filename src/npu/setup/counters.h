/* The performance counters of a VE2 array: where they are, and what a script sets up and reads. */
#ifndef NPU_SETUP_COUNTERS_H
#define NPU_SETUP_COUNTERS_H

#include "base/arena.h"

enum aie_module { AIE_SHIM, AIE_CORE, AIE_MEMORY, AIE_MEMORY_TILE, AIE_MODULE_COUNT };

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
    /* of a core */
    AIE_TOTAL,
    AIE_GROUP_STALL,
    AIE_MEMORY_STALL,
    AIE_STREAM_STALL,
    AIE_CASCADE_STALL,
    AIE_LOCK_STALL,
    AIE_EVENT_COUNT,
};

extern const struct aie_module_facts {
    const char *head_name, *pr35_name;
    uint32_t first_counter;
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
};

struct aie_write {
    uint32_t address, value;
};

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
/* By the name of either dialect; AIE_MODULE_COUNT if there is none. */
enum aie_module aie_module_named(const char *name, size_t length);

uint32_t aie_counter_address(const struct aie_geometry *geometry, const struct aie_counter *counter);

/* These return false when memory runs out. */
bool aie_setup_add_interface(struct aie_setup *setup, const struct aie_geometry *geometry, unsigned column,
                             const struct aie_metric_set *set);
bool aie_setup_add_compute(struct aie_setup *setup, const struct aie_geometry *geometry);
void aie_setup_free(struct aie_setup *setup);

#endif
