/* Reads a Python result as text. It is never run: it holds whatever code its script held.
 *
 * It has no probe names, and copied Python can look like a value, so the script says which line to expect next. */
#include "npu/results/result.h"

#include "base/text.h"
#include "text/csv_read.h"

enum { MOST_LINES_BEFORE_PRINT = 8 };

struct line {
    const char *text;
    size_t number;
};

/* The body, without comments. */
struct body {
    char *text;
    ARRAY(struct line) lines;
    size_t next;
    struct aie_metadata_text metadata_text;
    struct aie_metadata metadata;
};

/* False when memory runs out. */
static bool split_body(struct body *body)
{
    char *rest = body->text, *line;
    bool inside = false;
    for (size_t number = 1; (line = csv_next_line(&rest)); number++) {
        const char *text = text_trim(line);
        if (!inside)
            inside = text_starts(text, "if __name__");
        else if (*text == '#')
            aie_metadata_take_line(&body->metadata_text, text);
        else if (*text && !ARRAY_PUSH(&body->lines, (struct line){text, number}))
            return false;
    }
    return true;
}

static bool read_body(const struct aie_result *result, struct body *body, tks_error *error)
{
    body->text = strdup(result->bytes);
    if (!body->text || !split_body(body))
        return fail_memory(error);
    const char *json = out_string(&body->metadata_text.json);
    if (!json)
        return fail_memory(error);
    if (body->lines.count == 0 || !text_equal(ARRAY_LAST(&body->lines)->text, "sys.exit(0)"))
        return fail(error, TKS_ERROR_INPUT, "%s is cut short: it does not end with sys.exit(0)", result->name);
    body->lines.count--;
    tks_error why;
    if (body->metadata_text.inside && !aie_metadata_parse(&body->metadata, json, &why))
        return fail(error, why.status, "%s: %s", result->name, why.message);
    return true;
}

static void free_body(struct body *body)
{
    free(body->text);
    free(body->lines.items);
    out_free(&body->metadata_text.json);
    aie_metadata_free(&body->metadata);
}

static const char *next_line(const struct body *body)
{
    return body->next < body->lines.count ? body->lines.items[body->next].text : "";
}

/* What the next line assigns to `variable`, or NULL. */
static const char *assigned(const struct body *body, const char *variable)
{
    const char *line = next_line(body);
    return text_starts(line, variable) && text_starts(line + strlen(variable), " = ") ? line + strlen(variable) + 3
                                                                                      : NULL;
}

/* Returns whether the statement's line is next. Newer XRT leaves out values that were not written. */
static bool take_statement(struct body *body, const struct aie_statement *statement, uint32_t *values)
{
    const char *text = statement->variable ? assigned(body, statement->variable) : NULL;
    bool found = text != NULL;
    uint64_t value;
    if (text && statement->scalar != AIE_NONE) {
        found = text_to_u64(text, &value) && (statement->slots > 1 || value <= UINT32_MAX);
        values[statement->scalar] = found ? (uint32_t)value : AIE_UNFILLED;
    } else if (statement->action == AIE_DO_PRINT || statement->action == AIE_DO_PYTHON) {
        size_t before = body->next;
        while (statement->action == AIE_DO_PRINT && body->next - before < MOST_LINES_BEFORE_PRINT &&
               (assigned(body, "probename") || assigned(body, "operation")))
            body->next++;
        found = text_equal(next_line(body), statement->text);
        if (!found)
            body->next = before;
    }
    body->next += found;
    return found;
}

static bool take_probe(struct body *body, const struct aie_plan *plan, uint32_t index, uint32_t *values)
{
    const struct aie_block *block = aie_block_of(&plan->script, &plan->script.probes.items[index]);
    bool found = block->scalar_count == 0;
    for (size_t i = 0; i < block->statement_count; i++)
        found |= take_statement(body, aie_statement_at(&plan->script, block, i), values + plan->first_values[index]);
    return found;
}

/* A result has begin, then each uC's probes in script order, then end. */
enum stage { STAGE_BEGIN, STAGE_PLACES, STAGE_END, STAGE_COUNT };

static enum stage stage_of(enum aie_probe_type type)
{
    if (type == AIE_BEGIN)
        return STAGE_BEGIN;
    return type == AIE_END ? STAGE_END : STAGE_PLACES;
}

/* Returns how many probes between begin and end are not there. */
static size_t take_probes(struct body *body, const struct aie_plan *plan, uint32_t *values)
{
    size_t absent = 0;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < plan->script.probes.count; i++) {
            const struct aie_probe *probe = &plan->script.probes.items[plan->order[i]];
            if (probe->dropped || stage_of(aie_block_of(&plan->script, probe)->type) != stage)
                continue;
            bool found = take_probe(body, plan, plan->order[i], values);
            if (!found && stage == STAGE_PLACES)
                absent++;
        }
    }
    return absent;
}

