/* Reads {"PROBE": {"VARIABLE": value, ...}, ...}. Newer XRT leaves out what did not fire. */
#include "npu/results/result.h"

#include "text/json_cursor.h"

enum { MAX_QUOTED = 200 };

static bool index_probes(struct aie_plan *plan)
{
    struct out name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->script.probes.count; i++) {
        struct aie_probe *probe = &plan->script.probes.items[i];
        if (probe->dropped)
            continue;
        const char *text = aie_probe_name(&plan->script, probe, &name);
        struct map_entry *entry = text ? map_put(&plan->probe_names, text, strlen(text)) : NULL;
        ok = entry != NULL;
        if (ok)
            entry->value = probe;
    }
    out_free(&name);
    return ok;
}

/* XRT also writes "begin {" and "begin:uc0". */
static const struct aie_probe *find_probe(const struct aie_plan *plan, struct json_span key)
{
    size_t word = strcspn(key.text, ":{ \\\"");
    if (span_is((struct json_span){key.text, word}, "begin") || span_is((struct json_span){key.text, word}, "end"))
        key.length = word;
    return map_get(&plan->probe_names, key.text, key.length);
}

/* A repeated variable holds the value of its last statement. `*hint` is where the next one is likely to be. */
static const struct aie_statement *find_variable(const struct aie_script *script, const struct aie_block *block,
                                                 struct json_span key, bool repeats, size_t *hint)
{
    for (size_t tried = 0; tried < block->statement_count; tried++) {
        size_t index = repeats ? block->statement_count - 1 - tried : (*hint + tried) % block->statement_count;
        const struct aie_statement *statement = aie_statement_at(script, block, index);
        if (statement->variable && span_is(key, statement->variable)) {
            *hint = index + 1;
            return statement;
        }
    }
    return NULL;
}

static bool does_not_fit(const struct aie_result *result, const struct aie_plan *plan, const char *what,
                         struct json_span key, tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT, "%s was not made by %s: that has no %s \"%.*s\"%s", result->name,
                plan->script.name, what, (int)MIN(key.length, MAX_QUOTED), key.text,
                plan->bound ? " in the given ELF" : "");
}

static bool read_probe(const struct aie_result *result, const struct aie_plan *plan, struct json_cursor *json,
                       uint32_t *values, tks_error *error)
{
    const struct aie_script *script = &plan->script;
    struct json_span name = jc_key(json);
    const struct aie_probe *probe = find_probe(plan, name);
    if (json->failed)
        return true; /* the caller says what is damaged */
    if (!probe)
        return does_not_fit(result, plan, "probe", name, error);
    const struct aie_block *block = aie_block_of(script, probe);
    size_t hint = 0;
    if (jc_peek(json) == 'n') {
        jc_skip(json);
        return true;
    }
    JC_EACH(json, "{}")
    {
        struct json_span key = jc_key(json);
        const struct aie_statement *statement = find_variable(script, block, key, block->repeats_variable, &hint);
        if (!statement && !json->failed)
            return does_not_fit(result, plan, "variable", key, error);
        if (!statement || statement->scalar == AIE_NONE || jc_peek(json) == 'n')
            jc_skip(json);
        else
            values[plan->first_values[probe - script->probes.items] + statement->scalar] =
                (uint32_t)jc_number(json, statement->slots == 1 ? UINT32_MAX : UINT64_MAX);
    }
    return true;
}

bool aie_read_json(const struct aie_result *result, struct aie_plan *plan, uint32_t *values, tks_error *error)
{
    if (plan->probe_names.count == 0 && !index_probes(plan))
        return fail_memory(error);
    struct json_cursor json = {.at = result->bytes, .end = result->bytes + result->size};
    JC_EACH(&json, "{}")
    {
        if (!read_probe(result, plan, &json, values, error))
            return false;
    }
    if (!jc_finish(&json))
        return fail(error, TKS_ERROR_INPUT, "%s is %s", result->name,
                    jc_fault(&json, (uint64_t)(json.at - result->bytes)).text);
    for (size_t i = 0; i < plan->script.blocks.count; i++)
        if (plan->script.blocks.items[i].repeats_variable)
            warn(result->warnings, "COUNTERS_LOST",
                 "%s gives several counters one name, as the pr35 dialect does, so its JSON results have lost all but "
                 "the last of each probe. Python results keep them all",
                 plan->script.name);
    return true;
}
