#include "apple/file/compressed.h"

#include "base/bytes.h"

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

const uint8_t *kdebug_expand(struct kdebug_history *history, const uint8_t *at, const uint8_t *end,
                             tks_kdebug_record *record)
{
    if (end - at < 2)
        return NULL;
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
