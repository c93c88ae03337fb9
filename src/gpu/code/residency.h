/* How many waves of a kernel fit on one SIMD. */
#ifndef GPU_CODE_RESIDENCY_H
#define GPU_CODE_RESIDENCY_H

#include "gpu/code/resources.h"

enum amdgpu_limit { AMDGPU_LIMIT_SLOTS, AMDGPU_LIMIT_VGPRS, AMDGPU_LIMIT_SGPRS, AMDGPU_LIMIT_LDS, AMDGPU_LIMIT_COUNT };

struct amdgpu_residency {
    unsigned waves;
    enum amdgpu_limit limit; /* the tightest; of equals, the slots, then LDS, then the first */
    unsigned waves_by[AMDGPU_LIMIT_COUNT];
    /* The next step, and the most that a kernel may use there. 0 waves if there is none. */
    unsigned next_waves, next_vgprs, next_sgprs;
    uint32_t next_lds_bytes;
};

/* `group_waves` is the size of a workgroup, 1 or more. With `whole_groups`, only whole ones count. */
struct amdgpu_residency amdgpu_residency(const struct amdgpu_chip *chip, const struct amdgpu_resources *resources,
                                         unsigned group_waves, bool whole_groups);

/* The unit in which a launch's registers count LDS. */
unsigned amdgpu_lds_block_bytes(const struct amdgpu_chip *chip);

/* The unit in which a kernel descriptor counts vector registers. */
unsigned amdgpu_descriptor_granule(const struct amdgpu_chip *chip, unsigned wave_size);

#endif
