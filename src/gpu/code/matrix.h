/* How long a matrix instruction holds its SIMD's matrix pipe. docs/analysis-method.md names the sources. */
#ifndef GPU_CODE_MATRIX_H
#define GPU_CODE_MATRIX_H

#include "gpu/code/chip.h"

/* Cycles; 0 if the opcode is not known. `chip` may be NULL: then the chips of `isa` that have it must agree. */
unsigned amdgpu_matrix_cycles(enum amdgpu_isa isa, const struct amdgpu_chip *chip, const char *text);

/* Its multiplications, from the shape in its name; 0 if the name has none. */
uint64_t amdgpu_matrix_products(const char *text);

#endif
