#include "os/text_input.h"

#include "base/text.h"

#include <errno.h>
#include <iconv.h>

enum { MAX_CONVERTED_BYTES = 1 << 30, CHECKED_BYTES = 256 };

struct encoding {
    const char *name; /* as iconv knows it */
    const char *mark;
    size_t mark_size;
};

/* The mark of UTF-32LE starts with that of UTF-16LE, so it comes first. */
static const struct encoding encodings[] = {
    {"UTF-32LE", "\xff\xfe\0\0", 4},
    {"UTF-32BE", "\0\0\xfe\xff", 4},
    {"UTF-16LE", "\xff\xfe", 2},
    {"UTF-16BE", "\xfe\xff", 2},
};

static const struct encoding *encoding_of_mark(const uint8_t *start, size_t size)
{
    for (const struct encoding *encoding = encodings; encoding < encodings + COUNT_OF(encodings); encoding++)
        if (size >= encoding->mark_size && memcmp(start, encoding->mark, encoding->mark_size) == 0)
            return encoding;
    return NULL;
}

static bool fail_converter(const char *name, const struct encoding *encoding, tks_error *error)
{
    if (errno != EINVAL)
        return fail_errno(error, "convert", name);
    return fail(error, TKS_ERROR_IO,
                "%s is %s, and this system's iconv has no module for that (glibc keeps them in its gconv folder). "
                "Save it as UTF-8",
                name, encoding->name);
}

/* Gives the window a buffer with the UTF-8 form of `bytes`, which are the whole file. */
static bool convert(struct window *window, char *bytes, const struct encoding *encoding, iconv_t converter,
                    tks_error *error)
{
    char *from = bytes + encoding->mark_size;
    size_t left = (size_t)window->file_size - encoding->mark_size;
    size_t room = left / 2 * 3; /* two bytes become three at most */
    char *text = calloc(room + WINDOW_PADDING, 1), *to = text;
    if (!text)
        return fail_memory(error);
    if (iconv(converter, &from, &left, &to, &room) == (size_t)-1) {
        const char *problem = errno == EILSEQ ? "has an invalid character" : "is cut short in a character";
        free(text);
        return fail(error, TKS_ERROR_INPUT, "%s is %s by its byte-order mark, but %s at offset %td", window->name,
                    encoding->name, problem, from - bytes);
    }
    free(window->buffer);
    window->at = window->buffer = (uint8_t *)text;
    window->buffer_offset = 0;
    window->end = (const uint8_t *)to;
    window->file_size = window->capacity = (size_t)(to - text);
    window->at_file_end = true;
    return true;
}

static bool convert_whole(struct window *window, const struct encoding *encoding, tks_error *error)
{
    if (window->file_size > MAX_CONVERTED_BYTES)
        return fail(error, TKS_ERROR_INPUT, "%s is %s text of over 1 GiB; save it as UTF-8", window->name,
                    encoding->name);
    iconv_t converter = iconv_open("UTF-8", encoding->name);
    if ((intptr_t)converter == -1)
        return fail_converter(window->name, encoding, error);
    char *bytes = window_take(window, window->file_size, MAX_CONVERTED_BYTES, error);
    bool ok = bytes && convert(window, bytes, encoding, converter, error);
    free(bytes);
    iconv_close(converter);
    return ok;
}

/* UTF-8 text has no zero bytes. A run of them is left to the reader, though: a crash leaves those in a file, and the
 * text around them can still be used. */
static bool check_start(const struct window *window, tks_error *error)
{
    const uint8_t *zero = memchr(window->at, 0, MIN((size_t)(window->end - window->at), CHECKED_BYTES));
    if (!zero || memcmp(zero, "\0\0\0\0", 4) == 0)
        return true;
    return fail(error, TKS_ERROR_INPUT,
                "%s is not text: it has a zero byte at offset %td. Save it as UTF-8; UTF-16 needs a byte-order mark",
                window->name, zero - window->at);
}

static bool make_utf8(struct window *window, tks_error *error)
{
    size_t held = (size_t)(window->end - window->at);
    const struct encoding *encoding = encoding_of_mark(window->at, held);
    size_t utf8_mark_size = text_mark_length(window->at, held);
    window->had_mark = encoding || utf8_mark_size > 0;
    window->at += utf8_mark_size;
    if (encoding)
        return convert_whole(window, encoding, error);
    return window->had_mark || check_start(window, error);
}

bool window_open_text(struct window *window, struct input input, tks_error *error)
{
    if (!window_open(window, input, error))
        return false;
    if (make_utf8(window, error))
        return true;
    window_close(window);
    return false;
}

static char *read_text(struct input input, size_t limit, size_t *length, bool *had_mark, tks_error *error)
{
    struct window window;
    if (!window_open_text(&window, input, error))
        return NULL;
    uint64_t size = window.file_size - window_offset(&window);
    char *text = window_take(&window, size, limit, error);
    *length = (size_t)size;
    if (had_mark)
        *had_mark = window.had_mark;
    window_close(&window);
    return text;
}

char *input_read_text(struct input input, size_t limit, size_t *length, tks_error *error)
{
    return read_text(input, limit, length, NULL, error);
}

char *input_read_lines(struct input input, size_t limit, bool *had_mark, tks_error *error)
{
    size_t length;
    char *text = read_text(input, limit, &length, had_mark, error);
    if (!text || strlen(text) == length)
        return text;
    fail(error, TKS_ERROR_INPUT, "%s is not text: it has a zero byte at offset %zu", input.name, strlen(text));
    free(text);
    return NULL;
}
