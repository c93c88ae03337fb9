/* What a slot of a trace unit watches, and what that means for the analyses. */
#ifndef NPU_EVENTS_SLOTS_H
#define NPU_EVENTS_SLOTS_H

#include "npu/events/hardware.h"

enum slot_role {
    ROLE_OTHER,
    ROLE_UNUSED,
    ROLE_KERNEL_BEGIN, /* event0() in a kernel */
    ROLE_KERNEL_END,   /* event1() */
    ROLE_FUNCTION_CALL,
    ROLE_FUNCTION_RETURN,
    ROLE_VECTOR,
    ROLE_MEMORY_STALL,
    ROLE_STREAM_STALL,
    ROLE_CASCADE_STALL,
    ROLE_LOCK_STALL,
    ROLE_BANK_CONFLICT,
    ROLE_PORT_RUNNING,
    ROLE_INPUT_STARVED,  /* a channel into the tile's memory has room, and gets no data */
    ROLE_OUTPUT_BLOCKED, /* a channel out of it has data that nobody takes */
};

/* Seen from the tile's memory or core. A port that only joins two switches has neither. */
enum port_direction { DIRECTION_UNKNOWN, DIRECTION_INPUT, DIRECTION_OUTPUT };

struct event_slot {
    const char *event; /* letters, digits and underscores: "LOCK_STALL", or "SLOT_3" without a design */
    const char *port;  /* of a port's event: "DMA input 0"; NULL if it is not known */
    enum port_direction direction;
    enum slot_role role;
};

/* The number of the port whose state the event is; -1 for another event. */
int event_port_number(const char *event);
enum slot_role event_role(const char *event, enum port_direction direction);
/* "input", "output" or NULL. */
const char *port_direction_name(enum port_direction direction);

#endif
