/* Text files in the encodings that people save them in. */
#include "os/window.h"

#include "base/text.h"

enum { MAX_UTF16_BYTES = 1 << 30 };

static bool convert_utf16(struct window *window, bool big_endian, size_t mark_size, tks_error *error)
{
    if (window->file_size > MAX_UTF16_BYTES)
        return fail(error, TKS_ERROR_INPUT, "%s is UTF-16 text of over 1 GiB; save it as UTF-8", window->name);
    uint8_t *bytes = malloc(window->file_size + 1);
    if (!bytes)
        return fail_memory(error);
    size_t size = (size_t)window->file_size - mark_size, length = 0;
    bool was_read = input_read_exactly(&window->reader, bytes, size, mark_size, error);
    char *text = was_read ? text_from_utf16(bytes, size, big_endian, WINDOW_PADDING, &length) : NULL;
    free(bytes);
    if (!text)
        return was_read && fail_memory(error);
    free(window->buffer);
    window->at = window->buffer = (uint8_t *)text;
    window->end = window->at + length;
    window->file_size = window->capacity = length;
    window->at_file_end = true;
    return true;
}

bool window_open_text(struct window *window, struct input input, tks_error *error)
{
    if (!window_open(window, input, error))
        return false;
    const uint8_t *first = window->at;
    window->at += text_mark_length(first, (size_t)(window->end - first));
    bool marked = memcmp(first, "\xff\xfe", 2) == 0 || memcmp(first, "\xfe\xff", 2) == 0;
    bool unmarked =
        window->file_size >= 4 && !first[0] != !first[1] && !first[0] == !first[2] && !first[1] == !first[3];
    window->was_converted = marked || unmarked || window->at != first;
    if ((marked || unmarked) && !convert_utf16(window, first[0] == 0xfe || first[0] == 0, marked ? 2 : 0, error)) {
        window_close(window);
        return false;
    }
    return true;
}

static char *read_text(struct input input, size_t limit, size_t *length, bool *was_converted, tks_error *error)
{
    struct window window;
    if (!window_open_text(&window, input, error))
        return NULL;
    uint64_t size = window.file_size - window_offset(&window);
    char *text = window_take(&window, size, limit, error);
    *length = (size_t)size;
    if (was_converted)
        *was_converted = window.was_converted;
    window_close(&window);
    return text;
}

char *input_read_text(struct input input, size_t limit, size_t *length, tks_error *error)
{
    return read_text(input, limit, length, NULL, error);
}

char *input_read_lines(struct input input, size_t limit, bool *was_converted, tks_error *error)
{
    size_t length;
    char *text = read_text(input, limit, &length, was_converted, error);
    if (!text || strlen(text) == length)
        return text;
    fail(error, TKS_ERROR_INPUT, "%s is not text: it has a zero byte at offset %zu", input.name, strlen(text));
    free(text);
    return NULL;
}
