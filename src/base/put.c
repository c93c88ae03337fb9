#include "base/put.h"

#include "base/text.h"

/* Eight decimal digits, the first in the lowest byte, by halving all parts of one word at once. */
static inline uint64_t eight_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (twos - 10 * tens) << 8;
}

static inline char *put_digits(char *at, uint64_t digits, unsigned skipped)
{
    digits = (digits | UINT64_C(0x3030303030303030)) >> 8 * skipped;
    memcpy(at, &digits, sizeof digits);
    return at + 8 - skipped;
}

static inline char *put_short(char *at, uint32_t value)
{
    uint64_t digits = eight_digits(value);
    return put_digits(at, digits, (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8);
}

char *put_u64(char *at, uint64_t value)
{
    enum { GROUP = 100000000 };
    if (value < 10) {
        *at = (char)('0' + value);
        return at + 1;
    }
    if (value < GROUP)
        return put_short(at, (uint32_t)value);
    return put_digits(put_u64(at, value / GROUP), eight_digits((uint32_t)(value % GROUP)), 0);
}

char *put_i64(char *at, int64_t value)
{
    *at = '-';
    return value < 0 ? put_u64(at + 1, -(uint64_t)value) : put_u64(at, (uint64_t)value);
}

/* Eight hex digits as text, the first in the lowest byte. */
static inline uint64_t eight_hex_digits(uint32_t value)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t spread = (value | (uint64_t)value << 16) & UINT64_C(0x0000ffff0000ffff);
    spread = (spread | spread << 8) & UINT64_C(0x00ff00ff00ff00ff);
    spread = (spread | spread << 4) & ones * 15;
    uint64_t is_letter = (spread + ones * 6) >> 4 & ones;
    return __builtin_bswap64(spread + ones * '0' + is_letter * ('a' - '0' - 10));
}

char *put_hex_digits(char *at, uint64_t value, unsigned count)
{
    for (unsigned i = count; i-- > 0; value >>= 4)
        at[i] = "0123456789abcdef"[value & 15];
    return at + count;
}

char *put_hex(char *at, uint64_t value)
{
    unsigned count = (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
    value <<= 64 - 4 * count;
    at = put_text(at, "0x");
    put_bytes(at, &(uint64_t){eight_hex_digits((uint32_t)(value >> 32))}, 8);
    if (count > 8)
        put_bytes(at + 8, &(uint64_t){eight_hex_digits((uint32_t)value)}, 8);
    return at + count;
}

char *put_uuid(char *at, const uint8_t uuid[16])
{
    for (unsigned i = 0; i < 16; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *at++ = '-';
        at = put_hex_digits(at, uuid[i], 2);
    }
    return at;
}

char *put_escaped(char *at, const void *bytes, size_t size, const char *kept)
{
    for (const char *text = bytes, *end = text + size; text < end;) {
        if (*text >= ' ' && *text <= '~') {
            *at++ = *text++;
            continue;
        }
        if (!*text) {
            text++;
            continue;
        }
        size_t length = strchr(kept, *text) ? 1 : text_printable_length(text, (size_t)(end - text));
        if (length > 0) {
            at = put_bytes(at, text, length);
            text += length;
        } else {
            at = put_hex_digits(put_text(at, "\\x"), (uint8_t)*text++, 2);
        }
    }
    return at;
}

struct hex_text hex_text(uint64_t value)
{
    struct hex_text result;
    *put_hex(result.text, value) = '\0';
    return result;
}
