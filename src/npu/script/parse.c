/* Reads a script line by line, as XRT does. */
#include "npu/script/script.h"

#include "base/text.h"
#include "npu/script/metadata.h"
#include "os/text_input.h"
#include "text/csv_read.h"

enum state { BETWEEN_PROBES, AFTER_HEADER, IN_BODY, IN_PYTHON, IN_DECLARATION };

struct layer_note {
    uint32_t line, id;
    const char *name;
};

struct parser {
    struct aie_script *script;
    enum state state;
    uint32_t line, opened_at; /* where the Python block or declaration began */
    struct out declaration;
    struct aie_metadata_text metadata;
    ARRAY(struct layer_note) notes; /* since the last header */
};

static void reject(struct parser *parser, const char *remedy, const char *what)
{
    aie_find(parser->script, TKS_AIE_FATAL, parser->line, "SYNTAX", remedy, "XRT rejects %s", what);
}

static void read_comment(struct parser *parser, char *text)
{
    struct aie_script *script = parser->script;
    text_clean(text, strlen(text));
    script->synthetic |= text_starts(text, AIE_SYNTHETIC_COMMENT);
    script->is_idle |= text_equal(text, AIE_IDLE_COMMENT);
    if (text_starts(text, AIE_KERNEL_COMMENT))
        script->kernel = aie_script_keep(script, text + strlen(AIE_KERNEL_COMMENT));
    if (!text_starts(text, AIE_LAYER_COMMENT))
        return;
    char *id, *name;
    struct layer_note note = {.line = (uint32_t)strtoul(text + strlen(AIE_LAYER_COMMENT), &id, 10)};
    note.id = (uint32_t)strtoul(id, &name, 10);
    if (name == id)
        return;
    note.name = *name ? aie_script_keep(script, text_trim(name)) : NULL;
    script->out_of_memory |= !ARRAY_PUSH(&parser->notes, note);
}

static int by_line(const void *a, const void *b)
{
    return COMPARE(((const struct layer_note *)a)->line, ((const struct layer_note *)b)->line);
}

static void apply_notes(struct parser *parser, const struct aie_block *block)
{
    ARRAY_SORT(&parser->notes, by_line);
    for (size_t i = 0; block->type == AIE_JPROBE && !block->by_annotation && i < block->probe_count; i++) {
        struct aie_probe *probe = &parser->script->probes.items[block->first_probe + i];
        size_t at;
        PARTITION_POINT(at, parser->notes.count, k, parser->notes.items[k].line < probe->number);
        if (at < parser->notes.count && parser->notes.items[at].line == probe->number) {
            probe->has_id = true;
            probe->id = parser->notes.items[at].id;
            probe->name = parser->notes.items[at].name;
        }
    }
    parser->notes.count = 0;
}

static bool read_header(struct parser *parser, char *text)
{
    bool opens = text[strlen(text) - 1] == '{';
    if (!aie_parse_header(parser->script, parser->line, text))
        return false;
    if (parser->state != BETWEEN_PROBES)
        reject(parser, "close the probe before it with `}` on a line of its own", "a probe inside another");
    parser->state = opens ? IN_BODY : AFTER_HEADER;
    if (!parser->script->out_of_memory)
        apply_notes(parser, ARRAY_LAST(&parser->script->blocks));
    return true;
}

static void read_declaration(struct parser *parser, const char *text)
{
    if (parser->state != IN_DECLARATION) {
        parser->declaration.text.count = 0;
        parser->opened_at = parser->line;
    }
    out_text(&parser->declaration, text);
    const char *closer = strrchr(text, ']');
    bool is_open = parser->state == IN_DECLARATION ? !closer : closer == strchr(text, ']') && !strchr(text, '{');
    parser->state = is_open ? IN_DECLARATION : IN_BODY;
    if (!out_string(&parser->declaration))
        parser->script->out_of_memory = true;
    else if (!is_open)
        aie_parse_declaration(parser->script, parser->opened_at, parser->declaration.text.items);
}

static void read_statements(struct parser *parser, char *text)
{
    if (parser->state == BETWEEN_PROBES) {
        aie_find(parser->script, TKS_AIE_FATAL, parser->line, "SYNTAX",
                 "start a probe with begin, end, jprobe:, tracepoint: or profile:, or a comment with #",
                 "XRT rejects `%.100s` outside a probe", text);
        return;
    }
    if (parser->state == AFTER_HEADER)
        reject(parser, "put `{` after the header", "a statement before the probe's `{`");
    parser->state = IN_BODY;
    size_t name_length = strcspn(text, "[=( \t");
    if (name_length > 0 && text[name_length] == '[' && !strchr(text, '(')) {
        read_declaration(parser, text);
        return;
    }
    char *rest;
    for (char *part = strtok_r(text, ";", &rest); part && !parser->script->is_cut_off;
         part = strtok_r(NULL, ";", &rest)) {
        char *statement = text_trim(part);
        if (*statement)
            aie_parse_statement(parser->script, parser->line, statement);
    }
}

