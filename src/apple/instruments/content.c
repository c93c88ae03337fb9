#include "apple/instruments/content.h"

#include <errno.h>
#include <string.h>

enum { PIECE_BYTES = 64 << 10 };
/* No whole zlib stream ends in this many zeros, since its checksum comes last. */
enum { UNWRITTEN_BYTES = 16 };

const char *content_name(const struct bundle_file *file)
{
    return file->input.name + strlen(file->input.name) - strlen(file->path);
}

void content_report(struct kdebug_source *source, const struct bundle_file *file, const tks_error *problem)
{
    if (problem->status == TKS_ERROR_MEMORY)
        kdebug_fail_memory(source);
    else
        kdebug_warn(source, "DAMAGED", "%s %s", content_name(file), problem->message);
}

/* The messages of inputs name the file themselves. */
static void end_with(struct content *content, const tks_error *problem)
{
    content->has_ended = content->is_damaged = true;
    if (problem->status == TKS_ERROR_INPUT)
        kdebug_warn(content->source, "DAMAGED", "%s", problem->message);
    else if (kdebug_ok(content->source))
        content->source->error = *problem;
}

static void end_with_failed_read(struct content *content)
{
    tks_error problem;
    input_fail(&content->reader, &problem);
    end_with(content, &problem);
}

static bool starts_as_zlib(const uint8_t start[2])
{
    return start[0] == 0x78 && (start[0] << 8 | start[1]) % 31 == 0;
}

/* An interrupted copy leaves zeros where the rest should be, and zlib would make data of them. */
static void cut_off_zeros(struct content *content)
{
    struct input_reader *reader = &content->reader;
    uint64_t end = reader->size;
    for (size_t wanted = UNWRITTEN_BYTES; end > 0; wanted = PIECE_BYTES) {
        uint8_t piece[PIECE_BYTES];
        size_t size = (size_t)MIN(wanted, end);
        if (input_read_at(reader, piece, size, end - size) != size) {
            if (errno != 0)
                end_with_failed_read(content);
            return;
        }
        size_t kept = size;
        while (kept > 0 && piece[kept - 1] == 0)
            kept--;
        end -= size - kept;
        if (kept > 0)
            break;
    }
    if (reader->size - end >= UNWRITTEN_BYTES)
        reader->size = end;
}

bool content_open(struct content *content, struct kdebug_source *source, const struct bundle_file *file)
{
    *content = (struct content){source, file, .offset = 0};
    tks_error problem;
    if (!input_open(&content->reader, file->input, &problem)) {
        end_with(content, &problem);
        return false;
    }
    uint8_t start[2];
    if (input_read_at(&content->reader, start, sizeof start, 0) < sizeof start) {
        if (errno != 0)
            end_with_failed_read(content);
        return !content->has_ended;
    }
    if (!starts_as_zlib(start))
        return true;
    /* A compressed member of a zip has a checksum of its own, and cannot be read from its end. */
    if (!content->reader.unpacking)
        cut_off_zeros(content);
    if (!content->has_ended && !input_start_unpacking(&content->reader, UNPACK_ZLIB, &problem))
        end_with(content, &problem);
    content->is_zlib = !content->has_ended;
    return !content->has_ended;
}

static void judge_end(struct content *content)
{
    content->has_ended = true;
    if (errno != 0) {
        end_with_failed_read(content);
        return;
    }
    struct unpack_ending ending = content->is_zlib ? input_unpack_ending(&content->reader) : (struct unpack_ending){0};
    content->is_damaged = ending.kind != UNPACK_WHOLE;
    if (content->is_damaged)
        kdebug_warn(content->source, ending.kind == UNPACK_CUT ? "TRUNCATED" : "DAMAGED", "%s: %s%s",
                    content_name(content->file), ending.text,
                    ending.kind == UNPACK_DAMAGED ? "; some of what was read from it may be wrong" : "");
}

size_t content_read(struct content *content, void *bytes, size_t size)
{
    if (content->has_ended)
        return 0;
    size_t got = input_read_at(&content->reader, bytes, size, content->offset);
    content->offset += got;
    if (got < size)
        judge_end(content);
    return got;
}

void content_check_rest(struct content *content)
{
    uint8_t piece[PIECE_BYTES];
    while (content->reader.unpacking && content_read(content, piece, sizeof piece) > 0)
        continue;
}

void content_close(struct content *content)
{
    input_close(&content->reader);
}

bool content_read_all(struct kdebug_source *source, const struct bundle_file *file, content_bytes *bytes)
{
    struct content content;
    content_open(&content, source, file);
    while (!content.has_ended && kdebug_ok(source)) {
        if (!ARRAY_RESERVE(bytes, bytes->count + PIECE_BYTES)) {
            kdebug_fail_memory(source);
            break;
        }
        size_t got = content_read(&content, bytes->items + bytes->count, PIECE_BYTES);
        bytes->count += got;
        kdebug_remember(source, got, "files");
    }
    content_close(&content);
    return kdebug_ok(source) && !content.is_damaged;
}

const struct kdebug_value *content_read_plist(struct kdebug_source *source, const struct bundle_file *file,
                                              struct arena *arena)
{
    content_bytes bytes = {0};
    const struct kdebug_value *plist = NULL;
    if (content_read_all(source, file, &bytes)) {
        tks_error problem;
        plist = kdebug_plist_parse(bytes.items, bytes.count, arena, &source->document_budget, &problem);
        if (!plist)
            content_report(source, file, &problem);
    }
    source->memory_budget += kdebug_ok(source) ? bytes.count : 0;
    free(bytes.items);
    return plist;
}
