/* The registers that an instruction's text names. */
#ifndef GPU_CODE_REGISTER_NAMES_H
#define GPU_CODE_REGISTER_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct amdgpu_register_name {
    size_t start, length; /* in the text */
    unsigned operand;     /* as amdgpu_writes() counts them */
    uint32_t first, last; /* in one numbering of all registers, so that names overlap where these do */
};

/* Real registers also have a small number each, for tables. */
enum { AMDGPU_REGISTER_SLOTS = 8 * 1024 };
unsigned amdgpu_register_slot(uint32_t number);

/* The 7 of v7, and the 1 of vcc_hi. */
unsigned amdgpu_register_in_file(uint32_t number);

/* Moves `name`, which starts zeroed, to the next one. False at the end of the text. */
bool amdgpu_next_register(const char *text, struct amdgpu_register_name *name);

#endif
