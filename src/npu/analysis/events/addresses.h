/* Where in its program a core in event-PC mode was while its slots held. */
#ifndef NPU_ANALYSIS_EVENTS_ADDRESSES_H
#define NPU_ANALYSIS_EVENTS_ADDRESSES_H

#include "npu/events/capture.h"

struct address_row {
    const struct event_unit *unit;
    const struct core_function *function; /* NULL if it is not known */
    uint32_t address;
    int64_t cycles; /* in which any slot held */
    int64_t slot_cycles[EVENT_SLOTS];
};

typedef ARRAY(struct address_row) address_rows;

/* A row for each address, or for each function where those are known. They come by unit, and the most cycles first.
 * False when memory runs out. */
bool count_addresses(const struct event_capture *capture, bool by_function, address_rows *rows);

#endif