static bool take_values(const struct aie_result *result, struct body *body, const struct aie_plan *plan,
                        uint32_t *values, tks_error *error)
{
    if (!aie_metadata_equal(&body->metadata, &plan->metadata))
        return fail(error, TKS_ERROR_INPUT, "%s was not made by %s: their counter metadata differ", result->name,
                    plan->script.name);
    size_t absent = take_probes(body, plan, values);
    if (body->next < body->lines.count)
        return fail(error, TKS_ERROR_INPUT,
                    "%s:%zu: the result is damaged, or was not made by %s: `%.80s` is unexpected", result->name,
                    body->lines.items[body->next].number, plan->script.name, next_line(body));
    if (absent > 0)
        warn(result->warnings, "LAYERS_GUESSED",
             "%s lacks %zu probes of its script, and a Python result does not say which; as a guess, they are the last",
             result->name, absent);
    return true;
}

bool aie_read_python(const struct aie_result *result, struct aie_plan *plan, uint32_t *values, tks_error *error)
{
    struct body body = {0};
    bool ok = read_body(result, &body, error) && take_values(result, &body, plan, values, error);
    free_body(&body);
    return ok;
}

/* If the uC that reads column `*uc` has that many timestamps, this names them and corrects `*uc`. */
static void recover_layers(const struct aie_code *code, size_t samples, size_t *uc, struct out *script)
{
    uint32_t first = UINT32_MAX, owner = 0;
    size_t count = 0;
    for (size_t i = 0; i < code->places.count; i++) {
        first = MIN(first, code->places.items[i].uc);
        owner = code->places.items[i].uc <= *uc ? MAX(owner, code->places.items[i].uc) : owner;
    }
    owner = MAX(owner, first);
    for (size_t i = 0; i < code->places.count; i++)
        count += code->places.items[i].uc == owner && code->places.items[i].has_id;
    for (size_t i = 0, line = 1; count == samples && i < code->places.count; i++) {
        const struct aie_place *place = &code->places.items[i];
        if (place->uc == owner && place->has_id)
            out_format(script, AIE_LAYER_COMMENT "%zu %u %s\n", line++, place->id, place->name ? place->name : "");
    }
    *uc = count == samples ? owner : *uc;
}

static void recover_group(const struct body *body, const struct aie_metadata_group *group, const struct aie_code *code,
                          struct out *script)
{
    size_t samples = 0;
    bool numbered = false;
    for (size_t i = 0; i < body->lines.count; i++) {
        const char *text = body->lines.items[i].text;
        char *end;
        if (text_starts(text, "ts_") && strtoul(text + 3, &end, 10) == group->id && end > text + 3 && *end == ' ')
            samples++;
        numbered |= text_starts(text, "_0 = ");
    }
    if (samples == 0)
        return;
    /* A uC has the number of its first column, which usually has a counter. */
    size_t uc = AIE_MAX_COLUMNS;
    for (size_t i = 0; i < group->count; i++)
        uc = MIN(uc, body->metadata.counters.items[group->first + i].column);
    recover_layers(code, samples, &uc, script);
    out_format(script, "jprobe:unknown:uc%zu:line1-%zu\n{\nts_%u = timestamp32()\n", uc, samples, group->id);
    for (size_t i = 0; i < group->count; i++) {
        out_char(script, '_');
        if (numbered)
            out_u64(script, i);
        out_format(script, " = read_reg(0x%x)\n", body->metadata.counters.items[group->first + i].address);
    }
    out_text(script, "}\n");
}

bool aie_recover_script(const struct aie_result *result, const struct aie_code *code, struct out *script,
                        tks_error *error)
{
    struct body body = {0};
    bool ok = read_body(result, &body, error);
    if (ok && body.metadata.groups.count == 0)
        ok = fail(error, TKS_ERROR_INPUT, "%s has no CT file beside it and no counter metadata in it; give --ct",
                  result->name);
    if (ok) {
        out_text(script, "begin\n{\nts_start = timestamp32()\n@blockopen\n# " AIE_METADATA_BEGIN "\n# ");
        for (const char *at = body.metadata_text.json.text.items; *at; at++)
            out_char(script, (char)(*at == '\n' ? ' ' : *at));
        out_text(script, "\n# " AIE_METADATA_END "\n@blockclose\n}\nend\n{\nts_end = timestamp32()\n}\n");
    }
    for (size_t i = 0; ok && i < body.metadata.groups.count; i++)
        recover_group(&body, &body.metadata.groups.items[i], code, script);
    free_body(&body);
    return ok && (out_string(script) || fail_memory(error));
}
