#include "apple/file/container.h"

#include "base/bytes.h"
#include "os/window.h"

#include <inttypes.h>
#include <stdio.h>

enum { V3_HEADER_FIELDS = 40, RECORDS_PREFIX = 8, COMPRESSED_PREFIX = 12, TAIL_SEARCHED = 4 << 20 };
static const uint64_t MAX_BULK_LENGTH = UINT64_C(1) << 39, MAX_OTHER_LENGTH = UINT64_C(1) << 30;

_Static_assert(sizeof(tks_kdebug_record) == 64, "a record is read as a 64-bit kernel writes it");

bool kdebug_is_magic(const uint8_t bytes[4])
{
    uint32_t magic = load32(bytes);
    return magic == KDEBUG_V1 || magic == KDEBUG_V2 || magic == KDEBUG_V3;
}

static bool end_at_cut(struct kdebug_container *container, const char *part)
{
    if (kdebug_ok(container->source))
        kdebug_warn(container->source, "TRUNCATED",
                    "the file is cut off at offset %" PRIu64 ", inside %s; all whole records before that were read",
                    container->source->end_offset, part);
    container->state = AT_END;
    return false;
}

bool kdebug_container_need(struct kdebug_container *container, size_t size, const char *part)
{
    return kdebug_source_fill(container->source, size) >= size || end_at_cut(container, part);
}

struct chunk_label {
    char text[128];
};

static struct chunk_label label_of(const struct kdebug_chunk *chunk)
{
    struct chunk_label label;
    snprintf(label.text, sizeof label.text, "chunk 0x%" PRIx32 " (%s) at offset %" PRIu64, chunk->tag,
             kdebug_chunk_name(chunk->tag), chunk->offset);
    return label;
}

static bool end_in_chunk(struct kdebug_container *container, const struct kdebug_chunk *chunk)
{
    char part[256];
    snprintf(part, sizeof part, "%s, whose length of %" PRIu64 " bytes runs past the end", label_of(chunk).text,
             chunk->length);
    return end_at_cut(container, part);
}

static uint64_t padded(uint64_t offset)
{
    return (offset + 7) & ~UINT64_C(7);
}

/* Whether a whole chunk that starts after `from` ends the file. Then the file was not cut. */
static bool ends_with_a_chunk(const struct kdebug_source *source, uint64_t from)
{
    from = padded(MAX(from, source->file_size - MIN(source->file_size, TAIL_SEARCHED)));
    uint8_t *tail = from < source->file_size ? malloc(source->file_size - from) : NULL;
    size_t size = tail ? file_read_at(source->descriptor, tail, source->file_size - from, from) : 0;
    bool found = false;
    for (size_t at = 0; !found && at + KDEBUG_CHUNK_HEADER < size; at += 8) {
        uint64_t length = load64(tail + at + 8), left = size - at - KDEBUG_CHUNK_HEADER;
        found = (length == left || padded(length) == left) && length > 16 && load32(tail + at) != TAG_PADDING &&
                kdebug_chunk_kind(load32(tail + at));
    }
    free(tail);
    return found;
}

/* A cut also leaves a length that runs past the end. This refuses the lengths that no cut explains. */
static bool check_length(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    const struct kdebug_chunk *chunk = &container->chunk;
    const struct kdebug_chunk_kind *kind = kdebug_chunk_kind(chunk->tag);
    bool holds_chunks = kdebug_chunk_is_list(chunk) || chunk->tag == TAG_NESTED_FILE || chunk->tag == KDEBUG_V3;
    bool may_be_large = !kind || kind->content == CHUNK_BULK || kdebug_chunk_is_list(chunk);
    bool wrong = chunk->length > MAX_BULK_LENGTH;
    const char *outer = "the file";
    if (container->nest_count > 0) {
        outer = "the chunk that holds it";
        wrong = wrong || kdebug_chunk_end(chunk) > kdebug_chunk_end(&container->nests[container->nest_count - 1].chunk);
    } else if (!wrong && kdebug_source_is_plain_file(source) && kdebug_chunk_end(chunk) > source->file_size) {
        wrong = (!may_be_large && chunk->length > MAX_OTHER_LENGTH) ||
                (kdebug_chunk_is(chunk, TAG_RECORDS) && chunk->length % (8 * container->word) != RECORDS_PREFIX) ||
                (!holds_chunks && ends_with_a_chunk(source, chunk->offset + KDEBUG_CHUNK_HEADER));
    }
    return !wrong || kdebug_fail(source, TKS_ERROR_INPUT,
                                 "%s is damaged: its length of %" PRIu64 " bytes runs past the end of %s",
                                 label_of(chunk).text, chunk->length, outer);
}

