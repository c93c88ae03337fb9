/* The first word of a trace packet, which names the unit that sent it. */
#ifndef NPU_EVENTS_HEADER_H
#define NPU_EVENTS_HEADER_H

#include "base/bytes.h"
#include "npu/events/hardware.h"

enum { PACKET_WORDS = 8, PACKET_PAYLOAD_BYTES = 28 };

/* Software chooses the type. These are the usual choices. */
enum { PACKET_OF_CORE = 0, PACKET_OF_MEMORY = 1, PACKET_OF_MEMORY_TILE = 3 };

#define HEADER_USED_BITS UINT32_C(0x8fff701f)

static inline bool header_is_valid(uint32_t word)
{
    return (word & ~HEADER_USED_BITS) == 0 && __builtin_parity(word) == 1;
}

/* The header without its parity and routing id: all packets of one unit have the same. */
static inline uint32_t header_sender(uint32_t header)
{
    return header & 0x0fff7000;
}

static inline unsigned header_type(uint32_t header)
{
    return bits(header, 12, 14);
}

static inline struct event_place header_place(uint32_t header)
{
    struct event_place place = {MODULE_CORE, bits(header, 21, 27), bits(header, 16, 20)};
    if (place.row == 0)
        place.module = MODULE_INTERFACE;
    else if (header_type(header) == PACKET_OF_MEMORY)
        place.module = MODULE_MEMORY;
    else if (header_type(header) == PACKET_OF_MEMORY_TILE)
        place.module = MODULE_MEMORY_TILE;
    return place;
}

/* Small numbers are valid headers too, but no interface tile gives its packets the type of a core. */
static inline bool header_is_usual(uint32_t word)
{
    return header_is_valid(word) && (header_place(word).row > 0 || header_type(word) > PACKET_OF_MEMORY);
}

/* True of most payload words. Round numbers such as 100000 are valid headers, but the numbers beside them in a table
 * are small or round too. */
static inline bool word_looks_like_frames(uint32_t word)
{
    return word >> 24 != 0 && (word & ~HEADER_USED_BITS) != 0;
}

#endif
