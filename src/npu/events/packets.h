/* Sorts the packets of a trace buffer into the capture's units. */
#ifndef NPU_EVENTS_PACKETS_H
#define NPU_EVENTS_PACKETS_H

#include "npu/events/capture.h"

/* Fails if no file has a packet. Damage is one of the capture's problems. */
bool read_packets(struct event_capture *capture, const struct event_source *source, tks_error *error);

#endif
