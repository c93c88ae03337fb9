#include "apple/file/compressed.h"

#include "apple/file/plausible.h"

enum mode { ZERO, SAME, OTHER_END, CHANGED };

/* The first byte's trailing zeros give the length; a zero byte is followed by all 64 bits. */
static inline const uint8_t *read_varint(const uint8_t *at, const uint8_t *end, bool is_signed, uint64_t *value)
{
    if (at == end)
        return NULL;
    unsigned size = (unsigned)__builtin_ctz(*at | 0x100u) + 1;
    if (end - at < (ptrdiff_t)size)
        return NULL;
    if (size == 9) {
        *value = load64(at + 1);
        return at + size;
    }
    uint64_t word = 0;
    if (LIKELY(end - at >= 8))
        word = load64(at);
    else
        memcpy(&word, at, size);
    unsigned unused = 64 - 8 * size;
    word <<= unused;
    *value = is_signed ? (uint64_t)((int64_t)word >> (unused + size)) : word >> (unused + size);
    return at + size;
}

/* Each number takes as few bytes as it can, so a record all but never ends with a zero byte. For one that does: it
 * was overwritten if more zeros follow, or if it ends with a zero that is written at full length. */
static NEVER_INLINE bool ends_in_zeros(const uint8_t *start, const uint8_t *after, const uint8_t *end)
{
    enum { ZERO_VARINT = 9, ZEROS_AFTER = 3 };
    if (after - start > ZERO_VARINT && load64(after - ZERO_VARINT) == 0)
        return true;
    return end - after >= ZEROS_AFTER && load16(after) == 0 && after[2] == 0;
}

const uint8_t *kdebug_expand(struct kdebug_history *history, const uint8_t *at, const uint8_t *end,
                             tks_kdebug_record *record)
{
    if (end - at < 2)
        return NULL;
    const uint8_t *start = at;
    unsigned control = load16(at);
    const uint64_t *reference = history->fields[(history->newest - (control >> 12)) % KDEBUG_HISTORY];
    uint64_t elapsed, fields[KDEBUG_COMPRESSED_FIELDS];
    at = read_varint(at + 2, end, false, &elapsed);
    if (!at)
        return NULL;
    for (unsigned i = 0; i < KDEBUG_COMPRESSED_FIELDS; i++) {
        enum mode mode = control >> 2 * i & 3;
        uint64_t change = 0;
        if (mode == CHANGED) {
            at = read_varint(at, end, true, &change);
            if (!at)
                return NULL;
        }
        fields[i] = mode == ZERO ? 0 : mode == OTHER_END ? reference[i] ^ 3 : reference[i] + change;
    }
    bool is_blank = UNLIKELY(at[-1] == 0) && ends_in_zeros(start, at, end);
    if (UNLIKELY(is_blank || fields[5] >> 32 >= KDEBUG_MAX_CPUS)) {
        history->damage = is_blank ? KDEBUG_BLANK : KDEBUG_GARBAGE;
        return NULL;
    }
    history->timestamp += elapsed;
    history->newest = (history->newest + 1) % KDEBUG_HISTORY;
    memcpy(history->fields[history->newest], fields, sizeof fields);
    *record = (tks_kdebug_record){.timestamp = history->timestamp,
                                  .arguments = {fields[0], fields[1], fields[2], fields[3]},
                                  .tid = fields[4],
                                  .debugid = (uint32_t)fields[5],
                                  .cpu = (uint32_t)(fields[5] >> 32)};
    return at;
}
