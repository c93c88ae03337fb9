#include "gpu/code/classify.h"

#include "base/array.h"
#include "base/text.h"
#include "gpu/code/operands.h"

struct prefixes {
    uint8_t class;
    const char *list; /* separated by '|' */
};

/* The first row that matches decides. The *_unknown names are those of encoding.c. */
static const struct prefixes classes[] = {
    {AMDGPU_MFMA_SCALE, "v_mfma_scale_"},
    {AMDGPU_MOV64, "v_mov_b64"},
    {AMDGPU_VALU, "v_"},
    {AMDGPU_LDS_BVH, "ds_bvh"},
    {AMDGPU_LDS, "ds_|lds_"},
    {AMDGPU_BRANCH, "s_branch|s_cbranch"},
    {AMDGPU_SILENT, "s_delay|s_wait_alu|s_wait_dep|s_set_vgpr|buffer_nop"},
    {AMDGPU_BARRIER_WAIT, "s_barrier_wait"},
    {AMDGPU_BARRIER, "s_barrier"},
    {AMDGPU_IMMED, "s_waitcnt|s_wait_|s_nop|s_sleep|s_wakeup|s_sendmsg|s_setprio |s_set_inst|s_inst_prefetch|"
                   "s_setkill|s_version|s_trap|s_endpgm|s_icache_inv|s_incperflevel|s_decperflevel|s_sethalt|"
                   "s_setvskip|s_ttrace|s_clause|s_monitor|sopp_unknown"},
    {AMDGPU_SMEM, "s_load|s_store|s_buffer|s_atomic|s_atc|s_scratch|s_dcache|s_memrealtime|s_prefetch|smem_unknown"},
    {AMDGPU_MEMTIME, "s_memtime|s_gl1_inv"},
    {AMDGPU_SALU, "s_"},
    {AMDGPU_BVH, "image_bvh"},
    {AMDGPU_VMEM, "buffer_|tbuffer_|global_|scratch_|cluster_|tensor_|dds_|image_"},
    {AMDGPU_FLAT, "flat_"},
};

bool amdgpu_is_register_wait(const char *text)
{
    static const char forms[] = "s_waitcnt_vmcnt |s_waitcnt_vscnt |s_waitcnt_expcnt |s_waitcnt_lgkmcnt ";
    return amdgpu_starts_with_any(text, forms) && strchr(text, ',') && !strstr(text, " null");
}

struct amdgpu_facts amdgpu_classify(const char *text)
{
    struct amdgpu_facts facts = {.class = AMDGPU_SILENT};
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (amdgpu_starts_with_any(text, classes[i].list)) {
            facts.class = classes[i].class;
            facts.flags = facts.class == AMDGPU_SILENT ? AMDGPU_IS_SKIPPED_AT_ANCHOR : 0;
            break;
        }
    }
    if (amdgpu_is_register_wait(text) || text_starts(text, "s_waitcnt_register_unknown"))
        facts.class = AMDGPU_REGISTER_WAIT;
    if (amdgpu_starts_with_any(text, "s_sendmsg|s_barrier_signal"))
        facts.flags |= AMDGPU_SENDS_MESSAGE;
    if (text_starts(text, "s_endpgm"))
        facts.flags |= AMDGPU_ENDS_WAVE;
    if (text_starts(text, "s_waitcnt"))
        facts.flags |= AMDGPU_IS_WAITCNT;
    if (strstr(text, "_load_") && !strstr(text, "scratch_"))
        facts.flags |= AMDGPU_IS_LOAD;
    return facts;
}

bool amdgpu_branch_target(const char *text, uint64_t address, uint64_t *target)
{
    const char *space = strrchr(text, ' ');
    uint64_t words;
    if (!space || !text_to_u64(space + 1 + (space[1] == '-'), &words))
        return false;
    int16_t distance = (int16_t)(space[1] == '-' ? -words : words);
    *target = address + 4 + (uint64_t)(4 * (int64_t)distance);
    return true;
}
