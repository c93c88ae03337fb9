#include "base/out.h"

#include "base/put.h"
#include "base/text.h"

#include <stdio.h>

enum { WRITE_BYTES = 64 * 1024, MAX_DIGITS = 20 };

bool out_flush(struct out *out)
{
    if (out->write && out->text.count > 0) {
        if (!out->failed)
            out->failed = out->was_refused = !out->write(out->user, out->text.items, out->text.count);
        out->text.count = 0;
    }
    return !out->failed;
}

bool out_make_room(struct out *out, size_t size)
{
    if (out->text.count + size <= out->text.capacity)
        return true;
    if (!out_flush(out))
        return false;
    size_t needed = MAX(out->text.count + size, out->write ? WRITE_BYTES : 1);
    out->failed = !ARRAY_RESERVE(&out->text, needed);
    return !out->failed;
}

void out_bytes(struct out *out, const void *bytes, size_t size)
{
    if (size > 0 && out_make_room(out, size)) {
        memcpy(out->text.items + out->text.count, bytes, size);
        out->text.count += size;
    }
}

void out_format_list(struct out *out, const char *format, va_list arguments)
{
    /* The second round, if there is one, knows the length. */
    for (size_t needed = 1; out_make_room(out, needed);) {
        size_t room = out->text.capacity - out->text.count;
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(out->text.items + out->text.count, room, format, copy);
        va_end(copy);
        needed = (size_t)MAX(length, 0) + 1;
        if (needed <= room) {
            out->text.count += needed - 1;
            return;
        }
    }
}

void out_format(struct out *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    out_format_list(out, format, arguments);
    va_end(arguments);
}

void out_u64(struct out *out, uint64_t value)
{
    char *at = put_begin(out, MAX_DIGITS);
    if (at)
        put_end(out, put_u64(at, value));
}

void out_i64(struct out *out, int64_t value)
{
    if (value < 0)
        out_char(out, '-');
    out_u64(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void out_repeat(struct out *out, char letter, size_t count)
{
    while (count-- > 0)
        out_char(out, letter);
}

void out_printable(struct out *out, const char *text)
{
    size_t length = strlen(text);
    if (length > 0 && out_make_room(out, length)) {
        text_clean(memcpy(out->text.items + out->text.count, text, length), length);
        out->text.count += length;
    }
}

void out_csv_text(struct out *out, const char *text)
{
    out_char(out, '"');
    if (text_is_formula(text))
        out_char(out, '\'');
    size_t left = strlen(text);
    char *at = put_begin(out, 2 * left);
    if (!at)
        return;
    for (size_t size; left > 0; text += size, left -= size) {
        bool is_plain = (*text >= ' ' && *text <= '~') || *text == '\t' || *text == '\n';
        size = is_plain ? 1 : text_printable_length(text, left);
        *at++ = (char)(size ? *text : '?');
        if (*text == '"')
            *at++ = '"';
        else if (size > 1)
            at = put_bytes(at, text + 1, size - 1);
        size = MAX(size, 1);
    }
    put_end(out, at);
    out_char(out, '"');
}

const char *out_string(struct out *out)
{
    if (!out_make_room(out, 1) || out->failed)
        return NULL;
    out->text.items[out->text.count] = '\0';
    return out->text.items;
}

void out_free(struct out *out)
{
    free(out->text.items);
    *out = (struct out){0};
}

void out_close(struct out *out, tks_error *failure)
{
    if (!out_flush(out) && (failure->status == TKS_OK || failure->status == TKS_ERROR_STOPPED))
        (out->was_refused ? fail_stopped : fail_memory)(failure);
    out_free(out);
}
