/* Writing text to room that the caller has reserved. Each function returns the new end, and may scribble on the
 * PUT_SLACK bytes after it. */
#ifndef BASE_PUT_H
#define BASE_PUT_H

#include "base/out.h"

enum { PUT_SLACK = 64, PUT_ESCAPED_GROWTH = 4 };

static inline char *put_bytes(char *at, const void *bytes, size_t size)
{
    memcpy(at, bytes, size);
    return at + size;
}

static inline char *put_text(char *at, const char *text)
{
    return put_bytes(at, text, strlen(text));
}

/* Spaces up to `width`, which is at most PUT_SLACK, after `used` columns. */
static inline char *put_padding(char *at, size_t used, size_t width)
{
    memset(at, ' ', PUT_SLACK);
    return used < width ? at + (width - used) : at;
}

/* Seven bits to a byte, the lowest first, as in protobuf. */
static inline char *put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

char *put_u64(char *at, uint64_t value);
char *put_i64(char *at, int64_t value);
/* Exactly `count` digits, and nothing after them. */
char *put_hex_digits(char *at, uint64_t value, unsigned count);
/* With 0x, and no leading zeros. */
char *put_hex(char *at, uint64_t value);
char *put_uuid(char *at, const uint8_t uuid[16]);
/* Bytes from a trace as printable UTF-8: zero bytes are left out, and what is not printable becomes \xNN, except the
 * characters of `kept`. */
char *put_escaped(char *at, const void *bytes, size_t size, const char *kept);

/* Room for `size` bytes at the end of `out`, or NULL; put_end() takes what was written there. */
static inline char *put_begin(struct out *out, size_t size)
{
    size += PUT_SLACK;
    bool fits = out->text.count + size <= out->text.capacity || out_make_room(out, size);
    return fits ? out->text.items + out->text.count : NULL;
}

static inline void put_end(struct out *out, const char *end)
{
    out->text.count = (size_t)(end - out->text.items);
}

struct hex_text {
    char text[20];
};

struct hex_text hex_text(uint64_t value);

#endif
