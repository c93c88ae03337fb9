#include "apple/file/cut.h"

#include "base/bytes.h"

#include <inttypes.h>
#include <stdio.h>

enum { TAIL_SEARCHED = 4 << 20 };
static const uint64_t MAX_BULK_LENGTH = UINT64_C(1) << 39, MAX_OTHER_LENGTH = UINT64_C(1) << 30;

void kdebug_end_at_cut(struct kdebug_container *container, const char *part)
{
    if (kdebug_ok(container->source))
        kdebug_warn(container->source, "TRUNCATED",
                    "the file is cut off at offset %" PRIu64 ", inside %s; all whole records before that were read",
                    container->source->end_offset, part);
    container->state = AT_END;
}

void kdebug_end_in_chunk(struct kdebug_container *container, const struct kdebug_chunk *chunk)
{
    char part[256];
    snprintf(part, sizeof part, "%s, whose length of %" PRIu64 " bytes runs past the end",
             kdebug_chunk_label(chunk).text, chunk->length);
    kdebug_end_at_cut(container, part);
}

bool kdebug_need_bytes(struct kdebug_container *container, size_t size, const char *part)
{
    if (kdebug_source_fill(container->source, size) >= size)
        return true;
    kdebug_end_at_cut(container, part);
    return false;
}

/* Whether this is the header of a known chunk whose payload is the `left` bytes after it. */
static bool is_header_of_last_chunk(const uint8_t *header, uint64_t left)
{
    uint32_t tag = load32(header);
    uint64_t length = load64(header + 8);
    if (length != left && kdebug_padded(length) != left)
        return false;
    return length > 16 && tag != TAG_PADDING && kdebug_chunk_kind(tag);
}

/* Whether a whole chunk that starts after `from` ends the file. Then the file was not cut. */
static bool ends_with_a_chunk(const struct kdebug_source *source, uint64_t from)
{
    uint64_t file_size = source->input->size;
    from = kdebug_padded(MAX(from, file_size - MIN(file_size, TAIL_SEARCHED)));
    size_t tail_size = (size_t)(file_size - MIN(from, file_size));
    uint8_t *tail = tail_size > 0 ? malloc(tail_size) : NULL;
    if (!tail)
        return false;
    size_t size = input_read_at(source->input, tail, tail_size, from);
    bool found = false;
    for (size_t at = 0; !found && at + KDEBUG_CHUNK_HEADER < size; at += 8)
        found = is_header_of_last_chunk(tail + at, size - at - KDEBUG_CHUNK_HEADER);
    free(tail);
    return found;
}

/* For a chunk that runs past the end of a plain file. */
static bool may_be_cut(const struct kdebug_container *container)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    const struct kdebug_chunk_kind *kind = kdebug_chunk_kind(chunk->tag);
    bool may_be_large = !kind || kind->content == CHUNK_BULK || kdebug_chunk_is_list(chunk);
    if (!may_be_large && chunk->length > MAX_OTHER_LENGTH)
        return false;
    if (kdebug_chunk_is(chunk, TAG_RECORDS) && chunk->length % (8 * container->word) != KDEBUG_RECORDS_PREFIX)
        return false;
    bool holds_chunks = kdebug_chunk_is_list(chunk) || chunk->tag == TAG_NESTED_FILE || chunk->tag == KDEBUG_V3;
    return holds_chunks || !ends_with_a_chunk(container->source, chunk->offset + KDEBUG_CHUNK_HEADER);
}

static bool has_possible_length(const struct kdebug_container *container)
{
    const struct kdebug_source *source = container->source;
    const struct kdebug_chunk *chunk = &container->chunk;
    if (chunk->length > MAX_BULK_LENGTH)
        return false;
    if (container->nest_count > 0)
        return kdebug_chunk_end(chunk) <= kdebug_chunk_end(&container->nests[container->nest_count - 1].chunk);
    if (kdebug_source_is_plain_file(source) && kdebug_chunk_end(chunk) > source->input->size)
        return may_be_cut(container);
    return true;
}

bool kdebug_check_chunk_length(struct kdebug_container *container)
{
    if (has_possible_length(container))
        return true;
    return kdebug_fail(container->source, TKS_ERROR_INPUT,
                       "%s is damaged: its length of %" PRIu64 " bytes runs past the end of %s",
                       kdebug_chunk_label(&container->chunk).text, container->chunk.length,
                       container->nest_count > 0 ? "the chunk that holds it" : "the file");
}
