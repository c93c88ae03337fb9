/* How fast a CU's vector pipes, LDS and memory path are at best. docs/analysis-method.md names the sources. */
#ifndef GPU_CODE_RATES_H
#define GPU_CODE_RATES_H

#include "gpu/code/chip.h"
#include "gpu/code/work.h"

/* `chip` may be NULL in all of these. */

/* The cycles for which a wave's vector instruction holds its SIMD's vector pipe, on the family's fastest chip. */
double amdgpu_vector_cycles(enum amdgpu_isa isa, struct amdgpu_work work, unsigned lanes);
/* The cycles for which a wave's LDS instruction holds the CU's LDS if no two lanes meet in a bank. */
double amdgpu_lds_cycles(const struct amdgpu_chip *chip, struct amdgpu_work work, unsigned lanes);
/* The cycles for which it holds the bus that two SIMDs share. */
double amdgpu_lds_bus_cycles(struct amdgpu_work work, unsigned lanes);
/* The cycles for which a wave's memory instruction holds the CU's first cache if it hits there. */
double amdgpu_cache_cycles(enum amdgpu_isa isa, struct amdgpu_work work, unsigned lanes);

/* The bytes that HBM can give each CU in a cycle while all CUs ask. 0 if that is not known, or if under a full engine's
 * CUs ran waves, since each then gets more. */
double amdgpu_hbm_share(const struct amdgpu_chip *chip, unsigned cus_in_engine);

/* The one gfx9 chip that has this instruction, or NULL. It helps where a listing is all that there is. */
const struct amdgpu_chip *amdgpu_only_chip_with(const char *text);

#endif
