/* Little-endian loads and bit fields. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Tickscope needs a little-endian processor"
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))

static inline uint16_t load16(const uint8_t *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint32_t load32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint64_t load64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* Bits `low` to `high` inclusive, as hardware manuals write them. At most 32 bits. */
static inline uint32_t bits(uint64_t word, unsigned low, unsigned high)
{
    return (uint32_t)((word >> low) & ((UINT64_C(2) << (high - low)) - 1));
}

/* Sets the top bit of the first byte of `word` that equals `byte`, and perhaps of later ones. */
static inline uint64_t mark_byte(uint64_t word, uint8_t byte)
{
    const uint64_t ones = UINT64_MAX / 255;
    word ^= ones * byte;
    return (word - ones) & ~word & ones << 7;
}

/* For sums of values from a trace, where damage must not cause undefined behaviour. */
static inline int64_t wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

#endif
