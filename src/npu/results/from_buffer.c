/* Reads a filled control buffer, by compiling its script again to see where the slots are. */
#include "npu/results/result.h"

#include "base/bytes.h"
#include "npu/script/compile.h"

static void find_slots(struct aie_plan *plan, const struct aie_control_buffer *buffer)
{
    const struct aie_script *script = &plan->script;
    for (size_t i = 0; i < script->probes.count; i++) {
        const struct aie_block *block = aie_block_of(script, &script->probes.items[i]);
        size_t end = buffer->actions[i];
        for (size_t k = 0; end && k < block->statement_count; k++) {
            const struct aie_statement *statement = aie_statement_at(script, block, k);
            end += statement->words;
            if (statement->scalar != AIE_NONE)
                plan->slots[plan->first_values[i] + statement->scalar] = (uint32_t)end - 1;
        }
    }
}

static bool prepare(struct aie_plan *plan, tks_error *error)
{
    struct aie_control_buffer buffer;
    bool ok = aie_compile(&plan->script, 0, &buffer, error);
    if (ok) {
        plan->slots = calloc(plan->value_count + 1, sizeof *plan->slots);
        ok = plan->slots || fail_memory(error);
    }
    if (ok) {
        find_slots(plan, &buffer);
        plan->blank = buffer.words.items;
        plan->blank_words = buffer.words.count;
        buffer.words.items = NULL;
    }
    aie_control_buffer_free(&buffer);
    return ok;
}

/* A counter can be zero, but then the script's own words around its slot are still there. */
static bool is_wiped(const struct aie_plan *plan, const uint8_t *bytes, size_t slot)
{
    enum { NEAR_WORDS = 2 };
    if (load32(bytes + 4 * slot) != 0)
        return false;
    for (size_t i = slot - MIN(slot, NEAR_WORDS); i <= slot + NEAR_WORDS && i < plan->blank_words; i++)
        if (plan->blank[i] != 0 && plan->blank[i] != AIE_UNFILLED && load32(bytes + 4 * i) == 0)
            return true;
    return false;
}

bool aie_read_buffer(const struct aie_result *result, struct aie_plan *plan, uint32_t *values, tks_error *error)
{
    const char *advice = plan->bound ? "" : "; if XRT dropped some of its probes, give --elf";
    if (!plan->slots && !prepare(plan, error))
        return false;
    size_t size = 4 * plan->blank_words, padded = MIN(size, result->size);
    while (padded < result->size && !result->bytes[padded])
        padded++;
    if (result->size < size || padded < result->size)
        return fail(error, TKS_ERROR_INPUT, "%s has %zu bytes, and the control buffer of %s has %zu%s", result->name,
                    result->size, plan->script.name, size, advice);
    /* The word before a slot is an action or its address. Firmware may change some words, but not most of those. */
    const uint8_t *bytes = (const uint8_t *)result->bytes;
    size_t changed = 0, wiped = 0;
    for (size_t i = 0; i < plan->value_count; i++) {
        size_t slot = plan->slots[i];
        if (slot == 0)
            continue;
        if (is_wiped(plan, bytes, slot)) {
            wiped++;
            continue;
        }
        values[i] = load32(bytes + 4 * slot);
        changed += plan->blank[slot - 1] != AIE_UNFILLED && plan->blank[slot - 1] != load32(bytes + 4 * (slot - 1));
    }
    if (changed > (plan->value_count - wiped) / 4)
        return fail(error, TKS_ERROR_INPUT, "%s was not made by %s: its actions are others%s", result->name,
                    plan->script.name, advice);
    if (wiped > 0)
        warn(result->warnings, "ZERO_FILLED",
             "%s: %zu of %zu values lie in zeros, as an interrupted copy leaves them, and count as not captured",
             result->name, wiped, plan->value_count);
    return true;
}
