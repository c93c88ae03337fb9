#include "gpu/code/registers/history.h"

#include "base/array.h"

struct amdgpu_history amdgpu_history_unknown(void)
{
    struct amdgpu_history history = {.is_reached = true};
    amdgpu_set_fill(&history.written);
    amdgpu_set_fill(&history.lacking);
    return history;
}

struct amdgpu_history amdgpu_history_at_launch(void)
{
    struct amdgpu_history history = {.is_reached = true};
    amdgpu_set_fill(&history.lacking);
    amdgpu_set_remove(&history.lacking, AMDGPU_EXEC, amdgpu_parts_of(2, AMDGPU_BOTH_HALVES));
    return history;
}

bool amdgpu_history_join(struct amdgpu_history *history, const struct amdgpu_history *added)
{
    bool grew = added->is_reached && !history->is_reached;
    history->is_reached |= added->is_reached;
    grew |= amdgpu_set_join(&history->written, &added->written);
    grew |= amdgpu_set_join(&history->lacking, &added->lacking);
    return grew;
}

static bool holds_all_lanes(const struct amdgpu_history *history, unsigned place, unsigned registers)
{
    if (place < AMDGPU_S0 || place + registers > AMDGPU_REGISTER_COUNT)
        return place == AMDGPU_EVERY_LANE;
    return !amdgpu_set_has_any(&history->lacking, place, amdgpu_parts_of(registers, AMDGPU_BOTH_HALVES));
}

static bool gets_all_lanes(const struct amdgpu_history *history, const struct amdgpu_effects *effects,
                           const struct amdgpu_operand *operand)
{
    for (size_t i = 0; i < COUNT_OF(effects->moves); i++) {
        const struct amdgpu_mask_move *move = &effects->moves[i];
        if (move->to == operand->first && move->takes_all)
            return holds_all_lanes(history, move->from[0], operand->count) ||
                   holds_all_lanes(history, move->from[1], operand->count);
    }
    return false;
}

bool amdgpu_history_step(struct amdgpu_history *history, const struct amdgpu_effects *effects)
{
    /* All sources are read before any result is written. */
    bool is_full[AMDGPU_MAX_OPERANDS];
    for (size_t i = 0; i < effects->count; i++)
        is_full[i] = effects->operands[i].written && gets_all_lanes(history, effects, &effects->operands[i]);

    struct amdgpu_register_set written = {0};
    for (size_t i = 0; i < effects->count; i++) {
        const struct amdgpu_operand *operand = &effects->operands[i];
        if (!operand->written)
            continue;
        amdgpu_parts parts = amdgpu_parts_written(operand);
        amdgpu_set_add(&written, operand->first, parts);
        if (is_full[i])
            amdgpu_set_remove(&history->lacking, operand->first, parts);
        else
            amdgpu_set_add(&history->lacking, operand->first, parts);
    }
    if (effects->doubts)
        amdgpu_set_fill(&written);
    return amdgpu_set_join(&history->written, &written);
}

bool amdgpu_all_lanes_are_on(const struct amdgpu_history *history, unsigned lanes)
{
    return holds_all_lanes(history, AMDGPU_EXEC, lanes == 64 ? 2 : 1);
}
