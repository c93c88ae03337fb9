/* Which code object each load event of an .rgp capture is about. An event names only the hash of a pipeline. */
#ifndef GPU_CAPTURE_CONTAINER_RGP_CODE_H
#define GPU_CAPTURE_CONTAINER_RGP_CODE_H

#include "gpu/capture/container/container.h"

struct rgp_load_event {
    uint64_t address;
    uint64_t hash[2];
};

typedef ARRAY(struct rgp_load_event) rgp_load_events;

/* Gives the container its loads, all in group 0, and its streams their chip. */
bool rgp_load_code(struct att_container *container, const rgp_load_events *events, tks_error *error);

#endif
