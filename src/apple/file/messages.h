/* The messages of Instruments' live service that are not records: property lists and stackshots. A saved stream can
 * have them between any two records, with nothing to frame them. */
#ifndef APPLE_FILE_MESSAGES_H
#define APPLE_FILE_MESSAGES_H

#include "apple/file/container.h"

/* The first 8 bytes of each, as a number. */
#define KDEBUG_PLIST_START UINT64_C(0x30307473696c7062) /* "bplist00" */
#define KDEBUG_STACKSHOT_START UINT64_C(0x59a25807)

static inline bool kdebug_starts_message(uint64_t first_bytes)
{
    return first_bytes == KDEBUG_PLIST_START || first_bytes == KDEBUG_STACKSHOT_START;
}

/* If a whole message is next in the source, passes it. It waits for no byte after the message's last. */
bool kdebug_skip_message(struct kdebug_container *container);

#endif
