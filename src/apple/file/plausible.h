/* What a record can look like. Records have no checksum, so this is all that tells them from other bytes.
 * `word` is 4 or 8, as in struct kdebug_container. */
#ifndef APPLE_FILE_PLAUSIBLE_H
#define APPLE_FILE_PLAUSIBLE_H

#include "base/bytes.h"
#include "tickscope/kdebug.h"

#include <string.h>

enum { KDEBUG_MAX_CPUS = 4096 };

static inline tks_kdebug_record kdebug_record_at(const uint8_t *at, size_t word)
{
    if (word == 4)
        return (tks_kdebug_record){.timestamp = load64(at) << 8 >> 8,
                                   .cpu = at[7],
                                   .arguments = {load32(at + 8), load32(at + 12), load32(at + 16), load32(at + 20)},
                                   .tid = load32(at + 24),
                                   .debugid = load32(at + 28)};
    tks_kdebug_record record;
    memcpy(&record, at, sizeof record);
    return record;
}

/* No kernel writes a record that fails this. */
static inline bool kdebug_is_possible(const tks_kdebug_record *record)
{
    bool is_blank = record->timestamp == 0 && record->debugid == 0;
    return record->unused == 0 && record->cpu < KDEBUG_MAX_CPUS && !is_blank;
}

/* Apple assigns no class 0. A record whose end was overwritten with zeros has it. */
static inline bool kdebug_has_class(const tks_kdebug_record *record)
{
    return record->debugid >> 24 != 0;
}

/* Ticks count from boot, so those of one trace are rarely more than a factor of two apart. */
static inline bool kdebug_is_near(uint64_t time, uint64_t other)
{
    return time != 0 && other != 0 && time / 2 <= other && other / 2 <= time;
}

/* Whether `time` is 256 times `before`, and then days later on the fastest clock. Nearly all random bytes are. */
static inline bool kdebug_is_leap(uint64_t before, uint64_t time)
{
    return time >> 8 > before && (time >> 8) - before > UINT64_C(1) << 40;
}

#endif
