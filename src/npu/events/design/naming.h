/* Turns what a design gives a slot into its name, port and role. */
#ifndef NPU_EVENTS_DESIGN_NAMING_H
#define NPU_EVENTS_DESIGN_NAMING_H

#include "npu/events/design/design.h"
#include "npu/events/slots.h"

/* Without a unit, the slot is only numbered. Texts go in `arena`, which remembers a lack of memory. */
struct event_slot name_slot(const struct design_unit *unit, unsigned slot, enum event_generation generation,
                            struct arena *arena);

#endif
