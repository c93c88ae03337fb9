/* Reads a .dump: {"debug": [entry, ...]}, with one entry for each instruction. ELFs of 2025 have the bare list. */
#include "npu/code/code.h"

#include "base/text.h"
#include "os/text_input.h"
#include "text/json_cursor.h"

#include <strings.h>

enum { MAX_ENTRY_BYTES = 128 * 1024, BUFFER_BYTES = 4 * MAX_ENTRY_BYTES, MAX_MAP_BYTES = 1 << 30, MAX_PATH = 4096 };

struct entry {
    struct json_span operation, file, annotation_id, name, description;
    uint32_t uc, page, offset, line;
    bool has_line;
};

struct scan {
    struct aie_code *code;
    enum aie_keep keep;
    struct json_cursor json;
    /* A plain section passes through `buffer` piece by piece, so that memory does not grow with it. */
    char *buffer;
    struct input_reader *reader;
    uint64_t next_offset, left, dropped;
    /* Neighbouring entries nearly always share their file. */
    const struct aie_source *source;
    tks_error failure; /* other than of syntax */
};

static void refill(struct scan *scan)
{
    size_t held = (size_t)(scan->json.end - scan->json.at);
    if (scan->left == 0 || held >= MAX_ENTRY_BYTES)
        return;
    scan->dropped += (size_t)(scan->json.at - scan->buffer);
    memmove(scan->buffer, scan->json.at, held);
    size_t asked = (size_t)MIN(BUFFER_BYTES - held, scan->left);
    bool was_read = input_read_exactly(scan->reader, scan->buffer + held, asked, scan->next_offset, &scan->failure);
    size_t got = was_read ? asked : 0;
    scan->next_offset += got;
    scan->left = got < asked ? 0 : scan->left - got;
    scan->buffer[held + got] = '\0';
    scan->json.at = scan->buffer;
    scan->json.end = scan->buffer + held + got;
}

/* A string, the digits of a number, or else nothing. */
static struct json_span read_text(struct json_cursor *json)
{
    if (jc_peek(json) == '"')
        return jc_string(json);
    const char *first = json->at;
    jc_skip(json);
    return (struct json_span){first, *first >= '0' && *first <= '9' ? (size_t)(json->at - first) : 0};
}

static void read_annotation(struct json_cursor *json, struct entry *entry)
{
    entry->annotation_id = entry->name = entry->description = (struct json_span){"", 0};
    JC_EACH(json, "{}")
    {
        struct json_span key = jc_key(json), text = read_text(json);
        if (span_is(key, "id"))
            entry->annotation_id = text;
        else if (span_is(key, "name"))
            entry->name = text;
        else if (span_is(key, "description"))
            entry->description = text;
    }
}

static void read_entry(struct json_cursor *json, struct entry *entry)
{
    *entry = (struct entry){.operation = {"", 0}, .file = {"", 0}};
    JC_EACH(json, "{}")
    {
        struct json_span key = jc_key(json);
        if (span_is(key, "operation")) {
            entry->operation = read_text(json);
        } else if (span_is(key, "column")) {
            entry->uc = (uint32_t)jc_number(json, UINT16_MAX);
        } else if (span_is(key, "page_index")) {
            entry->page = (uint32_t)jc_number(json, UINT16_MAX);
        } else if (span_is(key, "page_offset")) {
            entry->offset = (uint32_t)jc_number(json, UINT32_MAX);
        } else if (span_is(key, "line")) {
            entry->line = (uint32_t)jc_number(json, UINT32_MAX);
            entry->has_line = true;
        } else if (span_is(key, "file")) {
            entry->file = read_text(json);
            json->failed |= entry->file.length >= MAX_PATH;
        } else if (span_is(key, "annotation") && jc_peek(json) == '{') {
            read_annotation(json, entry);
        } else {
            jc_skip(json);
        }
    }
}

static const struct aie_source *source_of(struct scan *scan, const struct entry *entry)
{
    if (!scan->source || scan->source->uc != entry->uc || !span_is(entry->file, scan->source->path)) {
        char path[MAX_PATH];
        span_decode(entry->file, path);
        scan->source = aie_code_add_source(scan->code, entry->uc, path);
    }
    return scan->source;
}