/* Goes to the chunk after this one. */
static void leave_chunk(struct kdebug_container *container, const struct kdebug_chunk *chunk)
{
    container->state = AT_CHUNK_HEADER;
    if (!kdebug_source_skip_to(container->source, kdebug_chunk_end(chunk)))
        end_in_chunk(container, chunk);
}

static void enter_nest(struct kdebug_container *container)
{
    if (container->nest_count == KDEBUG_MAX_NESTING) {
        kdebug_fail(container->source, TKS_ERROR_INPUT, "%s is nested more than %d deep",
                    label_of(&container->chunk).text, KDEBUG_MAX_NESTING);
        return;
    }
    container->nests[container->nest_count++] = (struct kdebug_nest){container->chunk, container->word};
    container->state = AT_CHUNK_HEADER;
}

/* True if there is a new chunk. */
static bool read_chunk_header(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    uint64_t offset = padded(kdebug_source_offset(source));
    const struct kdebug_nest *nest = container->nest_count ? &container->nests[container->nest_count - 1] : NULL;
    if (nest && offset + KDEBUG_CHUNK_HEADER > kdebug_chunk_end(&nest->chunk)) {
        container->nest_count--;
        container->word = nest->outer_word;
        leave_chunk(container, &nest->chunk);
        return false;
    }
    if (!kdebug_source_skip_to(source, offset) || kdebug_source_fill(source, 1) == 0) {
        container->state = AT_END; /* the last padding may be absent */
        return nest && end_in_chunk(container, &nest->chunk);
    }
    if (!kdebug_container_need(container, KDEBUG_CHUNK_HEADER, "a chunk's header"))
        return false;
    const uint8_t *header = source->at;
    source->at += KDEBUG_CHUNK_HEADER;
    if (load64(header) == 0 && load64(header + 8) == 0) {
        if (!nest)
            kdebug_source_skip_zeros(source, KDEBUG_CHUNK_HEADER);
        return false;
    }
    container->chunk = (struct kdebug_chunk){.offset = offset,
                                             .tag = load32(header),
                                             .major = load16(header + 4),
                                             .minor = load16(header + 6),
                                             .length = load64(header + 8)};
    for (unsigned i = 0; i < container->nest_count; i++)
        container->chunk.depth += container->nests[i].chunk.tag != KDEBUG_V3;
    container->state = AT_PAYLOAD;
    return check_length(container);
}

static void read_v3_header(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    const struct kdebug_chunk *chunk = &container->chunk;
    if (chunk->major > 1 || chunk->length < V3_HEADER_FIELDS) {
        kdebug_fail(source, TKS_ERROR_INPUT,
                    "the file header at offset %" PRIu64 " has version %u.%u and %" PRIu64
                    " bytes; expected version 0 or 1, and at least %d bytes",
                    chunk->offset, chunk->major, chunk->minor, chunk->length, V3_HEADER_FIELDS);
        return;
    }
    if (!kdebug_container_need(container, V3_HEADER_FIELDS, "the file header"))
        return;
    const uint8_t *fields = source->at;
    struct kdebug_clock *clock = container->clock;
    uint64_t numerator = load32(fields), denominator = load32(fields + 4);
    if (chunk->depth > 0 && clock->has_timebase && numerator && denominator &&
        numerator * clock->denominator != denominator * clock->numerator)
        kdebug_warn(source, "MIXED_CLOCKS",
                    "the nested file at offset %" PRIu64 " has ticks of %" PRIu64 "/%" PRIu64
                    " ns, but is timed like the rest",
                    chunk->offset, numerator, denominator);
    kdebug_clock_offer_timebase(clock, numerator, denominator);
    if (kdebug_clock_offer_wall_time(clock, load64(fields + 16), load32(fields + 24)))
        clock->wall_timestamp = load64(fields + 8);
    if (!clock->minutes_west)
        clock->minutes_west = (int32_t)load32(fields + 28);
    container->word = load32(fields + 36) & 1 ? 8 : 4;
    source->at += V3_HEADER_FIELDS;
    enter_nest(container);
}

