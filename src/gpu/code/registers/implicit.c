/* The registers that an instruction uses without naming them. */
#include "base/text.h"
#include "gpu/code/operands.h"
#include "gpu/code/registers/effect_steps.h"

static bool saves_exec(const char *text)
{
    return amdgpu_mnemonic_has(text, "_saveexec") || amdgpu_mnemonic_has(text, "_wrexec");
}

static bool reads_exec(const char *text)
{
    if (text_starts(text, "s_"))
        return text_starts(text, "s_cbranch_exec") || saves_exec(text);
    if (amdgpu_starts_with_any(text, "v_readlane|v_writelane|v_nop|v_mfma|v_smfma|tensor_|buffer_nop|buffer_inv|"
                                     "buffer_wb|buffer_gl|global_inv|global_wb"))
        return false;
    return amdgpu_is_instruction(text);
}

static bool reads_vcc(const char *text)
{
    if (amdgpu_starts_with_any(text, "s_cbranch_vcc|v_div_fmas"))
        return true;
    return strstr(text, "v_dual_cndmask") && !strstr(text, "vcc");
}

static bool reads_scc(const char *text)
{
    return amdgpu_starts_with_any(text, "s_addc_|s_subb_|s_add_co_ci|s_sub_co_ci|s_cselect|s_cmov|s_cbranch_scc");
}

static bool writes_scc(const char *text)
{
    if (!text_starts(text, "s_"))
        return false;
    if (amdgpu_starts_with_any(text, "s_cmp|s_bitcmp|s_barrier_signal_isfirst|s_barrier_leave|s_alloc_vgpr"))
        return true;
    /* Floating-point and 64-bit arithmetic set no flag. */
    if (amdgpu_mnemonic_has(text, "_f16") || amdgpu_mnemonic_has(text, "_f32") || amdgpu_mnemonic_has(text, "_nc_") ||
        text_starts(text, "s_add_pc"))
        return false;
    return amdgpu_starts_with_any(text, "s_add|s_sub_|s_subb_|s_min_|s_max_|s_abs|s_and|s_or|s_xor|s_nand|s_nor|s_xnor|"
                                        "s_not|s_lshl|s_lshr|s_ashr|s_bfe|s_bcnt|s_wqm|s_quadmask");
}

static bool reads_m0(const char *text)
{
    if (text_starts(text, "s_sendmsg"))
        return !amdgpu_mnemonic_has(text, "_rtn") && !strstr(text, "DEALLOC_VGPRS");
    if (text_starts(text, "ds_") && (amdgpu_mnemonic_has(text, "addtid") || strstr(text, " gds")))
        return true;
    if (amdgpu_loads_into_lds(text))
        return !amdgpu_mnemonic_has(text, "async") && !text_starts(text, "tensor_");
    if (text_starts(text, "v_interp_"))
        return strstr(text, " attr") != NULL;
    return text_equal(text, "s_ttracedata") ||
           amdgpu_starts_with_any(text, "s_movrel|v_movrel|v_swaprel|ds_append|ds_consume|ds_param_load|"
                                        "ds_direct_load|lds_param_load|lds_direct_load");
}

static void add(struct amdgpu_effects *effects, unsigned first, unsigned count, bool is_read, bool is_written)
{
    if (is_read || is_written)
        effects->operands[effects->count++] = (struct amdgpu_operand){.first = (uint16_t)first,
                                                                      .count = (uint8_t)count,
                                                                      .read = is_read ? AMDGPU_BOTH_HALVES : 0,
                                                                      .written = is_written ? AMDGPU_BOTH_HALVES : 0};
}

void amdgpu_add_implicit_operands(struct amdgpu_effects *effects, unsigned lanes, const char *text)
{
    unsigned mask_registers = lanes == 64 ? 2 : 1;
    /* These replace some bits of M0. */
    bool sets_index = amdgpu_starts_with_any(text, "s_set_gpr_idx_on|s_set_gpr_idx_idx|s_set_gpr_idx_mode");
    add(effects, AMDGPU_SCC, 1, reads_scc(text), writes_scc(text));
    add(effects, AMDGPU_VCC, mask_registers, reads_vcc(text), false);
    add(effects, AMDGPU_M0, 1, sets_index || reads_m0(text), sets_index);
    add(effects, AMDGPU_EXEC, mask_registers, reads_exec(text), saves_exec(text) || text_starts(text, "v_cmpx"));
}
