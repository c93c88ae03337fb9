#include "gpu/export/dump_log.h"

#include "base/put.h"

enum { MORE = 0x80, MAX_NUMBER_BYTES = 10 };

bool dump_log_add(struct dump_log *log, const uint64_t *row, size_t columns)
{
    if (!ARRAY_RESERVE(&log->bytes, log->bytes.count + columns * MAX_NUMBER_BYTES))
        return false;
    char *at = log->bytes.items + log->bytes.count;
    for (size_t i = 0; i < columns; i++) {
        /* The sign goes into the lowest bit. */
        uint64_t change = row[i] - log->last[i];
        log->last[i] = row[i];
        at = put_varint(at, change << 1 ^ -(change >> 63));
    }
    log->bytes.count = (size_t)(at - log->bytes.items);
    return true;
}

bool dump_log_next(struct dump_log_reader *reader, size_t columns)
{
    if (reader->at == reader->log->bytes.count)
        return false;
    const uint8_t *bytes = (const uint8_t *)reader->log->bytes.items, *at = bytes + reader->at;
    for (size_t i = 0; i < columns; i++) {
        uint64_t number = *at % MORE;
        for (unsigned shift = 7; *at++ >= MORE; shift += 7)
            number |= (uint64_t)(*at % MORE) << shift;
        reader->row[i] += number >> 1 ^ -(number & 1);
    }
    reader->at = (size_t)(at - bytes);
    return true;
}