static void enter_records(struct kdebug_container *container)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    size_t prefix = chunk->tag == TAG_RECORDS ? RECORDS_PREFIX : COMPRESSED_PREFIX;
    bool is_known = chunk->major == 0 && chunk->tag != TAG_OTHER_RECORDS;
    if (!is_known && !container->skips_records)
        kdebug_warn(container->source, "UNKNOWN_RECORDS", "the layout of %s, version %u, is not known; it is left out",
                    label_of(chunk).text, chunk->major);
    if (!is_known || container->skips_records || chunk->length < prefix) {
        leave_chunk(container, chunk);
    } else if (kdebug_source_skip_to(container->source, kdebug_source_offset(container->source) + prefix)) {
        container->records_end = kdebug_chunk_end(chunk);
        container->history = (struct kdebug_history){0};
        container->state = chunk->tag == TAG_RECORDS ? IN_RECORDS : IN_COMPRESSED_RECORDS;
    } else {
        end_in_chunk(container, chunk);
    }
}

const uint8_t *kdebug_container_payload(struct kdebug_container *container)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    struct kdebug_source *source = container->source;
    if (kdebug_source_is_plain_file(source) && kdebug_chunk_end(chunk) > source->file_size)
        return NULL;
    if (chunk->length > KDEBUG_MAX_PAYLOAD) {
        kdebug_fail(source, TKS_ERROR_INPUT, "%s has %" PRIu64 " bytes, and the limit is %d MiB", label_of(chunk).text,
                    chunk->length, KDEBUG_MAX_PAYLOAD >> 20);
        return NULL;
    }
    return kdebug_source_fill(source, (size_t)chunk->length) >= chunk->length ? source->at : NULL;
}

static void read_payload(struct kdebug_container *container)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    if (chunk->tag == KDEBUG_V3) {
        read_v3_header(container);
    } else if (kdebug_chunk_is_list(chunk) || chunk->tag == TAG_NESTED_FILE) {
        enter_nest(container);
    } else if (chunk->tag == TAG_RECORDS || chunk->tag == TAG_COMPRESSED_RECORDS || chunk->tag == TAG_OTHER_RECORDS) {
        enter_records(container);
    } else {
        const uint8_t *cpu_map = chunk->tag == TAG_CPU_MAP ? kdebug_container_payload(container) : NULL;
        if (cpu_map)
            kdebug_read_cpu_map(container, cpu_map, (size_t)chunk->length, 0);
        if (chunk->tag != TAG_THREAD_MAP || kdebug_read_thread_map(container, chunk->length / (container->word + 24)))
            leave_chunk(container, chunk);
    }
}

/* No whole record is left of the chunk, or of the trace. */
static void end_records(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    uint64_t left = container->records_end - kdebug_source_offset(source);
    if (container->version < 3) {
        container->state = AT_END;
        if (source->at < source->end)
            end_at_cut(container, "a record");
        return;
    }
    leave_chunk(container, &container->chunk);
    if (left > 0 && container->state != AT_END)
        kdebug_warn(source, "PARTIAL_RECORD", "%s ends inside a record; its last %" PRIu64 " bytes are left out",
                    label_of(&container->chunk).text, left);
}

