#include "gpu/decode/source.h"

#include "base/bytes.h"

/* Real padding is a few dozen bytes, so a whole block of zeros is a hole. */
enum { HOLE_BLOCK = 256 };

bool att_source_open(struct att_source *source, struct input input, tks_error *error)
{
    source->ahead = NULL;
    source->checked_to = 0;
    source->found = (struct att_source_status){0};
    source->failure.status = TKS_OK;
    return window_open_unpacked(&source->window, input, error);
}

void att_source_close(struct att_source *source)
{
    if (source->ahead)
        window_close(source->ahead);
    free(source->ahead);
    window_close(&source->window);
}

static void note_block(struct att_source *source, const uint8_t *block)
{
    struct att_source_status *found = &source->found;
    if (load64(block) == 0 && att_is_all_zero(block, HOLE_BLOCK)) {
        if (found->hole_size == 0)
            found->hole_offset = source->checked_to;
        found->hole_size += HOLE_BLOCK;
        found->zero_bytes += HOLE_BLOCK;
    } else if (found->hole_size > 0) {
        att_source_damaged(source, found->hole_offset,
                           "a long run of zeros hides part of the trace; times and addresses after it may be wrong");
        found->hole_size = 0;
    }
}

size_t att_source_fill(struct att_source *source, size_t wanted)
{
    struct window *window = &source->window;
    /* The margin keeps the block that is not yet checked in the window when it slides. */
    size_t available = window_fill(window, wanted + HOLE_BLOCK);
    for (uint64_t end = window_offset(window) + available; source->checked_to + HOLE_BLOCK <= end;
         source->checked_to += HOLE_BLOCK)
        note_block(source, window->buffer + (source->checked_to - window->buffer_offset));
    return available;
}

struct att_source_status att_source_advance(struct att_source *source, size_t bytes)
{
    struct window *window = &source->window;
    window->at += bytes;
    source->found.offset = window_offset(window);
    source->found.bytes_read = window_bytes_read(window);
    source->found.is_end = (window->at_file_end && window->at == window->end) || source->failure.status != TKS_OK;
    return source->found;
}

/* Compressed data cannot be read out of order, so this takes a second pass. Real traces never look so far. */
static bool open_ahead(struct att_source *source)
{
    struct window *ahead = malloc(sizeof *ahead);
    if (ahead ? window_open_unpacked(ahead, source->window.reader.input, &source->failure)
              : fail_memory(&source->failure))
        source->ahead = ahead;
    else
        free(ahead);
    return source->ahead != NULL;
}

size_t att_source_look_ahead(struct att_source *source, uint64_t offset, size_t wanted, const uint8_t **at)
{
    const struct window *window = &source->window;
    uint64_t end = window->buffer_offset + (uint64_t)(window->end - window->buffer);
    *at = window->end;
    if (offset + wanted <= end || window->at_file_end) {
        *at -= end - MIN(offset, end);
        return (size_t)(window->end - *at);
    }
    if (!source->ahead && !open_ahead(source))
        return 0;
    window_seek(source->ahead, offset);
    size_t available = window_fill(source->ahead, wanted);
    *at = source->ahead->at;
    return available;
}

void att_source_damaged(struct att_source *source, uint64_t offset, const char *what)
{
    if (source->found.damage)
        return;
    source->found.damage = what;
    source->found.damage_offset = offset;
}
