#include "gpu/code/operands.h"

#include "base/text.h"

bool amdgpu_starts_with_any(const char *text, const char *prefixes)
{
    for (size_t length; *prefixes; prefixes += length + (prefixes[length] == '|')) {
        length = strcspn(prefixes, "|");
        if (strncmp(text, prefixes, length) == 0)
            return true;
    }
    return false;
}

bool amdgpu_mnemonic_has(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    return found && found < text + strcspn(text, " ");
}

bool amdgpu_is_instruction(const char *text)
{
    return amdgpu_starts_with_any(text, "v_|s_|ds_|global_|buffer_|flat_|scratch_|tbuffer_|image_|lds_|cluster_|"
                                        "tensor_|dds_|exp |export");
}

bool amdgpu_is_matrix(const char *text)
{
    return amdgpu_starts_with_any(text, "v_mfma|v_smfma|v_wmma|v_swmma");
}

bool amdgpu_atomic_returns(const char *text)
{
    return strstr(text, " glc") || strstr(text, " sc0") || strstr(text, "_RETURN");
}

bool amdgpu_loads_into_lds(const char *text)
{
    return amdgpu_mnemonic_has(text, "_lds") || text_ends_any_case(text, " lds") || strstr(text, " lds ");
}

/* The commas in a modifier's list, as in "quad_perm:[1,0,3,2]", separate none. */
static unsigned count_operands(const char *text)
{
    unsigned count = 1;
    for (const char *at = text; *at && !text_starts(at, ":["); at++)
        count += *at == ',';
    return count;
}

static bool writes_no_operand(const char *text)
{
    if (text_starts(text, "ds_"))
        return !amdgpu_mnemonic_has(text, "_rtn") && !amdgpu_mnemonic_has(text, "permute") &&
               !amdgpu_starts_with_any(text,
                                       "ds_read|ds_load|ds_swizzle|ds_append|ds_consume|ds_param|ds_direct|ds_ordered");
    if (amdgpu_mnemonic_has(text, "atomic"))
        return !amdgpu_atomic_returns(text);
    /* From RDNA on, v_cmpx writes only EXEC, and names two operands. */
    if (text_starts(text, "v_cmpx"))
        return count_operands(text) <= 2;
    if (amdgpu_mnemonic_has(text, "store") || amdgpu_mnemonic_has(text, "prefetch"))
        return true;
    if (amdgpu_loads_into_lds(text))
        return true;
    if (text_starts(text, "s_sendmsg"))
        return !amdgpu_mnemonic_has(text, "_rtn");
    return amdgpu_starts_with_any(text,
                                  "s_cmp|s_bitcmp|s_cbranch|s_setpc|s_set_pc|s_rfe|s_wait|s_setreg|s_barrier|s_sleep|"
                                  "s_set_gpr|s_dcache|s_atc|exp |export|tensor_|s_setvskip|s_alloc_vgpr|s_add_pc|"
                                  "s_wakeup");
}

static struct amdgpu_writes writes_of_one(const char *text)
{
    if (writes_no_operand(text))
        return (struct amdgpu_writes){0, 0};
    if ((amdgpu_mnemonic_has(text, "swap_b") && text_starts(text, "v_")) || text_starts(text, "v_swaprel"))
        return (struct amdgpu_writes){3, 3};
    if (text_starts(text, "v_") &&
        (amdgpu_mnemonic_has(text, "_co_") || amdgpu_starts_with_any(text, "v_mad_u64_u32|v_mad_i64_i32|v_div_scale")))
        return (struct amdgpu_writes){3, 0};
    bool accumulates = amdgpu_mnemonic_has(text, "mac_") || amdgpu_mnemonic_has(text, "dot2acc") ||
                       amdgpu_starts_with_any(text, "v_dot2c|v_dot4c|v_dot8c|v_writelane|s_addk|s_mulk|s_bitset|s_cmov|"
                                                    "buffer_atomic|image_atomic|s_atomic|s_buffer_atomic");
    return (struct amdgpu_writes){1, accumulates};
}

struct amdgpu_writes amdgpu_writes(const char *text)
{
    struct amdgpu_writes writes = writes_of_one(text);
    const char *second = strstr(text, ":: ");
    unsigned operands = 1;
    for (const char *at = text; second && at < second; at++)
        operands += *at == ',';
    if (second && operands < 8) {
        struct amdgpu_writes more = writes_of_one(second + strlen(":: "));
        writes.written |= (uint8_t)(more.written << operands);
        writes.also_read |= (uint8_t)(more.also_read << operands);
    }
    return writes;
}
