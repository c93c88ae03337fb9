/* Decides which ELF is the program of each core in event-PC mode. */
#ifndef NPU_EVENTS_PROGRAMS_H
#define NPU_EVENTS_PROGRAMS_H

#include "npu/events/capture.h"

/* The units must be sorted, and have their modes. Fails only if the user's own ELF cannot be used. */
bool read_programs(struct event_capture *capture, const struct event_source *source, tks_error *error);
/* NULL if the core has none. */
const struct core_program *program_of_core(const struct event_capture *capture, unsigned column, unsigned row);

#endif
