#include "text/json_write.h"

#include "base/put.h"
#include "base/text.h"

#include <math.h>

enum { PIECE_BYTES = 256, REPLACEMENT_CHARACTER = 0xfffd };

static bool is_plain(char letter)
{
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
}

static void write_escape(struct out *out, uint32_t code)
{
    enum { FIRST_PAIRED = 0x10000 };
    if (code < FIRST_PAIRED)
        out_format(out, "\\u%04x", code);
    else
        out_format(out, "\\u%04x\\u%04x", 0xd800 + ((code - FIRST_PAIRED) >> 10), 0xdc00 + (code & 0x3ff));
}

/* Returns the bytes that it took. */
static size_t write_special(const struct json_writer *json, const char *text)
{
    struct out *out = json->out;
    size_t length = strnlen(text, TEXT_PRINTABLE_REACH);
    uint32_t code;
    size_t size = text_read_character(text, length, &code);
    bool is_invalid = size == 0 && (*text & 0x80);
    bool is_invisible = size > 0 && text_printable_length(text, length) == 0;
    if (*text == '"' || *text == '\\')
        out_char(out, '\\');
    if (is_invalid || (is_invisible && json->is_for_people))
        write_escape(out, REPLACEMENT_CHARACTER);
    else if (*text == '\n')
        out_text(out, "\\n");
    else if (size == 0 || is_invisible)
        write_escape(out, code);
    else
        out_bytes(out, text, size);
    return MAX(size, 1);
}

static void write_quoted(const struct json_writer *json, const char *text)
{
    struct out *out = json->out;
    out_char(out, '"');
    while (*text) {
        char *at = put_begin(out, PIECE_BYTES);
        if (!at)
            return;
        const char *end = at + PIECE_BYTES;
        while (at < end && is_plain(*text))
            *at++ = *text++;
        put_end(out, at);
        if (*text && at < end)
            text += write_special(json, text);
    }
    out_char(out, '"');
}

static void new_line(struct json_writer *json)
{
    out_char(json->out, '\n');
    out_repeat(json->out, ' ', 2 * (size_t)json->depth);
}

static void begin_value(struct json_writer *json, const char *key)
{
    if (json->needs_comma)
        out_char(json->out, ',');
    if (json->depth > 0 && json->depth <= json->indented_levels)
        new_line(json);
    else if (json->needs_comma && json->indented_levels)
        out_char(json->out, ' ');
    if (key) {
        write_quoted(json, key);
        out_char(json->out, ':');
        if (json->indented_levels)
            out_char(json->out, ' ');
    }
    json->needs_comma = true;
}

static void open_container(struct json_writer *json, const char *key, char bracket)
{
    begin_value(json, key);
    out_char(json->out, bracket);
    json->depth++;
    json->needs_comma = false;
}

static void close_container(struct json_writer *json, char bracket)
{
    if (--json->depth < json->indented_levels && json->needs_comma)
        new_line(json);
    out_char(json->out, bracket);
    json->needs_comma = true;
}

void jw_object(struct json_writer *json, const char *key)
{
    open_container(json, key, '{');
}

void jw_end_object(struct json_writer *json)
{
    close_container(json, '}');
}

void jw_array(struct json_writer *json, const char *key)
{
    open_container(json, key, '[');
}

void jw_end_array(struct json_writer *json)
{
    close_container(json, ']');
}

void jw_string(struct json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        write_quoted(json, text);
    else
        out_text(json->out, "null");
}

void jw_strings(struct json_writer *json, const char *key, const char *const *texts, size_t count)
{
    jw_array(json, key);
    for (size_t i = 0; i < count; i++)
        jw_string(json, NULL, texts[i]);
    jw_end_array(json);
}

void jw_u64(struct json_writer *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    out_u64(json->out, value);
}

void jw_i64(struct json_writer *json, const char *key, int64_t value)
{
    begin_value(json, key);
    out_i64(json->out, value);
}

void jw_known(struct json_writer *json, const char *key, int64_t number)
{
    if (number < 0)
        jw_string(json, key, NULL);
    else
        jw_i64(json, key, number);
}

void jw_double(struct json_writer *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        out_format(json->out, "%.12g", value);
    else
        out_text(json->out, "null");
}

void jw_bool(struct json_writer *json, const char *key, bool value)
{
    begin_value(json, key);
    out_text(json->out, value ? "true" : "false");
}
