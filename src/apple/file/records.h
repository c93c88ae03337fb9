/* Reading the records of a container, a batch at a time. */
#ifndef APPLE_FILE_RECORDS_H
#define APPLE_FILE_RECORDS_H

#include "apple/file/container.h"

/* Sets `records` and `count`, and passes what is no record. False if no whole record is left of the chunk or trace.
 * No batch spans a gap. */
bool kdebug_read_batch(struct kdebug_container *container);

#endif
