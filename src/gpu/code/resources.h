/* What a kernel asks of the hardware, from its descriptor and the code object's metadata. */
#ifndef GPU_CODE_RESOURCES_H
#define GPU_CODE_RESOURCES_H

#include "gpu/code/object.h"
#include "tickscope/gpu_code.h"

/* A count is 0 where nothing gives it. */
struct amdgpu_resources {
    unsigned vgprs; /* with the accumulation registers, where they share a file */
    unsigned sgprs;
    uint32_t lds_bytes;     /* for each workgroup, without what a launch adds */
    uint32_t scratch_bytes; /* for each work-item */
    uint32_t vgpr_spills, sgpr_spills;
    bool spills_are_unknown; /* a Vulkan pipeline's metadata does not count them */
    unsigned wave_size;
    uint32_t group_size;      /* in work-items */
    bool group_size_is_fixed; /* otherwise it is only the most that a launch may ask for */
};

/* False unless a kernel with a descriptor, or a stage of a Vulkan pipeline, starts at `address`. */
bool amdgpu_read_resources(const struct amdgpu_object *object, uint64_t address, struct amdgpu_resources *resources);

/* The hash by which an .rgp capture refers to the object's pipeline. False if it has none. */
bool amdgpu_read_pipeline_hash(const struct amdgpu_object *object, uint64_t hash[2]);

/* For code without a descriptor: the vector registers that the instructions name, which is a lower bound. */
unsigned amdgpu_count_vgprs(const tks_gpu_instruction *instructions, size_t count);

#endif