/* Takes what matters from the operation's text. False for `eof` and data, which can repeat an instruction's line. */
static bool read_operation(struct json_span operation, struct aie_place *place)
{
    static const char mnemonic[] = "save_timestamps";
    if (operation.length > 0 && !strchr("sSeE. \\", operation.text[0]))
        return true;
    char start[64], *text = start;
    span_decode((struct json_span){operation.text, MIN(operation.length, sizeof start - 1)}, start);
    text = text_trim(text);
    if (strncasecmp(text, mnemonic, strlen(mnemonic)) == 0) {
        uint64_t id = 0;
        place->saves_timestamps = true;
        place->has_id = text_to_u64(text_trim(text + strlen(mnemonic)), &id) && id <= UINT32_MAX;
        place->id = (uint32_t)id;
    }
    return strcasecmp(text, "eof") != 0 && strncasecmp(text, ".align", 6) != 0 && strncasecmp(text, ".long", 5) != 0;
}

static bool add_entry(struct scan *scan, const struct entry *entry)
{
    uint32_t page_start = entry->page * AIE_PAGE_BYTES;
    struct aie_place place = {.uc = entry->uc,
                              .line = entry->line,
                              .page = entry->page,
                              .offset = entry->offset - (entry->offset >= page_start ? page_start : 0)};
    if (!entry->has_line || !read_operation(entry->operation, &place))
        return true;
    /* Every instruction's file counts, since any of them can make a base name ambiguous. */
    place.source = source_of(scan, entry);
    if (!place.source)
        return fail_memory(&scan->failure);
    if (!place.saves_timestamps && scan->keep != AIE_KEEP_ALL)
        return true;
    if (entry->annotation_id.text) {
        struct arena *arena = &scan->code->arena;
        place.annotation_id = span_copy(entry->annotation_id, arena);
        place.name = span_copy(entry->name, arena);
        place.description = span_copy(entry->description, arena);
        if (!place.annotation_id || !place.name || !place.description)
            return fail_memory(&scan->failure);
    }
    return aie_code_add_place(scan->code, place, &scan->failure);
}

static void read_entries(struct scan *scan)
{
    struct json_cursor *json = &scan->json;
    JC_EACH(json, "[]")
    {
        struct entry entry;
        refill(scan);
        read_entry(json, &entry);
        if (!json->failed && !add_entry(scan, &entry))
            json->failed = true;
    }
}

/* Returns whether there is a list of entries. */
static bool read_list(struct scan *scan)
{
    struct json_cursor *json = &scan->json;
    if (jc_peek(json) == '[') {
        read_entries(scan);
        return true;
    }
    bool found = false;
    JC_EACH(json, "{}")
    {
        bool is_list = span_is(jc_key(json), "debug");
        found |= is_list;
        if (is_list && jc_peek(json) == '[')
            read_entries(scan);
        else
            jc_skip(json);
    }
    return found;
}

static bool read_map(struct scan *scan, const char *section, tks_error *error)
{
    struct json_cursor *json = &scan->json;
    refill(scan);
    bool found = read_list(scan);
    if (error_hand_over(&scan->failure, error) != TKS_OK)
        return false;
    if (json->failed)
        return fail(error, TKS_ERROR_INPUT, "%s: the debug map %s is %s", scan->code->name, section,
                    jc_fault(json, scan->dropped + (size_t)(json->at - scan->buffer)).text);
    return found ||
           fail(error, TKS_ERROR_INPUT, "%s: the debug map %s has no \"debug\" list", scan->code->name, section);
}

bool aie_code_read_dump(struct aie_code *code, const struct aie_elf *elf, const struct aie_section *dump,
                        enum aie_keep keep, tks_error *error)
{
    struct scan scan = {.code = code, .keep = keep, .reader = elf->reader, .next_offset = dump->offset};
    size_t size = 0;
    if (elf->fetch || dump->flags & AIE_SECTION_COMPRESSED) {
        scan.buffer = aie_elf_read(elf, dump, &size, error);
        if (!scan.buffer)
            return false;
    } else {
        scan.left = dump->size;
        scan.buffer = calloc(BUFFER_BYTES + 1, 1);
        if (!scan.buffer)
            return fail_memory(error);
    }
    scan.json = (struct json_cursor){.at = scan.buffer, .end = scan.buffer + size};
    bool ok = read_map(&scan, dump->name, error);
    free(scan.buffer);
    return ok;
}

bool aie_code_from_map(struct aie_code *code, struct input input, tks_error *error)
{
    if (!aie_code_begin(code, input.name, "", error))
        return false;
    struct scan scan = {.code = code, .keep = AIE_KEEP_ALL};
    size_t size;
    scan.buffer = input_read_text(input, MAX_MAP_BYTES, &size, error);
    if (!scan.buffer)
        return false;
    scan.json = (struct json_cursor){.at = scan.buffer, .end = scan.buffer + size};
    bool ok = read_map(&scan, "file", error);
    free(scan.buffer);
    return ok;
}