static void read_python(struct parser *parser, const char *text)
{
    struct aie_script *script = parser->script;
    if (text_equal(text, "@blockclose")) {
        parser->state = IN_BODY;
    } else if (*text == '#') {
        if (aie_metadata_take_line(&parser->metadata, text) && !script->metadata_line)
            script->metadata_line = parser->line;
    } else if (!text_equal(text, "@blockopen")) {
        aie_add_statement(script, (struct aie_statement){.action = AIE_DO_PYTHON, .line = parser->line, .text = text});
    }
}

static void read_line(struct parser *parser, char *text)
{
    if (parser->state == IN_PYTHON) {
        read_python(parser, text);
    } else if (*text == '#') {
        read_comment(parser, text);
    } else if (text_equal(text, "}")) {
        if (parser->state == IN_DECLARATION)
            reject(parser, "end the buffer's values with `]`", "`}` inside a buffer's values");
        else if (parser->state != IN_BODY)
            reject(parser, "remove it, or add the `{`", "a `}` that closes nothing");
        parser->state = BETWEEN_PROBES;
    } else if (parser->state == IN_DECLARATION) {
        read_declaration(parser, text);
    } else if (text_equal(text, "{")) {
        if (parser->state != AFTER_HEADER)
            reject(parser, "remove it, or put a probe's header before it", "a `{` that follows no header");
        parser->state = parser->script->blocks.count ? IN_BODY : BETWEEN_PROBES;
    } else if (text_equal(text, "@blockopen") && parser->state == IN_BODY) {
        parser->state = IN_PYTHON;
        parser->opened_at = parser->line;
    } else if (!read_header(parser, text)) {
        read_statements(parser, text);
    }
}

static void finish(struct parser *parser)
{
    struct aie_script *script = parser->script;
    if (parser->state == IN_PYTHON)
        aie_find(script, TKS_AIE_WRONG, parser->opened_at, "UNCLOSED", "end it with @blockclose",
                 "this @blockopen is never closed, so XRT takes the rest of the script as Python");
    else if (parser->state != BETWEEN_PROBES)
        aie_find(script, TKS_AIE_WRONG, ARRAY_LAST(&script->blocks)->line, "UNCLOSED",
                 "add `}`, and see whether the file was cut short", "this probe has no final `}`");
    if (script->metadata_line) {
        const char *json = out_string(&parser->metadata.json);
        script->out_of_memory |= !json;
        script->metadata = json ? aie_script_keep(script, json) : NULL;
    }
}

bool aie_script_parse(struct aie_script *script, const char *name, char *text, tks_error *error)
{
    *script = (struct aie_script){.kernel = ""};
    script->name = aie_script_keep(script, name);
    struct parser parser = {.script = script};
    while (!script->out_of_memory && !script->is_cut_off) {
        char *line = csv_next_line(&text);
        if (!line) {
            finish(&parser);
            break;
        }
        parser.line++;
        line = text_trim(line);
        if (*line)
            read_line(&parser, line);
    }
    out_free(&parser.declaration);
    out_free(&parser.metadata.json);
    free(parser.notes.items);
    return !script->out_of_memory || fail_memory(error);
}

bool aie_script_read(struct aie_script *script, struct input input, tks_error *error)
{
    bool had_mark;
    *script = (struct aie_script){0};
    char *text = input_read_lines(input, AIE_MAX_SCRIPT_BYTES, &had_mark, error);
    if (!text)
        return false;
    bool only_returns = strchr(text, '\r') && !strchr(text, '\n');
    bool ok = aie_script_parse(script, input.name, text, error);
    free(text);
    if (ok && (had_mark || only_returns))
        aie_find(script, TKS_AIE_WRONG, 1, "ENCODING", "save it as UTF-8 without a mark, with LF or CRLF",
                 "XRT cannot read a script with a byte-order mark, in UTF-16, or whose lines end in CR alone");
    return ok;
}

void aie_script_free(struct aie_script *script)
{
    free(script->statements.items);
    free(script->blocks.items);
    free(script->probes.items);
    free(script->findings.items);
    map_free(&script->buffers);
    arena_free(&script->arena);
    *script = (struct aie_script){0};
}
