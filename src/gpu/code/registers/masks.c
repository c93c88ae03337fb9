/* How an instruction passes sets of lanes between EXEC and the registers that save it. */
#include "base/array.h"
#include "base/text.h"
#include "gpu/code/operands.h"
#include "gpu/code/registers/effect_steps.h"

#include <ctype.h>

enum { LANES_IN_SPILL = 64 };

/* The text from an operand on; "" if there are fewer. */
static const char *operand_text(const char *text, unsigned place)
{
    const char *at = text + strcspn(text, " ");
    for (; place > 0 && *at; place--) {
        at += strcspn(at, ",");
        at += *at == ',';
    }
    return at + strspn(at, " ");
}

static bool is_constant(const char *operand, const char *value)
{
    return text_starts(operand, value) && strcspn(operand, ", ") == strlen(value);
}

static uint16_t lanes_of(const char *text, unsigned place)
{
    const char *operand = operand_text(text, place);
    if (is_constant(operand, "0"))
        return AMDGPU_NO_LANES;
    if (is_constant(operand, "-1"))
        return AMDGPU_EVERY_LANE;
    struct amdgpu_register_name name = {0};
    if (!amdgpu_next_register(operand, &name) || name.start > 0)
        return AMDGPU_UNKNOWN_LANES;
    struct amdgpu_operand named = amdgpu_operand_named(operand, &name);
    return amdgpu_is_vector(&named) ? AMDGPU_UNKNOWN_LANES : named.first;
}

/* The lane of a vector register that v_writelane or v_readlane names by a number. */
static uint16_t spill_of(const struct amdgpu_effects *effects, const char *text, unsigned place)
{
    const char *lane = operand_text(text, 2);
    if (place >= effects->named_count || effects->operands[place].first >= AMDGPU_A0 || !isdigit((unsigned char)*lane))
        return AMDGPU_UNKNOWN_LANES;
    unsigned first = AMDGPU_SPILLED_MASKS + (unsigned)effects->operands[place].first * LANES_IN_SPILL;
    return (uint16_t)(first + strtoul(lane, NULL, 0) % LANES_IN_SPILL);
}

/* `operation` is a mnemonic after its "s_". */
static struct amdgpu_mask_move logic_move(const char *operation, uint16_t to, uint16_t left, uint16_t right)
{
    if (amdgpu_starts_with_any(operation, "mov_b|wqm_b"))
        return (struct amdgpu_mask_move){to, {left}, true};
    if (amdgpu_starts_with_any(operation, "or_b|or_saveexec"))
        return (struct amdgpu_mask_move){to, {left, right}, true};
    if (amdgpu_starts_with_any(operation, "xor_|cselect_"))
        return (struct amdgpu_mask_move){to, {left, right}, false};
    if (amdgpu_starts_with_any(operation, "andn2_|and_not1_"))
        return (struct amdgpu_mask_move){to, {left}, false};
    if (amdgpu_starts_with_any(operation, "andn1_|and_not0_"))
        return (struct amdgpu_mask_move){to, {right}, false};
    /* Either side of an AND bounds it. EXEC is the one that leads back the shortest way. */
    if (text_starts(operation, "and_"))
        return (struct amdgpu_mask_move){to, {right == AMDGPU_EXEC || left < AMDGPU_S0 ? right : left}, false};
    return (struct amdgpu_mask_move){to, {AMDGPU_UNKNOWN_LANES}, false};
}

static void add_scalar_moves(struct amdgpu_effects *effects, const char *text)
{
    const char *operation = text + strlen("s_");
    if (effects->named_count == 0 || !effects->operands[0].written)
        return;
    uint16_t to = lanes_of(text, 0), source = lanes_of(text, 1);
    if (amdgpu_mnemonic_has(text, "_saveexec")) {
        effects->moves[0] = (struct amdgpu_mask_move){to, {AMDGPU_EXEC}, true};
        effects->moves[1] = logic_move(operation, AMDGPU_EXEC, source, AMDGPU_EXEC);
    } else if (amdgpu_mnemonic_has(text, "_wrexec")) {
        effects->moves[0] = logic_move(operation, to, source, AMDGPU_EXEC);
        effects->moves[1] = logic_move(operation, AMDGPU_EXEC, source, AMDGPU_EXEC);
    } else {
        effects->moves[0] = logic_move(operation, to, source, lanes_of(text, 2));
    }
}

/* A comparison or a carry has bits only for the lanes that are on. */
static void add_result_moves(struct amdgpu_effects *effects)
{
    size_t count = 0;
    for (size_t i = 0; i < effects->count && count < COUNT_OF(effects->moves); i++) {
        const struct amdgpu_operand *operand = &effects->operands[i];
        if (operand->written && !amdgpu_is_vector(operand))
            effects->moves[count++] = (struct amdgpu_mask_move){operand->first, {AMDGPU_EXEC}, false};
    }
}

void amdgpu_add_mask_moves(struct amdgpu_effects *effects, const char *text)
{
    if (text_starts(text, "s_"))
        add_scalar_moves(effects, text);
    else if (text_starts(text, "v_writelane"))
        effects->moves[0] = (struct amdgpu_mask_move){spill_of(effects, text, 0), {lanes_of(text, 1)}, false};
    else if (text_starts(text, "v_readlane"))
        effects->moves[0] = (struct amdgpu_mask_move){lanes_of(text, 0), {spill_of(effects, text, 1)}, false};
    else if (text_starts(text, "v_") && !amdgpu_starts_with_any(text, "v_readfirstlane|v_s_"))
        add_result_moves(effects);
    for (size_t i = 0; i < COUNT_OF(effects->moves); i++)
        if (effects->moves[i].to < AMDGPU_S0)
            effects->moves[i] = (struct amdgpu_mask_move){0};
}
