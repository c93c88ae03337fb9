/* The steps of amdgpu_effects_of(). */
#ifndef GPU_CODE_REGISTERS_EFFECT_STEPS_H
#define GPU_CODE_REGISTERS_EFFECT_STEPS_H

#include "gpu/code/register_names.h"
#include "gpu/code/registers/effects.h"

/* From effects.c: the registers that a name stands for, with no use yet. */
struct amdgpu_operand amdgpu_operand_named(const char *text, const struct amdgpu_register_name *name);

/* From partial.c. Cuts an operand that is taken to be used whole down to the part that the instruction uses. */
void amdgpu_narrow_operand(const char *text, const struct amdgpu_register_name *name, struct amdgpu_operand *operand);

/* From implicit.c. It appends at most so many operands. */
enum { AMDGPU_MAX_IMPLICIT = 4 };
void amdgpu_add_implicit_operands(struct amdgpu_effects *effects, unsigned lanes, const char *text);

/* From masks.c. The operands must be complete. */
void amdgpu_add_mask_moves(struct amdgpu_effects *effects, const char *text);

#endif
