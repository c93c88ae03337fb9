/* Buffered text output. A failure is remembered and later writes do nothing, so check once, at the end. */
#ifndef BASE_OUT_H
#define BASE_OUT_H

#include "base/error.h"

#include <stdarg.h>
#include <string.h>

/* With `write` set, text goes there in large pieces. Zeroed, it collects in `text`. */
struct out {
    tks_write_fn *write;
    void *user;
    ARRAY(char) text;
    bool failed;
    bool was_refused; /* by `write`; any other failure is a lack of memory */
};

bool out_make_room(struct out *out, size_t size);
void out_bytes(struct out *out, const void *bytes, size_t size);
PRINTF_LIKE(2) void out_format(struct out *out, const char *format, ...);
void out_format_list(struct out *out, const char *format, va_list arguments);
void out_u64(struct out *out, uint64_t value);
void out_i64(struct out *out, int64_t value);
void out_repeat(struct out *out, char letter, size_t count);
/* Text that may hold anything, made safe for a terminal. */
void out_printable(struct out *out, const char *text);
/* A quoted CSV field, as printable as above but for tabs and line feeds. One that a spreadsheet would run as a formula
 * gets a leading apostrophe. */
void out_csv_text(struct out *out, const char *text);

/* Returns whether all output so far has succeeded. */
bool out_flush(struct out *out);
/* What has collected, terminated; NULL after a failure. */
const char *out_string(struct out *out);
void out_free(struct out *out);
/* Flushes and frees. If the output has failed, `failure` gets the cause, unless it has a better one. */
void out_close(struct out *out, tks_error *failure);

static inline void out_char(struct out *out, char letter)
{
    if (out->text.count < out->text.capacity || out_make_room(out, 1))
        out->text.items[out->text.count++] = letter;
}

static inline void out_text(struct out *out, const char *text)
{
    out_bytes(out, text, strlen(text));
}

#endif
