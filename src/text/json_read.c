#include "text/json_read.h"

#include "base/text.h"
#include "os/text_input.h"
#include "text/json_parser.h"

#include <inttypes.h>

enum { NO_ROWS = -1, LONGEST_SCANNED_ROW = 1024, MAX_EXACT_DIGITS = 15, MAX_SKIPPED_DEPTH = 4 };

struct reader {
    struct window window;
    json_visit_fn *visit;
    void *user;
    tks_error *error;
    struct json_item item;
    ARRAY(char) string;
    int rows_depth;              /* of the array whose members are rows */
    enum json_verdict opened;    /* the verdict on the array whose bracket was the last byte parsed */
    bool saw_token, saw_bracket; /* in the last piece */
    bool one_value;              /* stop after the first value: the file goes on */
    bool done, failed;
};

static bool deliver(struct reader *reader, enum json_kind kind)
{
    reader->item.kind = kind;
    enum json_verdict verdict = reader->visit(reader->user, &reader->item, reader->error);
    if (verdict == JSON_ROWS && kind == JSON_IS_ARRAY)
        reader->rows_depth = (int)reader->item.depth;
    reader->opened = kind == JSON_IS_ARRAY ? verdict : JSON_GO_ON;
    reader->done = verdict == JSON_DONE;
    reader->failed = verdict == JSON_FAILED;
    return !reader->done && !reader->failed;
}

static bool deliver_member(struct reader *reader, enum json_kind kind)
{
    bool go_on = deliver(reader, kind);
    if (reader->item.depth > 0)
        reader->item.path[reader->item.depth - 1].index++;
    else
        reader->done |= reader->one_value;
    return go_on && !reader->done;
}

static bool refuse(struct reader *reader, const char *reason)
{
    reader->failed = true;
    return fail(reader->error, TKS_ERROR_INPUT, "%s: %s after offset %" PRIu64, reader->window.name, reason,
                window_offset(&reader->window));
}

/* 0 outside an array of rows, 1 among the rows, 2 inside one. */
static int row_level(const struct reader *reader)
{
    return reader->rows_depth == NO_ROWS ? 0 : (int)reader->item.depth - reader->rows_depth;
}

static int on_scalar(struct reader *reader, enum json_kind kind)
{
    struct json_item *item = &reader->item;
    reader->saw_token = true;
    if (row_level(reader) == 0)
        return deliver_member(reader, kind);
    if (row_level(reader) != 2 || (kind != JSON_IS_INTEGER && kind != JSON_IS_BOOL))
        return refuse(reader, "expected a row of whole numbers");
    if (item->row_length < JSON_MAX_ROW)
        item->row[item->row_length++] = item->integer;
    return true;
}

static int on_null(void *context)
{
    return on_scalar(context, JSON_IS_NULL);
}

static int on_bool(void *context, int value)
{
    struct reader *reader = context;
    reader->item.integer = value;
    return on_scalar(reader, JSON_IS_BOOL);
}

static int on_number(void *context, const char *digits, size_t length)
{
    struct reader *reader = context;
    bool negative = digits[0] == '-';
    char number[24] = {0};
    uint64_t value = 0;
    /* Tools that hold all numbers as floating point write 12.0. Beyond 15 digits they have rounded it. */
    if (length > 2 && length <= MAX_EXACT_DIGITS + 2 && memcmp(digits + length - 2, ".0", 2) == 0)
        length -= 2;
    bool whole = length < sizeof number && text_to_u64(memcpy(number, digits + negative, length - negative), &value);
    reader->item.integer = (int64_t)(negative ? -value : value);
    return on_scalar(reader, whole ? JSON_IS_INTEGER : JSON_IS_REAL);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct reader *reader = context;
    reader->string.count = 0;
    if (!ARRAY_APPEND(&reader->string, text, length) || !ARRAY_PUSH(&reader->string, '\0')) {
        reader->failed = true;
        return fail_memory(reader->error);
    }
    reader->item.text = reader->string.items;
    return on_scalar(reader, JSON_IS_STRING);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct reader *reader = context;
    char *key = reader->item.path[reader->item.depth - 1].key;
    reader->saw_token = true;
    length = MIN(length, JSON_MAX_KEY);
    memcpy(key, text, length);
    key[length] = '\0';
    return true;
}

static int on_open(struct reader *reader, enum json_kind kind)
{
    struct json_item *item = &reader->item;
    reader->saw_token = true;
    reader->saw_bracket = kind == JSON_IS_ARRAY;
    _Static_assert(JSON_MAX_DEPTH == 96, "the message names it");
    if (item->depth == JSON_MAX_DEPTH)
        return refuse(reader, "nested too deeply, past the limit of 96 levels,");
    if (row_level(reader) > 0 && (row_level(reader) > 1 || kind != JSON_IS_ARRAY))
        return refuse(reader, "expected a row of whole numbers");
    item->row_length = 0;
    if (row_level(reader) == 0 && !deliver(reader, kind))
        return false;
    item->path[item->depth].key[0] = '\0';
    item->path[item->depth++].index = 0;
    return true;
}

static int on_object(void *context)
{
    return on_open(context, JSON_IS_OBJECT);
}

static int on_array(void *context)
{
    return on_open(context, JSON_IS_ARRAY);
}

static int on_close(void *context)
{
    struct reader *reader = context;
    bool ends_row = row_level(reader) == 2;
    if (row_level(reader) == 1)
        reader->rows_depth = NO_ROWS;
    reader->item.depth--;
    return deliver_member(reader, ends_row ? JSON_IS_ROW : JSON_IS_END);
}

