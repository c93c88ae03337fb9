/* What an instruction's text says about its operands. */
#ifndef GPU_CODE_OPERANDS_H
#define GPU_CODE_OPERANDS_H

#include <stdbool.h>
#include <stdint.h>

/* Bit n is operand n, as commas and the "::" of a dual instruction separate them. All others are only read. */
struct amdgpu_writes {
    uint8_t written;
    uint8_t also_read;
};

struct amdgpu_writes amdgpu_writes(const char *text);

/* Whether it starts as the mnemonics of one of the kinds of instruction do. */
bool amdgpu_is_instruction(const char *text);
bool amdgpu_is_matrix(const char *text);
/* Whether a load from memory puts its data into LDS, and not into registers. */
bool amdgpu_loads_into_lds(const char *text);
bool amdgpu_atomic_returns(const char *text);
bool amdgpu_mnemonic_has(const char *text, const char *part);
/* '|' separates the prefixes. */
bool amdgpu_starts_with_any(const char *text, const char *prefixes);

#endif
