/* What the bits of an instruction say without a disassembler. LLVM refuses some words that the hardware runs, such as
 * those with an unused field that is not zero; their size and kind still follow from the encoding. */
#ifndef GPU_CODE_ENCODING_H
#define GPU_CODE_ENCODING_H

#include "gpu/code/chip.h"

#include <stddef.h>

enum { AMDGPU_MAX_TEXT = 512 };

/* Writes a stand-in such as "ds_unknown 0xd8000000 0x00010001" that classifies as the real instruction would.
 * Returns the instruction's size: a multiple of 4 from 4 to `available`, which must be 4 or more. */
size_t amdgpu_describe_encoding(enum amdgpu_isa isa, const uint8_t *bytes, size_t available,
                                char text[AMDGPU_MAX_TEXT]);

#endif
