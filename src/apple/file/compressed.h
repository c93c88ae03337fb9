/* The record compression of `ktrace compress`: each record is told as changes to one of the 16 before it. */
#ifndef APPLE_FILE_COMPRESSED_H
#define APPLE_FILE_COMPRESSED_H

#include "tickscope/kdebug.h"

enum { KDEBUG_HISTORY = 16, KDEBUG_COMPRESSED_FIELDS = 6 };

/* Zeroed at the start of each chunk. */
struct kdebug_history {
    uint64_t timestamp;
    uint64_t fields[KDEBUG_HISTORY][KDEBUG_COMPRESSED_FIELDS];
    unsigned newest;
    enum { KDEBUG_UNDAMAGED, KDEBUG_BLANK, KDEBUG_GARBAGE } damage; /* what was found in place of a record */
};

/* Decodes the record at `at`. Returns what follows it. Returns NULL, with no change, if it does not end by `end`;
 * and NULL, with `damage` set, if it is no record. */
const uint8_t *kdebug_expand(struct kdebug_history *history, const uint8_t *at, const uint8_t *end,
                             tks_kdebug_record *record);

#endif
