/* What stitch.c and barrier_guess.c share: the state of a stream's stitching, and one step through the program. */
#ifndef GPU_DECODE_STITCHER_H
#define GPU_DECODE_STITCHER_H

#include "gpu/decode/locator.h"
#include "gpu/decode/sink.h"

/* For sets of categories. */
#define ATT_BIT(category) (1u << TKS_GPU_##category)

/* Real code has about one instruction without a record for each with one. Without a limit, a listing of little else
 * would cost its whole length for each record. */
enum { ATT_FREE_PASSES = 1 << 24, ATT_PASSES_PER_RECORD = 32 };

/* What the waves of one stream share. */
struct att_stitcher {
    struct att_locator *locator;
    struct att_fit *fit;
    enum amdgpu_isa isa;
    bool silent_barrier_waits;
    uint8_t category[AMDGPU_CLASS_COUNT];    /* what each class gives on this chip; NONE if it has its own rule */
    uint16_t plain_fits[AMDGPU_CLASS_COUNT]; /* a bit for each category that fits it with no further work */
    int64_t passes_left;                     /* steps that place no record */
    bool ran_out;                            /* of those, so that walks stop */
};

void att_stitcher_init(struct att_stitcher *stitcher, const struct att_header *header, struct att_locator *locator,
                       struct att_fit *fit);

/* The place at an address of the code object that `from` is in. */
static inline struct att_place att_stitch_locate(struct att_stitcher *stitcher, const struct amdgpu_function *from,
                                                 uint64_t address)
{
    return att_locator_find(stitcher->locator, (struct att_pc){from->info.code_object, address}, ATT_WALK_ON);
}

/* The place after `place`, or at its target if the branch is taken. Null function if none. */
static inline struct att_place att_stitch_follow(struct att_stitcher *stitcher, struct att_place place,
                                                 bool branch_taken)
{
    const struct amdgpu_function *function = place.function;
    stitcher->passes_left--;
    if (!branch_taken)
        return place.index + 1 < function->info.instruction_count
                   ? (struct att_place){function, place.index + 1}
                   : att_stitch_locate(stitcher, function, function->end);
    if (function->steps[place.index].target != TKS_NO_INSTRUCTION)
        return (struct att_place){function, function->steps[place.index].target};
    const tks_gpu_instruction *branch = &function->instructions[place.index];
    uint64_t target;
    return amdgpu_branch_target(branch->text, branch->address, &target) ? att_stitch_locate(stitcher, function, target)
                                                                        : (struct att_place){0};
}

/* Whether the hardware turns an instruction of this category into an IMMED when it has no active lane. */
static inline bool att_stitch_is_skippable(unsigned category)
{
    return (ATT_BIT(SMEM) | ATT_BIT(VMEM) | ATT_BIT(FLAT) | ATT_BIT(LDS) | ATT_BIT(VALU)) >> category & 1;
}

#endif
