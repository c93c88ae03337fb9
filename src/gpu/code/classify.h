/* What stitching needs to know of an instruction, from its text. Text is the common ground of code objects and
 * listings. */
#ifndef GPU_CODE_CLASSIFY_H
#define GPU_CODE_CLASSIFY_H

#include <stdbool.h>
#include <stdint.h>

enum amdgpu_class {
    AMDGPU_END,    /* no instruction: it follows the last one of a function */
    AMDGPU_SILENT, /* never gives a record */
    AMDGPU_SMEM,
    AMDGPU_SALU,
    AMDGPU_VMEM,
    AMDGPU_FLAT,
    AMDGPU_LDS,
    AMDGPU_VALU,
    AMDGPU_IMMED,
    AMDGPU_BVH,
    AMDGPU_BRANCH,
    /* These act like one of the above on all but some chips. */
    AMDGPU_BARRIER,
    AMDGPU_BARRIER_WAIT,
    AMDGPU_MFMA_SCALE,
    AMDGPU_MOV64,
    AMDGPU_LDS_BVH,
    AMDGPU_MEMTIME,
    AMDGPU_REGISTER_WAIT, /* a wait that adds a register to its count, for which it goes through the scalar unit */
    AMDGPU_CLASS_COUNT,
};

enum {
    AMDGPU_IS_WAITCNT = 1,
    AMDGPU_IS_LOAD = 2,
    AMDGPU_IS_SKIPPED_AT_ANCHOR = 4, /* known to be silent, rather than merely of no known class */
    AMDGPU_SENDS_MESSAGE = 8,
    AMDGPU_ENDS_WAVE = 16,
};

struct amdgpu_facts {
    uint8_t class;
    uint8_t flags;
};

struct amdgpu_facts amdgpu_classify(const char *text);

/* Whether it is an s_waitcnt_vmcnt or the like whose first operand is not `null`. */
bool amdgpu_is_register_wait(const char *text);

/* The address that a branch goes to. False if its operand is not a number. */
bool amdgpu_branch_target(const char *text, uint64_t address, uint64_t *target);

#endif
