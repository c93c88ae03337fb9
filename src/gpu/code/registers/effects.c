#include "gpu/code/registers/effect_steps.h"

#include "base/array.h"
#include "base/text.h"
#include "gpu/code/operands.h"

#include <limits.h>

/* The longer of two names that start alike comes first. */
static const struct {
    const char *name;
    unsigned first, end;
} files[] = {
    {"vcc", AMDGPU_VCC, AMDGPU_TTMP0}, {"v", AMDGPU_V0, AMDGPU_A0},
    {"scc", AMDGPU_SCC, AMDGPU_EXEC},  {"s", AMDGPU_S0, AMDGPU_VCC},
    {"a", AMDGPU_A0, AMDGPU_S0},       {"ttmp", AMDGPU_TTMP0, AMDGPU_M0},
    {"m0", AMDGPU_M0, AMDGPU_SCC},     {"exec", AMDGPU_EXEC, AMDGPU_REGISTER_COUNT},
};

struct amdgpu_operand amdgpu_operand_named(const char *text, const struct amdgpu_register_name *name)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!text_starts(text + name->start, files[i].name))
            continue;
        unsigned first = files[i].first + amdgpu_register_in_file(name->first);
        unsigned last = files[i].first + amdgpu_register_in_file(name->last);
        if (first > last || last >= files[i].end || last - first >= AMDGPU_MAX_RUN)
            break;
        return (struct amdgpu_operand){.first = (uint16_t)first, .count = (uint8_t)(last - first + 1)};
    }
    return (struct amdgpu_operand){0};
}

static void add_named_operands(struct amdgpu_effects *effects, const char *text)
{
    struct amdgpu_writes writes = amdgpu_writes(text);
    for (struct amdgpu_register_name name = {0}; amdgpu_next_register(text, &name);) {
        if (effects->count == AMDGPU_MAX_OPERANDS - AMDGPU_MAX_IMPLICIT) {
            effects->doubts |= AMDGPU_DOUBT_UNDECODED;
            break;
        }
        unsigned bit = name.operand < CHAR_BIT ? 1u << name.operand : 0;
        struct amdgpu_operand operand = amdgpu_operand_named(text, &name);
        operand.written = writes.written & bit ? AMDGPU_BOTH_HALVES : 0;
        operand.read = !operand.written || (writes.also_read & bit) ? AMDGPU_BOTH_HALVES : 0;
        if (operand.count > 0)
            amdgpu_narrow_operand(text, &name, &operand);
        else
            effects->doubts |= AMDGPU_DOUBT_UNDECODED;
        effects->operands[effects->count++] = operand;
    }
    effects->named_count = effects->count;
}

static unsigned doubts_of(const char *text)
{
    if (text_starts(text, "s_set_vgpr"))
        return AMDGPU_DOUBT_VECTOR_BANKS;
    /* Even undecoded, these are known to touch no register. */
    if (amdgpu_starts_with_any(text, "s_delay_|s_wait_alu|s_waitcnt_unknown"))
        return 0;
    if (amdgpu_mnemonic_has(text, "_unknown") || !amdgpu_is_instruction(text))
        return AMDGPU_DOUBT_UNDECODED;
    if (amdgpu_starts_with_any(text, "s_swappc|s_swap_pc|s_call"))
        return AMDGPU_DOUBT_CALL;
    if (amdgpu_starts_with_any(text, "v_movrel|v_swaprel|s_set_gpr_idx"))
        return AMDGPU_DOUBT_VECTOR_INDEX;
    return text_starts(text, "s_movrel") ? AMDGPU_DOUBT_SCALAR_INDEX : 0;
}

const struct amdgpu_effects *amdgpu_effects_of(struct arena *arena, unsigned lanes, const char *text)
{
    struct amdgpu_operand operands[AMDGPU_MAX_OPERANDS];
    struct amdgpu_effects effects = {.operands = operands, .doubts = (uint8_t)doubts_of(text)};
    add_named_operands(&effects, text);
    amdgpu_add_implicit_operands(&effects, lanes, text);
    amdgpu_add_mask_moves(&effects, text);

    effects.operands = effects.count ? arena_copy(arena, operands, effects.count * sizeof *operands) : NULL;
    if (effects.count && !effects.operands)
        return NULL;
    return arena_copy(arena, &effects, sizeof effects);
}
