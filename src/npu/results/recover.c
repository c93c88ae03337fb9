/* Makes up the script of a Python result that has none beside it. */
#include "npu/results/python_body.h"

#include "base/text.h"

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

/* VE2's, if that is of use to tell it from the counters before it. Otherwise one that no register has. */
static uint32_t address_of(const struct aie_counter *counters, size_t index)
{
    static const uint32_t made_up = 0xffff0000;
    bool is_usable = counters[index].module != AIE_UNKNOWN_MODULE;
    for (size_t i = 0; is_usable && i < MIN(index, AIE_MAX_UNIT_COUNTERS); i++)
        is_usable = counters[i].address != counters[index].address;
    return is_usable ? counters[index].address : made_up + 4 * (uint32_t)index;
}

enum aie_device aie_recovered_device(const struct aie_metadata *metadata)
{
    enum { VE2_CORE_COUNTERS = 4 };
    for (size_t i = 0; i < metadata->counters.count; i++)
        if (aie_is_of_core(&metadata->counters.items[i]) && metadata->counters.items[i].number >= VE2_CORE_COUNTERS)
            return AIE_DEVICE_OTHER;
    return AIE_DEVICE_UNTOLD;
}

static void recover_group(const struct aie_python_body *body, const struct aie_metadata_group *group,
                          const struct aie_code *code, struct out *script)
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
        out_format(script, " = read_reg(0x%x)\n", address_of(&body->metadata.counters.items[group->first], i));
    }
    out_text(script, "}\n");
}

bool aie_recover_script(const struct aie_result *result, const struct aie_code *code, struct out *script,
                        tks_error *error)
{
    struct aie_python_body body = {0};
    bool ok = aie_python_body_read(result, &body, error);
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
    aie_python_body_free(&body);
    return ok && (out_string(script) || fail_memory(error));
}
