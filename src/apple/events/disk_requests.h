/* Joins each disk request and its completion into one event. An error stays in the source. */
#ifndef APPLE_EVENTS_DISK_REQUESTS_H
#define APPLE_EVENTS_DISK_REQUESTS_H

#include "apple/events/decoder.h"
#include "apple/events/disk.h"

/* Gives an event for a completion, if the process that made the request is selected. */
const struct kdebug_event *kdebug_take_disk_record(struct kdebug_decoder *decoder, const tks_kdebug_record *record);
/* For a loss, after which a completion may belong to another request. Also frees their memory. */
void kdebug_forget_disk_requests(struct kdebug_decoder *decoder);

#endif
