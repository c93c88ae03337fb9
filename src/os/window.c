#include "os/window.h"

#include <errno.h>
#include <string.h>

enum { WINDOW_BYTES = 128 * 1024 };

/* Gives the window a new buffer, with the first bytes of its reader. */
static bool read_first_bytes(struct window *window, tks_error *error)
{
    window->file_size = window->reader.size;
    /* One byte more than the file, so that the first read of a small file sees its end. */
    window->capacity = (size_t)MIN(window->file_size, WINDOW_BYTES - 1) + 1;
    free(window->buffer);
    window->buffer = malloc(window->capacity + WINDOW_PADDING);
    if (!window->buffer)
        return fail_memory(error);
    window->at = window->end = window->buffer;
    window->at_file_end = window->shrank = false;
    window_fill(window, 1);
    return window_check(window, error);
}

bool window_open(struct window *window, struct input input, tks_error *error)
{
    *window = (struct window){.name = input.name};
    if (!input_open(&window->reader, input, error))
        return false;
    if (read_first_bytes(window, error))
        return true;
    window_close(window);
    return false;
}

bool window_open_unpacked(struct window *window, struct input input, tks_error *error)
{
    if (!window_open(window, input, error))
        return false;
    enum unpack_format format = unpack_format_of(window->at, (size_t)(window->end - window->at));
    if (format == UNPACK_NONE)
        return true;
    window->unpacks = true;
    if (input_start_unpacking(&window->reader, format, error) && read_first_bytes(window, error))
        return true;
    window_close(window);
    return false;
}

void window_close(struct window *window)
{
    input_close(&window->reader);
    free(window->buffer);
    *window = (struct window){0};
}

size_t window_fill(struct window *window, size_t wanted)
{
    size_t held = (size_t)(window->end - window->at);
    if (held >= wanted || window->at_file_end)
        return held;
    window->buffer_offset = window_offset(window);
    memmove(window->buffer, window->at, held);
    /* A file that grows is read to the size that it had, so that a read always ends. */
    uint64_t from = window->buffer_offset + held;
    size_t asked = (size_t)MIN(window->capacity - held, window->file_size - MIN(from, window->file_size));
    size_t got = input_read_at(&window->reader, window->buffer + held, asked, from);
    window->read_errno = errno;
    if (got < asked && errno == 0) {
        window->shrank = !window->unpacks;
        window->file_size = from + got;
    }
    window->at_file_end = got < asked || from + got >= window->file_size;
    window->at = window->buffer;
    window->end = window->buffer + held + got;
    memset(window->buffer + held + got, 0, WINDOW_PADDING);
    return held + got;
}

void window_seek(struct window *window, uint64_t offset)
{
    if (offset >= window->buffer_offset && offset - window->buffer_offset <= (size_t)(window->end - window->buffer)) {
        window->at = window->buffer + (offset - window->buffer_offset);
        return;
    }
    window->buffer_offset = offset;
    window->at = window->end = window->buffer;
    window->at_file_end = false;
}

bool window_check(const struct window *window, tks_error *error)
{
    errno = window->read_errno;
    return errno == 0 || input_fail(&window->reader, error);
}

uint64_t window_stored_size(const struct window *window)
{
    return window->unpacks ? input_packed_size(&window->reader) : window->file_size;
}

uint64_t window_bytes_read(const struct window *window)
{
    if (window->unpacks)
        return input_packed_bytes_read(&window->reader);
    return window->buffer_offset + (uint64_t)(window->end - window->buffer);
}

struct unpack_ending window_unpack_ending(const struct window *window)
{
    bool has_ended = window->unpacks && window->at_file_end && window->read_errno == 0;
    return has_ended ? input_unpack_ending(&window->reader) : (struct unpack_ending){UNPACK_WHOLE, ""};
}

static bool copy_next(struct window *window, char *to, size_t size, tks_error *error)
{
    if (window->shrank)
        return fail_shrank(error, window->name);
    size_t held = MIN((size_t)(window->end - window->at), size);
    uint64_t offset = window_offset(window);
    memcpy(to, window->at, held);
    window_seek(window, offset + size);
    return input_read_exactly(&window->reader, to + held, size - held, offset + held, error);
}

char *window_take(struct window *window, uint64_t size, size_t limit, tks_error *error)
{
    if (size > limit) {
        fail(error, TKS_ERROR_INPUT, "%s is larger than the limit of %zu MiB", window->name, limit >> 20);
        return NULL;
    }
    char *text = malloc((size_t)size + 1);
    if (!text) {
        fail_memory(error);
        return NULL;
    }
    if (!copy_next(window, text, (size_t)size, error)) {
        free(text);
        return NULL;
    }
    text[size] = '\0';
    return text;
}
