/* What a design sets up for tracing: the events of each unit's slots, and the ports behind those events. */
#ifndef NPU_EVENTS_DESIGN_DESIGN_H
#define NPU_EVENTS_DESIGN_DESIGN_H

#include "base/id_map.h"
#include "npu/events/hardware.h"

/* Offsets from a module's Trace_Control0. */
enum { TRACE_CONTROL0 = 0, TRACE_CONTROL1 = 4, TRACE_EVENT0 = 0x10, TRACE_EVENT1 = 0x14 };

/* What a port of a tile's stream switch leads to. */
enum port_bundle {
    BUNDLE_NOT_SET,
    BUNDLE_BY_INDEX, /* `number` is the port's index in the switch, as the registers have it */
    BUNDLE_CORE,
    BUNDLE_DMA,
    BUNDLE_CONTROL,
    BUNDLE_FIFO,
    BUNDLE_SOUTH,
    BUNDLE_WEST,
    BUNDLE_NORTH,
    BUNDLE_EAST,
    BUNDLE_TRACE,
};

struct design_port {
    enum port_bundle bundle;
    unsigned number;
    bool is_master; /* data leaves the switch there */
};

struct design_slot {
    const char *name; /* where the design gives a name and no number */
    uint8_t number;
    bool is_of_core; /* the core sends the event to the memory module's unit, and the number is the core's */
};

struct design_unit {
    struct event_place place;
    struct design_slot slots[EVENT_SLOTS];
    struct design_port ports[EVENT_PORTS];
    bool has_mode, has_packet_type;
    enum event_mode mode;
    unsigned packet_type;
};

/* Zeroed is empty. A lack of memory stays in the arena. */
struct event_design {
    enum event_generation generation;
    bool is_npu1;             /* where designs start at the array's column 1 */
    uint64_t buffer_length;   /* in bytes or in words, as versions of mlir-aie differ; 0 if it is not known */
    bool has_unplaced_unit;   /* it traces a tile whose place the compiler chooses */
    struct id_map units;      /* by event_place_key() */
    struct design_unit spare; /* stands in for a unit that could not be added */
    struct arena arena;
};

/* Adds the unit if it is new. */
struct design_unit *design_unit_at(struct event_design *design, struct event_place place);
/* NULL unless a unit is there and watches something. */
const struct design_unit *design_traced_unit(const struct event_design *design, struct event_place place);
bool design_unit_is_traced(const struct design_unit *unit);
size_t design_count_traced(const struct event_design *design);

/* Sets the bits of `mask` in one of a unit's TRACE_ registers, or in a register that selects four ports. */
void design_set_trace_register(struct design_unit *unit, uint32_t offset, uint32_t value, uint32_t mask);
void design_select_ports(struct design_unit *unit, unsigned first_port, uint32_t value, uint32_t mask);

/* A write to any register of the array. The address holds the column and row. */
void design_write(struct event_design *design, uint32_t address, uint32_t value, uint32_t mask);
uint32_t design_address(const struct event_design *design, uint32_t column, uint32_t row, uint32_t offset);

void design_free(struct event_design *design);

#endif
