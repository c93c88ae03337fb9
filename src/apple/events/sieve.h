/* Drops the records that a filter has no use for, about as fast as they can be read. */
#ifndef APPLE_EVENTS_SIEVE_H
#define APPLE_EVENTS_SIEVE_H

#include "tickscope/kdebug.h"

/* The vector path reads a table's entries as 32-bit words. */
enum { KDEBUG_SUBCLASSES = 1 << 16, KDEBUG_SIEVE_TABLE_BYTES = KDEBUG_SUBCLASSES + 3 };

/* A record passes if its time is in the range, and its subclass's entry of `table` has one of the wanted bits. */
struct kdebug_sieve {
    const uint8_t *table;
    uint64_t tid;
    uint8_t wanted_of_tid, wanted_of_others;
    uint64_t first_tick, last_tick; /* both included */
    bool uses_vectors;
};

/* Copies those that pass to `kept`, which may be `records`. Returns how many they are. */
size_t kdebug_sift(const struct kdebug_sieve *sieve, const tks_kdebug_record *records, size_t count,
                   tks_kdebug_record *kept);

#endif
