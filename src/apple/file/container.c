#include "apple/file/container.h"

#include "apple/file/cut.h"
#include "apple/file/gaps.h"
#include "apple/file/maps.h"
#include "apple/file/raw_header.h"
#include "apple/file/records.h"
#include "base/bytes.h"

#include <inttypes.h>

_Static_assert(sizeof(tks_kdebug_record) == 64, "a record is read as a 64-bit kernel writes it");

bool kdebug_is_magic(const uint8_t bytes[4])
{
    uint32_t magic = load32(bytes);
    return magic == KDEBUG_V1 || magic == KDEBUG_V2 || magic == KDEBUG_V3;
}

/* Goes to the chunk after this one. */
static void leave_chunk(struct kdebug_container *container, const struct kdebug_chunk *chunk)
{
    container->state = AT_CHUNK_HEADER;
    if (!kdebug_source_skip_to(container->source, kdebug_chunk_end(chunk)))
        kdebug_end_in_chunk(container, chunk);
}

static void enter_nest(struct kdebug_container *container)
{
    if (container->nest_count == KDEBUG_MAX_NESTING) {
        kdebug_fail(container->source, TKS_ERROR_INPUT, "%s is nested more than %d deep",
                    kdebug_chunk_label(&container->chunk).text, KDEBUG_MAX_NESTING);
        return;
    }
    container->nests[container->nest_count++] = (struct kdebug_nest){container->chunk, container->word};
    container->state = AT_CHUNK_HEADER;
}

/* True if there is a new chunk. */
static bool read_chunk_header(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    uint64_t offset = kdebug_padded(kdebug_source_offset(source));
    const struct kdebug_nest *nest = container->nest_count ? &container->nests[container->nest_count - 1] : NULL;
    if (nest && offset + KDEBUG_CHUNK_HEADER > kdebug_chunk_end(&nest->chunk)) {
        container->nest_count--;
        container->word = nest->outer_word;
        leave_chunk(container, &nest->chunk);
        return false;
    }
    if (!kdebug_source_skip_to(source, offset) || kdebug_source_fill(source, 1) == 0) {
        container->state = AT_END; /* the last padding may be absent */
        if (nest)
            kdebug_end_in_chunk(container, &nest->chunk);
        return false;
    }
    if (!kdebug_need_bytes(container, KDEBUG_CHUNK_HEADER, "a chunk's header"))
        return false;
    const uint8_t *header = source->at;
    if (load64(header) == 0 && load64(header + 8) == 0) {
        if (nest && nest->chunk.tag == KDEBUG_V3)
            source->at += KDEBUG_CHUNK_HEADER; /* the file header may have room to spare */
        else
            kdebug_skip_to_chunk(container, nest ? kdebug_chunk_end(&nest->chunk) : UINT64_MAX);
        return false;
    }
    source->at += KDEBUG_CHUNK_HEADER;
    container->chunk = (struct kdebug_chunk){.offset = offset,
                                             .tag = load32(header),
                                             .major = load16(header + 4),
                                             .minor = load16(header + 6),
                                             .length = load64(header + 8)};
    for (unsigned i = 0; i < container->nest_count; i++)
        container->chunk.depth += container->nests[i].chunk.tag != KDEBUG_V3;
    container->state = AT_PAYLOAD;
    return kdebug_check_chunk_length(container);
}

static void read_v3_header(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    const struct kdebug_chunk *chunk = &container->chunk;
    if (chunk->major > 1 || chunk->length < KDEBUG_V3_HEADER_FIELDS) {
        kdebug_fail(source, TKS_ERROR_INPUT,
                    "the file header at offset %" PRIu64 " has version %u.%u and %" PRIu64
                    " bytes; expected version 0 or 1, and at least %d bytes",
                    chunk->offset, chunk->major, chunk->minor, chunk->length, KDEBUG_V3_HEADER_FIELDS);
        return;
    }
    if (!kdebug_need_bytes(container, KDEBUG_V3_HEADER_FIELDS, "the file header"))
        return;
    const uint8_t *fields = source->at;
    struct kdebug_clock *clock = container->clock;
    uint64_t numerator = load32(fields), denominator = load32(fields + 4);
    bool has_two_timebases = chunk->depth > 0 && clock->has_timebase && numerator && denominator;
    if (has_two_timebases && numerator * clock->denominator != denominator * clock->numerator)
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
    source->at += KDEBUG_V3_HEADER_FIELDS;
    enter_nest(container);
}

