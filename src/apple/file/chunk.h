/* The chunks that a version 3 file is made of. */
#ifndef APPLE_FILE_CHUNK_H
#define APPLE_FILE_CHUNK_H

#include <stdbool.h>
#include <stdint.h>

enum kdebug_tag {
    KDEBUG_V1 = 0x55aa0101,
    KDEBUG_V2 = 0x55aa0200,
    KDEBUG_V3 = 0x55aa0300,
    TAG_CPU_MAP = 0x1c00,
    TAG_THREAD_MAP = 0x1d00,
    TAG_RECORDS = 0x1e00,
    TAG_COMPRESSED_RECORDS = 0x1f00,
    TAG_PADDING = 0x2000,
    TAG_OTHER_RECORDS = 0x51f6,
    TAG_NESTED_FILE = 0x5203,
    TAG_IMAGES = 0x8004,
    TAG_KEXTS = 0x8005,
    TAG_CODES = 0x800f,
    TAG_PROCESSES = 0x8010,
    TAG_LOG_EVENTS = 0x8011,
    TAG_LOG_STRINGS = 0x8012,
    TAG_MACHINE = 0x8c00,
    TAG_CPU_TRACE_FILE = 0x1000a,
    TAG_MACH_CALLS = 0x12001,
};

/* Sizes in bytes. The payload of a chunk of records has a prefix before the first one. */
enum { KDEBUG_CHUNK_HEADER = 16, KDEBUG_RECORDS_PREFIX = 8, KDEBUG_COMPRESSED_PREFIX = 12 };
/* The payload of a file header has this much before its own chunks. */
enum { KDEBUG_V3_HEADER_FIELDS = 40 };

/* Chunks start at multiples of 8. */
static inline uint64_t kdebug_padded(uint64_t offset)
{
    return (offset + 7) & ~UINT64_C(7);
}

struct kdebug_chunk {
    uint64_t offset; /* of its header */
    uint64_t length; /* of its payload */
    uint32_t tag;
    uint16_t major, minor;
    unsigned depth; /* how many nested files and lists hold it */
};

static inline uint64_t kdebug_chunk_end(const struct kdebug_chunk *chunk)
{
    return chunk->offset + KDEBUG_CHUNK_HEADER + chunk->length;
}

/* Whatever its tag, the payload is more chunks. */
static inline bool kdebug_chunk_is_list(const struct kdebug_chunk *chunk)
{
    return chunk->major & 0x8000;
}

static inline bool kdebug_chunk_is(const struct kdebug_chunk *chunk, uint32_t tag)
{
    return chunk->tag == tag && !kdebug_chunk_is_list(chunk);
}

struct kdebug_chunk_kind {
    uint32_t tag;
    enum { CHUNK_BINARY, CHUNK_BULK /* may be gigabytes */, CHUNK_DOCUMENT /* a property list or JSON */ } content;
    const char *name;
};

/* NULL for an unknown tag. */
const struct kdebug_chunk_kind *kdebug_chunk_kind(uint32_t tag);
/* "unknown" for an unknown tag. */
const char *kdebug_chunk_name(uint32_t tag);

/* For messages: "chunk 0x1e00 (records) at offset 4096". */
struct kdebug_chunk_label {
    char text[128];
};
struct kdebug_chunk_label kdebug_chunk_label(const struct kdebug_chunk *chunk);

#endif
