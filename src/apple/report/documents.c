/* A trace's property lists and JSON, printed as JSON: processes, images, kexts and chunks. */
#include "apple/report/report.h"
#include "base/put.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

enum { INDENT = 4, REPLACEMENT_CHARACTER = 0xfffd };

/* Takes the character at `*text`, which is not ASCII. */
static uint32_t take_character(const char **text, const char *end)
{
    const uint8_t *bytes = (const uint8_t *)*text;
    bool is_control = end - *text >= 2 && bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0;
    uint32_t code;
    size_t size = text_read_character(*text, (size_t)(end - *text), &code);
    size = is_control ? 2 : size;
    *text += MAX(size, 1);
    return size ? code : REPLACEMENT_CHARACTER;
}

static void write_ascii_string(struct out *out, const char *text, size_t size)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    out_char(out, '"');
    for (const char *end = text + size; text < end;) {
        uint32_t code = *text & 0x80 ? take_character(&text, end) : (uint8_t)*text++;
        const char *found = code && code < 0x80 ? strchr(special, (int)code) : NULL;
        if (found)
            out_bytes(out, (char[]){'\\', letters[found - special]}, 2);
        else if (code >= ' ' && code <= '~')
            out_char(out, (char)code);
        else if (code <= 0xffff)
            out_format(out, "\\u%04x", code);
        else
            out_format(out, "\\u%04x\\u%04x", 0xd800 + ((code - 0x10000) >> 10), 0xdc00 + (code & 0x3ff));
    }
    out_char(out, '"');
}