static const uint8_t *skip_space(const uint8_t *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

/* Reads "[1,2,3]," and returns what follows it, or NULL for anything else. The window's zero padding ends a scan. */
static const uint8_t *scan_row(const uint8_t *at, struct json_item *item)
{
    at = skip_space(at);
    if (*at != '[')
        return NULL;
    size_t count = 0;
    do {
        at = skip_space(at + 1);
        const uint8_t *first = at;
        uint64_t value = 0;
        for (unsigned digit; (digit = *at - (unsigned)'0') < 10; at++)
            value = value * 10 + digit;
        bool has_leading_zero = *first == '0' && at - first > 1;
        if (at == first || at - first > 18 || has_leading_zero || count == JSON_MAX_ROW)
            return NULL;
        item->row[count++] = (int64_t)value;
    } while (*at == ',');
    at = skip_space(at);
    item->row_length = count;
    return at[0] == ']' && at[1] == ',' ? at + 2 : NULL;
}

/* Returns what follows "[1,[[2,0]]]," or the like, or NULL for anything else. */
static const uint8_t *scan_nested(const uint8_t *at)
{
    for (unsigned depth = 0;; at++) {
        for (at = skip_space(at); *at == '[' && depth < MAX_SKIPPED_DEPTH; depth++)
            at = skip_space(at + 1);
        const uint8_t *first = at;
        while (*at - (unsigned)'0' < 10)
            at++;
        if (at == first || (*first == '0' && at - first > 1))
            return NULL;
        for (at = skip_space(at); *at == ']' && depth > 0; depth--)
            at = skip_space(at + 1);
        if (*at != ',' || depth == 0)
            return *at == ',' ? at + 1 : NULL;
    }
}

/* Takes plain rows past YAJL, which is several times slower. Each goes with its comma, so what is left is still
 * valid JSON, and YAJL reads the last row and any unusual one. */
static void scan_rows(struct reader *reader)
{
    bool skips = reader->opened == JSON_SKIP;
    struct window *window = &reader->window;
    for (;;) {
        if (window->end - window->at < LONGEST_SCANNED_ROW)
            window_fill(window, LONGEST_SCANNED_ROW);
        const uint8_t *next = skips ? scan_nested(window->at) : scan_row(window->at, &reader->item);
        if (!next || (!skips && !deliver_member(reader, JSON_IS_ROW)))
            return;
        window->at = next;
    }
}

static bool refuse_syntax(struct reader *reader, uint64_t offset)
{
    return fail(reader->error, TKS_ERROR_INPUT, "%s is %s at offset %" PRIu64, reader->window.name,
                offset >= reader->window.file_size ? "cut short" : "not valid JSON", offset);
}

/* YAJL cannot pause, so it gets the text in pieces that end where rows could begin. It starts a token anew with each
 * piece, so the rest of a string that holds a bracket goes in one. */
static size_t piece_size(const uint8_t *text, size_t size, bool is_in_string)
{
    const uint8_t *last = is_in_string ? text : memchr(text, '[', size);
    while (is_in_string && last < text + size && *last != '"')
        last += *last == '\\' ? 2 : 1;
    return last ? MIN((size_t)(last - text) + 1, size) : size;
}

static bool parse(struct reader *reader, yajl_handle parser)
{
    struct window *window = &reader->window;
    bool is_in_string = false;
    size_t token_bytes = 0;
    while (!reader->done && !reader->failed) {
        size_t size = window_fill(window, 1);
        if (size == 0)
            break;
        size = piece_size(window->at, size, is_in_string);
        reader->item.offset = window_offset(window) + size - 1;
        reader->opened = JSON_GO_ON;
        reader->saw_token = reader->saw_bracket = false;
        if (yajl_parse(parser, window->at, size) == yajl_status_error)
            return refuse_syntax(reader, window_offset(window) + MIN(yajl_get_bytes_consumed(parser), size - 1));
        window->at += size;
        is_in_string = window->at[-1] == '[' && !reader->saw_bracket;
        token_bytes = reader->saw_token ? 0 : token_bytes + size;
        if (token_bytes > (size_t)JSON_MAX_TOKEN_MIB << 20)
            return fail(reader->error, TKS_ERROR_INPUT,
                        "%s: the value at offset %" PRIu64 " is over the limit of %d MiB", window->name,
                        window_offset(window) - token_bytes, JSON_MAX_TOKEN_MIB);
        if (reader->opened == JSON_ROWS || reader->opened == JSON_SKIP)
            scan_rows(reader);
    }
    if (reader->done || reader->failed)
        return !reader->failed;
    if (!window_check(window, reader->error))
        return false;
    return yajl_complete_parse(parser) == yajl_status_error ? refuse_syntax(reader, window->file_size)
                                                            : !reader->failed;
}

static void use_parser(void *context, yajl_handle parser)
{
    struct reader *reader = context;
    reader->failed = !parse(reader, parser);
}

bool json_read(struct input input, uint64_t offset, json_visit_fn *visit, void *user, tks_error *error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_bool,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct reader reader = {
        .visit = visit, .user = user, .error = error, .rows_depth = NO_ROWS, .one_value = offset > 0};
    if (!window_open_text(&reader.window, input, error))
        return false;
    if (offset > 0)
        window_seek(&reader.window, offset);
    bool ok = json_with_parser(&callbacks, use_parser, &reader) ? !reader.failed : fail_memory(error);
    free(reader.string.items);
    window_close(&reader.window);
    return ok;
}

bool json_at(const struct json_item *item, const char *pattern)
{
    for (unsigned level = 0; level < item->depth; level++) {
        size_t length = strcspn(pattern, "/");
        const char *key = item->path[level].key;
        if (length == 0 || (*pattern != '*' && (strncmp(key, pattern, length) != 0 || key[length])))
            return false;
        pattern += length + (pattern[length] == '/');
    }
    return *pattern == '\0';
}
