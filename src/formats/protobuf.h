/* Protobuf's wire format, written to room that the caller has reserved. Each function returns the new end. */
#ifndef FORMATS_PROTOBUF_H
#define FORMATS_PROTOBUF_H

#include "base/put.h"

/* The most that a field takes, besides its text. */
enum { PROTOBUF_FIELD_BYTES = 12 };
enum { PROTOBUF_VARINT = 0, PROTOBUF_FIXED64 = 1, PROTOBUF_BYTES = 2 };

static inline char *protobuf_number(char *at, unsigned field, uint64_t value)
{
    return put_varint(put_varint(at, field << 3 | PROTOBUF_VARINT), value);
}

/* `value` is a uint64_t or a double. */
static inline char *protobuf_fixed64(char *at, unsigned field, const void *value)
{
    at = put_varint(at, field << 3 | PROTOBUF_FIXED64);
    return put_bytes(at, value, 8);
}

/* Leaves out NULL. */
static inline char *protobuf_text(char *at, unsigned field, const char *text)
{
    if (!text)
        return at;
    size_t length = strlen(text);
    at = put_varint(put_varint(at, field << 3 | PROTOBUF_BYTES), length);
    return put_bytes(at, text, length);
}

/* Starts a nested message. Give what this returns to protobuf_close() as `start`. */
static inline char *protobuf_open(char *at, unsigned field)
{
    return put_varint(at, field << 3 | PROTOBUF_BYTES) + 1;
}

/* One byte was left for the length, which is enough for nearly all messages. */
static inline char *protobuf_close(char *start, char *end)
{
    size_t length = (size_t)(end - start), more = 0;
    for (size_t rest = length >> 7; rest > 0; rest >>= 7)
        more++;
    if (more > 0)
        memmove(start + more, start, length);
    put_varint(start - 1, length);
    return end + more;
}

#endif
