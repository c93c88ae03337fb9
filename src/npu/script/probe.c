/* Probe headers, and the probes that they expand to. */
#include "npu/script/script.h"

#include "base/text.h"

#define DIGITS "0123456789"

enum { MAX_PROBES = 1 << 20, MAX_UC = 255, MAX_TRACEPOINT = 0xffff, MAX_FILE_NAME = 4096, MAX_NAME_BYTES = 128 << 20 };

struct range {
    uint32_t first, last;
};

typedef ARRAY(struct range) ranges;

/* The text after `prefix`; NULL if it does not start so, or is NULL. */
static char *after(char *text, const char *prefix)
{
    return text && text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

static char *read_number(char *text, uint32_t highest, uint32_t *number)
{
    size_t digits = text ? strspn(text, DIGITS) : 0;
    unsigned long long value = digits ? strtoull(text, NULL, 10) : 0;
    *number = (uint32_t)value;
    return digits && value <= highest ? text + digits : NULL;
}

/* Reads "5,7,10-12" and returns what follows it, or NULL. */
static char *read_list(struct aie_script *script, char *text, uint32_t highest, ranges *list)
{
    while (text) {
        struct range range;
        text = read_number(text, highest, &range.first);
        range.last = range.first;
        if (text && *text == '-')
            text = read_number(text + 1, highest, &range.last);
        if (!text || range.first > range.last)
            return NULL;
        script->out_of_memory |= !ARRAY_PUSH(list, range);
        if (*text != ',')
            break;
        text++;
        if (!*text || *text == ':')
            break;
    }
    return text;
}

static uint64_t list_size(const ranges *list)
{
    uint64_t size = 0;
    for (size_t i = 0; i < list->count; i++)
        size += list->items[i].last - list->items[i].first + 1ull;
    return MIN(size, MAX_PROBES + 1);
}

static void expand_on_uc(struct aie_script *script, uint32_t uc, const ranges *numbers)
{
    for (size_t i = 0; i < numbers->count; i++) {
        struct range range = numbers->items[i];
        struct aie_probe probe = {.block = (uint32_t)script->blocks.count - 1,
                                  .uc = uc,
                                  .range = range.first < range.last ? (uint32_t)script->probes.count + 1 : 0};
        for (uint64_t number = range.first; number <= range.last; number++) {
            probe.number = (uint32_t)number;
            script->out_of_memory |= !ARRAY_PUSH(&script->probes, probe);
        }
    }
}

static void expand(struct aie_script *script, struct aie_block *block, const ranges *ucs, const ranges *numbers)
{
    uint64_t count = list_size(ucs) * list_size(numbers);
    if (script->probes.count + count > MAX_PROBES) {
        aie_find(script, TKS_AIE_FATAL, block->line, "TOO_MANY_PROBES", "narrow the ranges",
                 "the script expands to more than the limit of %d probes", MAX_PROBES);
        return;
    }
    script->name_bytes += count * strlen(block->file);
    if (script->name_bytes > MAX_NAME_BYTES) {
        aie_find(script, TKS_AIE_FATAL, block->line, "TOO_MANY_PROBES", "narrow the ranges",
                 "the names of the probes take more than the limit of %d MiB", MAX_NAME_BYTES >> 20);
        return;
    }
    for (size_t i = 0; i < ucs->count; i++)
        for (uint32_t uc = ucs->items[i].first; uc <= ucs->items[i].last; uc++)
            expand_on_uc(script, uc, numbers);
    block->probe_count = script->probes.count - block->first_probe;
}

/* Returns what follows the file name and its colon. */
static char *read_file_name(struct aie_script *script, struct aie_block *block, char *text)
{
    size_t length = text ? strcspn(text, ":") : 0;
    if (!text || !text[length] || length >= MAX_FILE_NAME)
        return NULL;
    if (strspn(text, AIE_FILE_LETTERS) < length)
        aie_find(script, TKS_AIE_FATAL, block->line, "FILE_NAME", "rename the source file and assemble it again",
                 "XRT rejects the `%c` in %.*s: a file name may hold only letters, digits, _, . and /",
                 text[strspn(text, AIE_FILE_LETTERS)], (int)length, text);
    char *file = arena_text(&script->arena, text, length);
    if (file)
        text_clean(file, length);
    block->file = file ? file : "";
    script->out_of_memory |= !file;
    return text + length + 1;
}

/* `text` is what follows the probe's type. Returns what follows the header, or NULL if it is wrong. */
static char *read_fields(struct aie_script *script, struct aie_block *block, char *text, ranges *ucs, ranges *numbers)
{
    if (block->type == AIE_BEGIN || block->type == AIE_END) {
        script->out_of_memory |= !ARRAY_PUSH(ucs, (struct range){0}) || !ARRAY_PUSH(numbers, (struct range){0});
        return text;
    }
    text = after(text, ":");
    if (block->type == AIE_JPROBE)
        text = read_file_name(script, block, text);
    text = after(read_list(script, after(text, "uc"), MAX_UC, ucs), ":");
    if (block->type == AIE_TRACEPOINT)
        return read_list(script, after(text, "id"), MAX_TRACEPOINT, numbers);
    if (block->type == AIE_JPROBE) {
        block->by_annotation = after(text, "annotation") != NULL;
        return read_list(script, after(text, block->by_annotation ? "annotation" : "line"), INT32_MAX, numbers);
    }
    uint32_t hertz;
    text = after(read_number(text, UINT32_MAX, &hertz), "hz");
    script->out_of_memory |= !ARRAY_PUSH(numbers, (struct range){hertz, hertz});
    return text;
}

static const struct {
    const char *name, *remedy;
} types[] = {
    [AIE_BEGIN] = {"begin", "write `begin` on a line of its own"},
    [AIE_END] = {"end", "write `end` on a line of its own"},
    [AIE_JPROBE] = {"jprobe", "write it like jprobe:FILE:uc0:line5,7,10-12 or jprobe:FILE:uc0:annotation3"},
    [AIE_TRACEPOINT] = {"tracepoint", "write it like tracepoint:uc0,4:id4-7"},
    [AIE_PROFILE] = {"profile", "write it like profile:uc0:1000hz"},
};

bool aie_parse_header(struct aie_script *script, uint32_t line, char *text)
{
    struct aie_block block = {
        .line = line, .file = "", .first_statement = script->statements.count, .first_probe = script->probes.count};
    size_t length = strcspn(text, ": \t{#");
    while (block.type < COUNT_OF(types) &&
           (strlen(types[block.type].name) != length || !after(text, types[block.type].name)))
        block.type++;
    if (block.type == COUNT_OF(types) || text[length + strspn(text + length, " \t")] == '=')
        return false;
    if (!ARRAY_PUSH(&script->blocks, block)) {
        script->out_of_memory = true;
        return true;
    }
    ranges ucs = {0}, numbers = {0};
    char *rest = read_fields(script, ARRAY_LAST(&script->blocks), text + length, &ucs, &numbers);
    rest = rest ? rest + strspn(rest, " \t") : NULL;
    if (!rest || (*rest && !text_equal(rest, "{")))
        aie_find(script, TKS_AIE_FATAL, line, "SYNTAX", types[block.type].remedy, "XRT rejects the header `%.100s`",
                 text);
    else
        expand(script, ARRAY_LAST(&script->blocks), &ucs, &numbers);
    if (rest && text_equal(rest, "{") && block.type <= AIE_END)
        aie_find(script, TKS_AIE_DOUBTFUL, line, "BRACE_IN_KEY", "put the `{` on the next line",
                 "JSON results will call this probe \"%s\", brace included", text);
    free(ucs.items);
    free(numbers.items);
    return true;
}

uint64_t aie_probe_words(const struct aie_script *script, const struct aie_probe *probe)
{
    const struct aie_block *block = aie_block_of(script, probe);
    if (probe->dropped || block->words == 0 || block->type == AIE_PROFILE)
        return 0;
    return block->words + (block->type == AIE_JPROBE       ? AIE_JPROBE_WORDS
                           : block->type == AIE_TRACEPOINT ? AIE_TRACEPOINT_WORDS
                                                           : 0);
}

const char *aie_probe_name(const struct aie_script *script, const struct aie_probe *probe, struct out *name)
{
    const struct aie_block *block = aie_block_of(script, probe);
    name->text.count = 0;
    out_text(name, types[block->type].name);
    if (block->type == AIE_JPROBE)
        out_format(name, ":%s:uc%u:%s%u", block->file, probe->uc, block->by_annotation ? "annotation" : "line",
                   probe->number);
    else if (block->type == AIE_TRACEPOINT)
        out_format(name, ":uc%u:id%u", probe->uc, probe->number);
    else if (block->type == AIE_PROFILE)
        out_format(name, ":uc%u:%uhz", probe->uc, probe->number);
    return out_string(name);
}

uint32_t *aie_probes_by_uc(const struct aie_script *script)
{
    uint32_t *order = calloc(script->probes.count + 1, sizeof *order), starts[MAX_UC + 2] = {0};
    if (!order)
        return NULL;
    for (size_t i = 0; i < script->probes.count; i++)
        starts[script->probes.items[i].uc + 1]++;
    for (size_t uc = 0; uc <= MAX_UC; uc++)
        starts[uc + 1] += starts[uc];
    for (uint32_t i = 0; i < script->probes.count; i++)
        order[starts[script->probes.items[i].uc]++] = i;
    return order;
}

const struct aie_statement *aie_block_timestamp(const struct aie_script *script, const struct aie_block *block)
{
    for (size_t i = 0; i < block->statement_count; i++) {
        const struct aie_statement *statement = aie_statement_at(script, block, i);
        if (statement->action == AIE_DO_TIMESTAMP32 || statement->action == AIE_DO_TIMESTAMP)
            return statement;
    }
    return NULL;
}