/* The bytes at hand that belong to the records, after waiting for `wanted` if the chunk has that many. */
static size_t record_bytes(struct kdebug_container *container, size_t wanted)
{
    uint64_t left = container->records_end - kdebug_source_offset(container->source);
    size_t held = kdebug_source_fill(container->source, (size_t)MIN(wanted, left));
    return (size_t)MIN(held, left);
}

static tks_kdebug_record widen(const uint8_t *at)
{
    return (tks_kdebug_record){.timestamp = load64(at) << 8 >> 8,
                               .cpu = at[7],
                               .arguments = {load32(at + 8), load32(at + 12), load32(at + 16), load32(at + 20)},
                               .tid = load32(at + 24),
                               .debugid = load32(at + 28)};
}

static size_t read_records(struct kdebug_container *container)
{
    tks_kdebug_record *records = container->batch;
    size_t size = 8 * container->word, whole = record_bytes(container, size) / size, count = MIN(whole, KDEBUG_BATCH);
    const uint8_t *at = container->source->at;
    if (size == sizeof *records && (uintptr_t)at % _Alignof(tks_kdebug_record) == 0)
        container->records = (const void *)at;
    else if (size == sizeof *records)
        memcpy(records, at, count * size);
    else
        for (size_t i = 0; i < count; i++)
            records[i] = widen(at + i * size);
    container->source->at += count * size;
    return count;
}

static size_t read_compressed_records(struct kdebug_container *container)
{
    tks_kdebug_record *records = container->batch;
    struct kdebug_source *source = container->source;
    size_t count = 0;
    /* A record does not tell its length, so ask for one more byte until there is a whole one. */
    for (size_t wanted = 1, held; count == 0 && (held = record_bytes(container, wanted)) >= wanted; wanted = held + 1) {
        const uint8_t *end = source->at + held, *next;
        for (; count < KDEBUG_BATCH && (next = kdebug_expand(&container->history, source->at, end, &records[count]));
             count++)
            source->at = next;
    }
    return count;
}

enum kdebug_item kdebug_container_next(struct kdebug_container *container)
{
    while (container->state != AT_END && kdebug_ok(container->source)) {
        if (container->state == AT_CHUNK_HEADER) {
            if (read_chunk_header(container))
                return KDEBUG_CHUNK;
        } else if (container->state == AT_PAYLOAD) {
            read_payload(container);
        } else if (container->skips_records && container->version < 3) {
            container->state = AT_END;
        } else if (container->skips_records) {
            leave_chunk(container, &container->chunk);
        } else {
            container->records = container->batch;
            container->count = (container->state == IN_RECORDS ? read_records : read_compressed_records)(container);
            if (container->count > 0)
                return KDEBUG_RECORDS;
            end_records(container);
        }
    }
    return KDEBUG_NO_MORE;
}

bool kdebug_container_start(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    size_t held = kdebug_source_fill(source, 4);
    if (held < 4)
        return kdebug_fail(source, TKS_ERROR_INPUT, "not a kdebug trace: it is %s", held ? "too short" : "empty");
    if (!kdebug_is_magic(source->at))
        return kdebug_fail(source, TKS_ERROR_INPUT,
                           "not a kdebug trace: it starts with 0x%08" PRIx32
                           ". Expected a .ktrace, .atrc or tailspin file or a raw dump (0x%x, 0x%x or 0x%x)",
                           load32(source->at), KDEBUG_V3, KDEBUG_V2, KDEBUG_V1);
    container->version = source->at[1];
    container->word = 8;
    container->records_end = UINT64_MAX;
    container->state = container->version == 3 ? AT_CHUNK_HEADER : IN_RECORDS;
    if (container->version == 1)
        kdebug_read_v1_header(container);
    else if (container->version == 2)
        kdebug_read_v2_header(container);
    return kdebug_ok(source);
}

void kdebug_container_free(struct kdebug_container *container)
{
    free(container->cpus.items);
}
