#include "gpu/decode/stitcher.h"

void att_stitcher_init(struct att_stitcher *stitcher, const struct att_header *header, struct att_locator *locator,
                       struct att_fit *fit)
{
    bool gfx9 = header->isa == AMDGPU_GFX9, gfx12 = header->isa >= AMDGPU_GFX12;
    *stitcher = (struct att_stitcher){
        .locator = locator,
        .fit = fit,
        .isa = header->isa,
        .silent_barrier_waits = header->silent_barrier_waits,
        .passes_left = ATT_FREE_PASSES,
        .category = {[AMDGPU_SMEM] = TKS_GPU_SMEM,
                     [AMDGPU_SALU] = TKS_GPU_SALU,
                     [AMDGPU_VMEM] = TKS_GPU_VMEM,
                     [AMDGPU_FLAT] = TKS_GPU_FLAT,
                     [AMDGPU_LDS] = TKS_GPU_LDS,
                     [AMDGPU_VALU] = TKS_GPU_VALU,
                     [AMDGPU_IMMED] = TKS_GPU_IMMED,
                     [AMDGPU_BVH] = TKS_GPU_BVH,
                     [AMDGPU_BARRIER] = gfx9 ? TKS_GPU_NONE : TKS_GPU_IMMED,
                     [AMDGPU_BARRIER_WAIT] = TKS_GPU_IMMED,
                     [AMDGPU_MFMA_SCALE] = gfx9 ? TKS_GPU_NONE : TKS_GPU_VALU,
                     [AMDGPU_MOV64] = TKS_GPU_VALU,
                     [AMDGPU_LDS_BVH] = gfx12 ? TKS_GPU_BVH : TKS_GPU_LDS,
                     [AMDGPU_MEMTIME] = TKS_GPU_SMEM,
                     [AMDGPU_REGISTER_WAIT] = TKS_GPU_IMMED},
    };
    uint16_t *fits = stitcher->plain_fits;
    for (unsigned class = 0; class < AMDGPU_CLASS_COUNT; class ++) {
        unsigned category = stitcher->category[class];
        fits[class] = (uint16_t)((category ? 1u << category : 0) | (category == TKS_GPU_IMMED ? ATT_BIT(MESSAGE) : 0) |
                                 (category == TKS_GPU_VMEM ? ATT_BIT(FLAT) : 0));
    }
    fits[AMDGPU_BRANCH] = ATT_BIT(NEXT);
    fits[AMDGPU_MEMTIME] |= ATT_BIT(SALU); /* what AMD's decoder takes it for */
    fits[AMDGPU_REGISTER_WAIT] |= ATT_BIT(SALU);
    if (gfx9)
        fits[AMDGPU_BARRIER] = ATT_BIT(IMMED);
    if (gfx12)
        fits[AMDGPU_MOV64] = 0;
    if (header->silent_barrier_waits)
        fits[AMDGPU_BARRIER_WAIT] = 0;
}
