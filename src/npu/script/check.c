/* The faults that show only in a whole script. */
#include "npu/script/script.h"

#include "base/text.h"
#include "npu/script/labels.h"

#include <inttypes.h>

enum { MAX_WORDS = 1 << 26 };

static void check_repeats(struct aie_script *script)
{
    struct map seen = {0};
    struct out name = {0};
    uint32_t reported = AIE_NONE;
    for (size_t i = 0; i < script->probes.count && !script->out_of_memory; i++) {
        struct aie_probe *probe = &script->probes.items[i];
        if (probe->dropped)
            continue;
        const char *text = aie_probe_name(script, probe, &name);
        struct map_entry *entry = text ? map_put(&seen, text, strlen(text)) : NULL;
        const struct aie_block *block = aie_block_of(script, probe);
        if (!entry) {
            script->out_of_memory = true;
        } else if (!entry->value) {
            entry->value = probe;
        } else if (reported != probe->block) {
            reported = probe->block;
            aie_find(script, TKS_AIE_FATAL, block->line, "REPEATED_PROBE", "join the two bodies in one probe",
                     "%s is also on line %u; XRT %s", text, aie_block_of(script, entry->value)->line,
                     block->type <= AIE_END ? "rejects a second one"
                                            : "loses the first body and runs the second twice");
        }
    }
    map_free(&seen);
    out_free(&name);
}

static void check_variables(struct aie_script *script, struct aie_block *block)
{
    struct map seen = {0};
    for (size_t i = 0; i < block->statement_count; i++) {
        const struct aie_statement *statement = aie_statement_at(script, block, i);
        if (!statement->variable)
            continue;
        struct map_entry *entry = map_put(&seen, statement->variable, strlen(statement->variable));
        script->out_of_memory |= !entry;
        block->repeats_variable = entry && entry->value;
        if (block->repeats_variable)
            aie_find(script, TKS_AIE_DOUBTFUL, statement->line, "REPEATED_VARIABLE",
                     "give each its own name, or ask XRT for Python results",
                     "`%s` is set more than once in this probe, and JSON results keep only its last value",
                     statement->variable);
        if (!entry || entry->value)
            break;
        entry->value = script;
    }
    map_free(&seen);
}

/* Returns the words that the block needs in the control buffer, with its host memory. */
static uint64_t check_block(struct aie_script *script, struct aie_block *block)
{
    uint64_t live = 0, words = 0, host_words = 0;
    for (size_t i = 0; i < block->probe_count; i++) {
        const struct aie_probe *probe = &script->probes.items[block->first_probe + i];
        live += !probe->dropped;
        words = MAX(words, aie_probe_words(script, probe));
    }
    if (words + (block->type == AIE_END) > AIE_PAGE_WORDS - AIE_PAGE_HEADER_WORDS)
        aie_find(script, TKS_AIE_FATAL, block->line, "PROBE_TOO_BIG", "move some of its actions to another probe",
                 "this probe takes %" PRIu64 " words, too many for one page of %d; XRT would make a broken buffer",
                 words, AIE_PAGE_WORDS);
    check_variables(script, block);
    for (size_t i = 0; i < block->statement_count; i++) {
        const struct aie_statement *statement = aie_statement_at(script, block, i);
        if (statement->buffer)
            host_words += statement->action == AIE_DO_DECLARE ? 0 : statement->buffer->length;
        else if (statement->action == AIE_DO_READ_MEM)
            host_words += statement->operands[1];
    }
    return MIN(host_words + words, MAX_WORDS + 1) * live;
}

/* `order` lists the probes of one uC. */
static void check_uc(struct aie_script *script, const uint32_t *order, size_t count)
{
    const struct aie_probe *first = &script->probes.items[order[0]];
    uint64_t words = AIE_PAGE_HEADER_WORDS;
    uint32_t overflow_line = 0, profile_line = 0;
    size_t live = 0;
    for (size_t i = 0; i < count; i++) {
        const struct aie_probe *probe = &script->probes.items[order[i]];
        const struct aie_block *block = aie_block_of(script, probe);
        live += !probe->dropped;
        words += aie_probe_words(script, probe);
        overflow_line = !overflow_line && words > AIE_MAX_UC_WORDS ? block->line : overflow_line;
        profile_line = block->type == AIE_PROFILE ? block->line : profile_line;
    }
    if (live == 0)
        aie_find(
            script, TKS_AIE_FATAL, aie_block_of(script, first)->line, "EMPTY_UC", "correct its probes, or remove them",
            "all probes of uC %u are dropped, so XRT rejects the script, saying only `unordered_map::at`", first->uc);
    if (overflow_line)
        aie_find(script, TKS_AIE_FATAL, overflow_line, "XRT_HANGS", "probe fewer places, or read fewer registers",
                 "the probes of uC %u take %" PRIu64 " words, and XRT 2.25 hangs on more than %d", first->uc, words,
                 AIE_MAX_UC_WORDS);
    if (profile_line && live > 1)
        aie_find(script, TKS_AIE_WRONG, profile_line, "PROFILE_REPLACES", "profile in a run of its own",
                 "a profile probe replaces all other probes of uC %u", first->uc);
}

static void check_ucs(struct aie_script *script)
{
    uint32_t *order = aie_probes_by_uc(script);
    if (!order) {
        script->out_of_memory = true;
        return;
    }
    const struct aie_probe *probes = script->probes.items;
    size_t count = script->probes.count;
    if (count > 0 ? probes[order[0]].uc != 0 : script->findings.count == 0)
        aie_find(script, TKS_AIE_FATAL, count ? aie_block_of(script, probes)->line : 1, "EMPTY_UC",
                 "add a begin probe that reads a timestamp",
                 "nothing is on uC 0, so XRT rejects the script, saying only `unordered_map::at`");
    for (size_t i = 0, end; i < count; i = end) {
        for (end = i; end < count && probes[order[end]].uc == probes[order[i]].uc;)
            end++;
        check_uc(script, order + i, end - i);
    }
    free(order);
}

static void check_metadata(struct aie_script *script)
{
    struct aie_metadata metadata = {0};
    tks_error problem;
    if (!script->metadata || aie_metadata_parse(&metadata, script->metadata, &problem))
        aie_label_counters(script, &metadata);
    else if (problem.status == TKS_ERROR_MEMORY)
        script->out_of_memory = true;
    else
        aie_find(script, TKS_AIE_WRONG, script->metadata_line, "METADATA",
                 "write the script again with `tickscope aie ct`", "%s", problem.message);
    aie_metadata_free(&metadata);
}

static int by_line(const void *left, const void *right)
{
    const tks_aie_finding *a = left, *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : strcmp(a->message, b->message);
}

bool aie_script_check(struct aie_script *script, tks_error *error)
{
    uint64_t words = 0;
    check_repeats(script);
    check_ucs(script);
    check_metadata(script);
    for (size_t i = 0; i < script->blocks.count; i++) {
        uint64_t before = words;
        words += check_block(script, &script->blocks.items[i]);
        if (words > MAX_WORDS && before <= MAX_WORDS)
            aie_find(script, TKS_AIE_FATAL, script->blocks.items[i].line, "PROBE_TOO_BIG", "move less memory",
                     "the probes and their host buffers pass the limit of 256 MiB here");
    }
    ARRAY_SORT(&script->findings, by_line);
    return !script->out_of_memory || fail_memory(error);
}