static void enter_records(struct kdebug_container *container)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    size_t prefix = chunk->tag == TAG_RECORDS ? KDEBUG_RECORDS_PREFIX : KDEBUG_COMPRESSED_PREFIX;
    bool is_known = chunk->major == 0 && chunk->tag != TAG_OTHER_RECORDS;
    if (!is_known && !container->skips_records)
        kdebug_warn(container->source, "UNKNOWN_RECORDS", "the layout of %s, version %u, is not known; it is left out",
                    kdebug_chunk_label(chunk).text, chunk->major);
    if (!is_known || container->skips_records || chunk->length < prefix) {
        leave_chunk(container, chunk);
    } else if (kdebug_source_skip_to(container->source, kdebug_source_offset(container->source) + prefix)) {
        container->records_end = kdebug_chunk_end(chunk);
        container->history = (struct kdebug_history){0};
        container->state = chunk->tag == TAG_RECORDS ? IN_RECORDS : IN_COMPRESSED_RECORDS;
    } else {
        kdebug_end_in_chunk(container, chunk);
    }
}

const uint8_t *kdebug_container_payload(struct kdebug_container *container)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    struct kdebug_source *source = container->source;
    if (kdebug_source_is_plain_file(source) && kdebug_chunk_end(chunk) > source->input->size)
        return NULL;
    if (chunk->length > KDEBUG_MAX_PAYLOAD) {
        kdebug_fail(source, TKS_ERROR_INPUT, "%s has %" PRIu64 " bytes, and the limit is %d MiB",
                    kdebug_chunk_label(chunk).text, chunk->length, KDEBUG_MAX_PAYLOAD >> 20);
        return NULL;
    }
    return kdebug_source_fill(source, (size_t)chunk->length) >= chunk->length ? source->at : NULL;
}

struct kdebug_value *kdebug_container_document(struct kdebug_container *container, struct arena *arena,
                                               enum kdebug_need need)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    struct kdebug_source *source = container->source;
    const uint8_t *payload = kdebug_container_payload(container);
    if (!payload)
        return NULL;
    tks_error error = {0};
    struct kdebug_value *document =
        kdebug_document_parse(payload, (size_t)chunk->length, arena, &source->document_budget, &error);
    if (document)
        return document;
    if (error.status == TKS_ERROR_MEMORY)
        kdebug_fail_memory(source);
    else if (need == KDEBUG_REQUIRED)
        kdebug_fail(source, TKS_ERROR_INPUT, "%s %s", kdebug_chunk_label(chunk).text, error.message);
    else
        kdebug_warn(source, "BAD_CHUNK", "%s %s; it is left out", kdebug_chunk_label(chunk).text, error.message);
    return NULL;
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
    } else if (chunk->tag == TAG_THREAD_MAP) {
        if (kdebug_read_thread_map(container, chunk->length / kdebug_thread_entry_size(container->word)))
            leave_chunk(container, chunk);
    } else {
        const uint8_t *cpu_map = chunk->tag == TAG_CPU_MAP ? kdebug_container_payload(container) : NULL;
        if (cpu_map)
            kdebug_read_cpu_map(container, cpu_map, (size_t)chunk->length, 0);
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
            kdebug_end_at_cut(container, "a record");
        return;
    }
    leave_chunk(container, &container->chunk);
    if (left > 0 && container->state != AT_END)
        kdebug_warn(source, "PARTIAL_RECORD", "%s ends inside a record; its last %" PRIu64 " bytes are left out",
                    kdebug_chunk_label(&container->chunk).text, left);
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
            if (kdebug_read_batch(container))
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
