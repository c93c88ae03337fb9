/* The three file formats around kdebug records. */
#ifndef APPLE_FILE_CONTAINER_H
#define APPLE_FILE_CONTAINER_H

#include "apple/file/chunk.h"
#include "apple/file/clock.h"
#include "apple/file/compressed.h"
#include "apple/file/document.h"
#include "apple/file/plausible.h"
#include "apple/file/source.h"
#include "apple/file/threads.h"

enum { KDEBUG_BATCH = 512, KDEBUG_MAX_NESTING = 32, KDEBUG_MAX_PAYLOAD = 256 << 20 };

struct kdebug_cpu {
    uint32_t number;
    bool is_coprocessor;
    char name[33];
};

/* A chunk whose payload is chunks. */
struct kdebug_nest {
    struct kdebug_chunk chunk;
    size_t outer_word;
};

struct kdebug_container {
    /* The caller sets these, and zeroes the rest: */
    struct kdebug_source *source;
    struct kdebug_threads *threads;
    struct kdebug_clock *clock;
    bool skips_records;
    bool keeps_known_threads; /* a thread map only adds */

    unsigned version;
    size_t word; /* 4 or 8 bytes: the size of the arguments of the records at hand */
    ARRAY(struct kdebug_cpu) cpus;
    struct kdebug_chunk chunk;
    const tks_kdebug_record *records; /* in the source's buffer if the file has them in our layout, else in `batch` */
    size_t count;
    tks_kdebug_record batch[KDEBUG_BATCH];
    uint64_t last_time; /* of the last record that was handed out, or 0 */
    /* Stretches that were left out as damaged. As after a loss, nothing should be paired across one. */
    uint64_t gap_count, time_before_gap;

    enum { AT_CHUNK_HEADER, AT_PAYLOAD, IN_RECORDS, IN_COMPRESSED_RECORDS, AT_END } state;
    uint64_t records_end;
    uint64_t no_message_before; /* an offset; see messages.h */
    struct kdebug_history history;
    struct kdebug_nest nests[KDEBUG_MAX_NESTING];
    unsigned nest_count;
};

/* The bytes at hand that belong to the records, after waiting for `wanted` if the chunk has that many. */
static inline size_t kdebug_record_bytes(struct kdebug_container *container, size_t wanted)
{
    uint64_t left = container->records_end - kdebug_source_offset(container->source);
    size_t held = kdebug_source_fill(container->source, (size_t)MIN(wanted, left));
    return (size_t)MIN(held, left);
}

bool kdebug_is_magic(const uint8_t bytes[4]);

/* Reads up to the first record of a version 1 or 2 file; only recognises a version 3 file. */
bool kdebug_container_start(struct kdebug_container *container);
void kdebug_container_free(struct kdebug_container *container);

enum kdebug_item { KDEBUG_NO_MORE, KDEBUG_RECORDS, KDEBUG_CHUNK };

/* Sets 1 to KDEBUG_BATCH `records`, or stops at the payload of `container->chunk`. The caller may consume a payload
 * that the container has no use for. The source has the error, if any, after KDEBUG_NO_MORE. */
enum kdebug_item kdebug_container_next(struct kdebug_container *container);

/* The whole payload of that chunk, not consumed. NULL if the trace ends in it or, with an error, if it is too large. */
const uint8_t *kdebug_container_payload(struct kdebug_container *container);

/* That payload as a tree. NULL if the trace ends inside it. Also NULL if it is damaged, which is an error for a
 * required chunk and a warning for an optional one. */
enum kdebug_need { KDEBUG_OPTIONAL, KDEBUG_REQUIRED };
struct kdebug_value *kdebug_container_document(struct kdebug_container *container, struct arena *arena,
                                               enum kdebug_need need);

#endif
