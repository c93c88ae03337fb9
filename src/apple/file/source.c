#include "apple/file/source.h"

#include "base/bytes.h"
#include "base/text.h"
#include "os/unpack.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* Reads start small after a jump, so that walking the chunks of a large file reads little of it. */
enum { FIRST_READ = 4096, LARGEST_READ = 128 * 1024, MAX_WARNINGS = 100 };

void kdebug_warn(struct kdebug_source *source, const char *code, const char *format, ...)
{
    if (!source->on_warning || source->warning_count++ > MAX_WARNINGS)
        return;
    char cause[1024], message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bool is_last = source->warning_count > MAX_WARNINGS;
    snprintf(message, sizeof message, "%s: %s", source->name, is_last ? "further warnings are left out" : cause);
    text_clean(message, strlen(message));
    if (source->on_pause)
        source->on_pause(source->pause_user);
    source->on_warning(source->user, &(tks_warning){is_last ? "TOO_MANY" : code, message});
}

bool kdebug_fail(struct kdebug_source *source, tks_status status, const char *format, ...)
{
    char cause[sizeof source->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return kdebug_ok(source) && fail(&source->error, status, "%s: %s", source->name, cause);
}

bool kdebug_remember(struct kdebug_source *source, uint64_t bytes, const char *what)
{
    if (bytes > source->memory_budget)
        return kdebug_fail(source, TKS_ERROR_INPUT,
                           "its %s need more memory than the limit of %d MiB plus %d times the file's size%s", what,
                           KDEBUG_FREE_BUDGET >> 20, KDEBUG_BUDGET_PER_BYTE,
                           source->unpacker ? "; unpack it yourself if you trust it" : "");
    source->memory_budget -= bytes;
    return true;
}

static void add_to_budgets(struct kdebug_source *source, uint64_t stored_bytes)
{
    source->memory_budget += stored_bytes * KDEBUG_BUDGET_PER_BYTE;
    source->document_budget += stored_bytes * KDEBUG_BUDGET_PER_BYTE;
}

/* A compressed member of an archive counts with its packed size. */
static uint64_t stored_size(const struct input_reader *input)
{
    return input->unpacking ? input_packed_size(input) : input->size;
}

static size_t read_stream(struct kdebug_source *source, uint8_t *bytes, size_t capacity)
{
    if (source->on_pause && !source->on_pause(source->pause_user)) {
        fail_stopped(&source->error);
        return 0;
    }
    ptrdiff_t got = source->read(source->read_user, bytes, capacity);
    if (got < 0 || (size_t)got > capacity) {
        kdebug_fail(source, TKS_ERROR_IO, "reading failed");
        return 0;
    }
    add_to_budgets(source, (uint64_t)got);
    return (size_t)got;
}

/* A file that grows is read to the size that it had, so that a pass always ends. */
static size_t read_input(struct kdebug_source *source, uint8_t *bytes, size_t capacity)
{
    struct input_reader *input = source->input;
    if (source->on_progress && !source->on_progress(source->user, source->input_offset, input->size)) {
        fail_stopped(&source->error);
        return 0;
    }
    size_t got = input_read_at(input, bytes, capacity, source->input_offset);
    if (errno != 0) {
        input_fail(input, &source->error);
        return 0;
    }
    if (got == 0 && source->input_offset < input->size)
        kdebug_warn(source, "TRUNCATED", "the file shrank while it was being read");
    source->input_offset += got;
    return got;
}

static size_t read_raw(void *user, uint8_t *bytes, size_t capacity)
{
    struct kdebug_source *source = user;
    return source->input ? read_input(source, bytes, capacity) : read_stream(source, bytes, capacity);
}

static size_t read_unpacked(struct kdebug_source *source, uint8_t *bytes, size_t capacity)
{
    size_t got = unpacker_read(source->unpacker, bytes, capacity);
    if (got > 0 || !kdebug_ok(source))
        return got;
    struct unpack_ending ending = unpacker_ending(source->unpacker);
    if (ending.kind == UNPACK_NO_MEMORY)
        kdebug_fail_memory(source);
    else if (ending.kind == UNPACK_CUT)
        kdebug_warn(source, "TRUNCATED", "%s", ending.text);
    else if (ending.kind != UNPACK_WHOLE)
        kdebug_warn(source, "BAD_GZIP", "%s", ending.text);
    return 0;
}

size_t kdebug_source_fill(struct kdebug_source *source, size_t wanted)
{
    size_t held = (size_t)(source->end - source->at);
    while (held < wanted && !source->ended && kdebug_ok(source)) {
        /* The buffer grows with what arrives, never with what a length field claims. */
        if (source->at != source->buffer.items)
            memmove(source->buffer.items, source->at, held);
        size_t got = 0;
        if (!ARRAY_RESERVE(&source->buffer, held + LARGEST_READ))
            kdebug_fail_memory(source);
        else if (source->unpacker)
            got = read_unpacked(source, source->buffer.items + held, LARGEST_READ);
        else
            got = read_raw(source, source->buffer.items + held, source->read_size);
        source->read_size = MIN(source->read_size * 2, LARGEST_READ);
        source->ended = got == 0;
        source->end_offset += got;
        held += got;
        source->at = source->buffer.items;
        source->end = source->at + held;
    }
    return held;
}

bool kdebug_source_skip_to(struct kdebug_source *source, uint64_t offset)
{
    if (offset > source->end_offset && kdebug_source_is_plain_file(source)) {
        source->end_offset = source->input_offset = MIN(offset, source->input->size);
        source->at = source->end;
        source->read_size = FIRST_READ;
    }
    while (offset > source->end_offset) {
        source->at = source->end;
        if (kdebug_source_fill(source, 1) == 0)
            return false;
    }
    if (offset > kdebug_source_offset(source))
        source->at = source->end - (source->end_offset - offset);
    return true;
}

void kdebug_source_skip_zeros(struct kdebug_source *source, size_t size)
{
    const uint8_t *at = source->at;
    while (source->end - at >= 8 && load64(at) == 0)
        at += 8;
    source->at += (size_t)(at - source->at) / size * size;
}

bool kdebug_source_start(struct kdebug_source *source)
{
    if (!ARRAY_RESERVE(&source->buffer, LARGEST_READ))
        return kdebug_fail_memory(source);
    source->at = source->end = source->buffer.items;
    source->read_size = FIRST_READ;
    source->memory_budget = source->document_budget = KDEBUG_FREE_BUDGET;
    if (source->input)
        add_to_budgets(source, stored_size(source->input));
    size_t held = kdebug_source_fill(source, 4);
    enum unpack_format format = unpack_format_of(source->at, held);
    if (format == UNPACK_NONE || !kdebug_ok(source))
        return kdebug_ok(source);
    struct unpack_input input = {.bytes = source->at, .size = held, .read = read_raw, .user = source};
    source->unpacker = unpacker_open(format, input, &source->error);
    if (!source->unpacker)
        return false;
    source->end = source->at;
    source->end_offset = 0;
    return true;
}

void kdebug_source_free(struct kdebug_source *source)
{
    unpacker_close(source->unpacker);
    free(source->buffer.items);
}