/* The fewest digits that give the value back, laid out as Python does. */
static void write_real(struct out *out, double value)
{
    if (!isfinite(value)) {
        out_text(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char text[32];
    int decimals = 0;
    while (snprintf(text, sizeof text, "%.*e", decimals, value) > 0 && strtod(text, NULL) != value && decimals < 16)
        decimals++;
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16)
        out_text(out, text);
    else
        out_format(out, "%.*f", MAX(decimals - exponent, 1), value);
}

static void new_line(struct out *out, size_t margin)
{
    out_char(out, '\n');
    out_repeat(out, ' ', margin);
}

static void write_members(struct out *out, const struct kdebug_value *container, size_t margin)
{
    const char *brackets = container->kind == VALUE_LIST ? "[]" : "{}";
    out_char(out, brackets[0]);
    for (const struct kdebug_value *member = container->first; member; member = member->next) {
        new_line(out, margin + INDENT);
        if (container->kind == VALUE_OBJECT) {
            write_ascii_string(out, member->key, strlen(member->key));
            out_text(out, ": ");
        }
        kdebug_write_value(out, member, margin + INDENT);
        if (member->next)
            out_char(out, ',');
        else
            new_line(out, margin);
    }
    out_char(out, brackets[1]);
}

void kdebug_write_value(struct out *out, const struct kdebug_value *value, size_t margin)
{
    switch (value->kind) {
    case VALUE_NULL:
        out_text(out, "null");
        break;
    case VALUE_BOOL:
        out_text(out, value->number ? "true" : "false");
        break;
    case VALUE_UID:
    case VALUE_UNSIGNED:
        out_u64(out, value->number);
        break;
    case VALUE_NEGATIVE:
        out_i64(out, (int64_t)value->number);
        break;
    case VALUE_REAL:
        write_real(out, value->real);
        break;
    case VALUE_DATE:
        out_format(out, "\"%s\"", kdebug_date_text((int64_t)value->number, 0).text);
        break;
    case VALUE_TEXT:
        write_ascii_string(out, value->bytes, value->size);
        break;
    case VALUE_BYTES:
        out_char(out, '"');
        for (size_t i = 0; i < value->size; i++) {
            char digits[2];
            put_hex_digits(digits, (uint8_t)value->bytes[i], sizeof digits);
            out_bytes(out, digits, sizeof digits);
        }
        out_char(out, '"');
        break;
    default:
        write_members(out, value, margin);
    }
}

void kdebug_write_member(struct json_writer *json, const char *key, const struct kdebug_value *value)
{
    size_t margin = 2 * (size_t)json->depth;
    out_text(json->out, json->needs_comma ? "," : "");
    new_line(json->out, margin);
    out_format(json->out, "\"%s\": ", key);
    kdebug_write_value(json->out, value ? value : &(struct kdebug_value){.kind = VALUE_NULL}, margin);
    json->needs_comma = true;
}

struct collector {
    uint32_t tag;
    struct arena arena;
    struct kdebug_value *document, **binaries_end;
};

/* Lists of kernel extensions add up; of the other two the last counts. */
static void collect(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    struct collector *collector = user;
    struct kdebug_value *document =
        kdebug_chunk_is(chunk, collector->tag) ? kdebug_chunk_document(pass, &collector->arena, KDEBUG_REQUIRED) : NULL;
    if (document && collector->tag != TAG_KEXTS) {
        collector->document = document;
    } else if (document) {
        *collector->binaries_end = kdebug_first(kdebug_member(document, "Binaries"));
        while (*collector->binaries_end)
            collector->binaries_end = &(*collector->binaries_end)->next;
    }
}

void kdebug_print_document(struct kdebug_report *report)
{
    tks_kdebug_report_kind kind = report->options.kind;
    struct kdebug_value binaries = {.kind = VALUE_LIST, .key = "Binaries"};
    struct kdebug_value empty = {.kind = VALUE_OBJECT, .first = kind == TKS_KDEBUG_KEXTS ? &binaries : NULL};
    struct collector collector = {.tag = kind == TKS_KDEBUG_KEXTS    ? TAG_KEXTS
                                         : kind == TKS_KDEBUG_IMAGES ? TAG_IMAGES
                                                                     : TAG_PROCESSES,
                                  .document = &empty,
                                  .binaries_end = &binaries.first};
    report->pass->on_chunk = collect;
    report->pass->hook_user = &collector;
    if (kdebug_read_chunks(report->pass) || collector.document != &empty || binaries.first) {
        kdebug_write_value(report->out, collector.document, 0);
        out_char(report->out, '\n');
    }
    report->pass->hook_user = NULL;
    arena_free(&collector.arena);
}

/* Of a chunk of unknown kind, by its first bytes. */
static bool looks_like_a_document(tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    if (chunk->length < 8 || chunk->length > KDEBUG_MAX_PAYLOAD || kdebug_source_fill(&pass->source, 8) < 8)
        return false;
    const uint8_t *start = pass->source.at;
    return memcmp(start, "bplist00", 8) == 0 || memcmp(start, "<?xml", 5) == 0 || memcmp(start, "{\"", 2) == 0;
}

static void write_content(struct json_writer *json, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    const struct kdebug_chunk_kind *kind = kdebug_chunk_kind(chunk->tag);
    bool is_document = kind && kind->content == CHUNK_DOCUMENT;
    if (chunk->tag == TAG_CODES) {
        struct kdebug_value text = {.kind = VALUE_TEXT, .size = (uint32_t)chunk->length};
        text.bytes = (const char *)kdebug_container_payload(&pass->container);
        kdebug_write_member(json, "content", text.bytes ? &text : NULL);
    } else if (is_document ? chunk->length > 0
                           : (!kind || kind->content == CHUNK_BINARY) && looks_like_a_document(pass, chunk)) {
        struct arena arena = {0};
        kdebug_write_member(json, "content", kdebug_chunk_document(pass, &arena, KDEBUG_OPTIONAL));
        arena_free(&arena);
    }
}

static void write_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    struct json_writer *json = user;
    jw_object(json, NULL);
    jw_u64(json, "offset", chunk->offset);
    jw_string(json, "tag", hex_text(chunk->tag).text);
    jw_string(json, "name", kdebug_chunk_is_list(chunk) ? "list of chunks" : kdebug_chunk_name(chunk->tag));
    jw_u64(json, "major", chunk->major);
    jw_u64(json, "minor", chunk->minor);
    jw_u64(json, "length", chunk->length);
    jw_u64(json, "depth", chunk->depth);
    if (!kdebug_chunk_is_list(chunk))
        write_content(json, pass, chunk);
    jw_end_object(json);
    if (json->out->failed)
        fail_stopped(&pass->source.error);
}

void kdebug_print_chunks(struct kdebug_report *report)
{
    struct json_writer json = {.out = report->out, .indented_levels = 2};
    report->pass->on_chunk = write_chunk;
    report->pass->hook_user = &json;
    jw_array(&json, NULL);
    kdebug_read_chunks(report->pass);
    jw_end_array(&json);
    out_char(report->out, '\n');
    report->pass->hook_user = NULL;
}
