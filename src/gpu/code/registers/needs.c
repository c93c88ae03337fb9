#include "gpu/code/registers/needs.h"

#include "base/array.h"

void amdgpu_needs_clear(struct amdgpu_needs *needs)
{
    needs->doubts = 0;
    needs->of_wave = (struct amdgpu_register_set){0};
    needs->count = 0;
}

size_t amdgpu_needs_size(const struct amdgpu_needs *needs)
{
    return offsetof(struct amdgpu_needs, masks) + needs->count * sizeof *needs->masks;
}

static struct amdgpu_lane_needs *find(struct amdgpu_needs *needs, unsigned lanes)
{
    for (size_t i = 0; i < needs->count; i++)
        if (needs->masks[i].lanes == lanes)
            return &needs->masks[i];
    return NULL;
}

/* The last two places are kept for EXEC and for every lane. */
static struct amdgpu_register_set *needs_of(struct amdgpu_needs *needs, unsigned lanes)
{
    struct amdgpu_lane_needs *found = find(needs, lanes);
    if (found)
        return &found->registers;
    bool always_has_room = lanes == AMDGPU_EXEC || lanes == AMDGPU_EVERY_LANE;
    if (lanes == AMDGPU_UNKNOWN_LANES || (!always_has_room && needs->count >= AMDGPU_MAX_MASKS - 2))
        return needs_of(needs, AMDGPU_EVERY_LANE);
    needs->masks[needs->count] = (struct amdgpu_lane_needs){.lanes = (uint16_t)lanes};
    return &needs->masks[needs->count++].registers;
}

/* Removes the needs of a mask. False if it has none. */
static bool take(struct amdgpu_needs *needs, unsigned lanes, struct amdgpu_register_set *taken)
{
    struct amdgpu_lane_needs *found = find(needs, lanes);
    if (!found)
        return false;
    *taken = found->registers;
    *found = needs->masks[--needs->count];
    return true;
}

bool amdgpu_needs_join(struct amdgpu_needs *needs, const struct amdgpu_needs *added, bool has_no_lanes)
{
    bool grew = (added->doubts & ~needs->doubts) != 0;
    needs->doubts |= added->doubts;
    grew |= amdgpu_set_join(&needs->of_wave, &added->of_wave);
    for (size_t i = 0; i < added->count; i++) {
        const struct amdgpu_lane_needs *mask = &added->masks[i];
        if (!has_no_lanes || mask->lanes != AMDGPU_EXEC)
            grew |= amdgpu_set_join(needs_of(needs, mask->lanes), &mask->registers);
    }
    return grew;
}

/* No move explains what the operand gets, so it may get any lanes. */
static void forget_masks_in(struct amdgpu_needs *needs, const struct amdgpu_operand *operand)
{
    struct amdgpu_register_set taken;
    for (unsigned number = operand->first; number < operand->first + operand->count; number++)
        if (take(needs, number, &taken))
            amdgpu_set_join(needs_of(needs, AMDGPU_EVERY_LANE), &taken);
    /* A mask goes by its first register, but exec_hi alone can turn lanes on too. */
    const struct amdgpu_lane_needs *active = operand->first == AMDGPU_EXEC + 1 ? find(needs, AMDGPU_EXEC) : NULL;
    if (active)
        amdgpu_set_join(needs_of(needs, AMDGPU_EVERY_LANE), &active->registers);
}

static void move_masks_back(struct amdgpu_needs *needs, const struct amdgpu_effects *effects)
{
    struct amdgpu_register_set taken[AMDGPU_MAX_MASK_MOVES];
    bool is_taken[AMDGPU_MAX_MASK_MOVES];
    for (size_t i = 0; i < AMDGPU_MAX_MASK_MOVES; i++)
        is_taken[i] = effects->moves[i].to != AMDGPU_NO_LANES && take(needs, effects->moves[i].to, &taken[i]);
    for (size_t i = 0; i < effects->count; i++)
        if (effects->operands[i].written && !amdgpu_is_vector(&effects->operands[i]))
            forget_masks_in(needs, &effects->operands[i]);
    for (size_t i = 0; i < AMDGPU_MAX_MASK_MOVES; i++) {
        const struct amdgpu_mask_move *move = &effects->moves[i];
        for (size_t k = 0; is_taken[i] && k < COUNT_OF(move->from); k++)
            if (move->from[k] != AMDGPU_NO_LANES)
                amdgpu_set_join(needs_of(needs, move->from[k]), &taken[i]);
    }
}

static void end_value(struct amdgpu_needs *needs, const struct amdgpu_operand *operand, bool all_lanes_are_on)
{
    amdgpu_parts parts = amdgpu_parts_written(operand);
    amdgpu_set_remove(&needs->of_wave, operand->first, parts);
    for (size_t i = 0; i < needs->count; i++)
        if (all_lanes_are_on || needs->masks[i].lanes == AMDGPU_EXEC)
            amdgpu_set_remove(&needs->masks[i].registers, operand->first, parts);
}

void amdgpu_needs_step_back(struct amdgpu_needs *needs, const struct amdgpu_effects *effects, bool all_lanes_are_on)
{
    needs->doubts |= effects->doubts;
    move_masks_back(needs, effects);
    for (size_t i = 0; i < effects->count; i++)
        if (effects->operands[i].written && !effects->operands[i].keeps_some)
            end_value(needs, &effects->operands[i], all_lanes_are_on);
    for (size_t i = 0; i < effects->count; i++) {
        const struct amdgpu_operand *operand = &effects->operands[i];
        if (!operand->read)
            continue;
        bool is_by_lane = amdgpu_is_vector(operand) && !operand->ignores_exec;
        amdgpu_set_add(is_by_lane ? needs_of(needs, AMDGPU_EXEC) : &needs->of_wave, operand->first,
                       amdgpu_parts_read(operand));
    }
}

struct amdgpu_register_set amdgpu_needed(const struct amdgpu_needs *needs, bool only_waiting)
{
    struct amdgpu_register_set needed = only_waiting ? (struct amdgpu_register_set){0} : needs->of_wave;
    for (size_t i = 0; i < needs->count; i++)
        if (!only_waiting || needs->masks[i].lanes != AMDGPU_EXEC)
            amdgpu_set_join(&needed, &needs->masks[i].registers);
    return needed;
}
