/* The headers of version 1 and 2 files. */
#ifndef APPLE_FILE_RAW_HEADER_H
#define APPLE_FILE_RAW_HEADER_H

#include "apple/file/container.h"

/* These read up to the first record. An error stays in the source. */
void kdebug_read_v1_header(struct kdebug_container *container);
void kdebug_read_v2_header(struct kdebug_container *container);

#endif
