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

/* Moves `name`, which starts zeroed, to the next one. False at the end of the text. */
bool amdgpu_next_register(const char *text, struct amdgpu_register_name *name);

#endif
