/* Operands of which an instruction uses only a part: a half, a byte, some lanes, or one register of a pair. */
#include "base/text.h"
#include "gpu/code/operands.h"
#include "gpu/code/registers/effect_steps.h"

/* An entry of a modifier such as "op_sel:[0,1,0]". `modifier` ends with the bracket. */
static bool entry_of(const char *text, const char *modifier, unsigned place, bool otherwise)
{
    const char *list = strstr(text, modifier);
    if (!list)
        return otherwise;
    list += strlen(modifier);
    size_t at = 2 * (size_t)place;
    return at < strcspn(list, "]") ? list[at] == '1' : otherwise;
}

/* Where an instruction has one result of 16 bits, the last entry of op_sel puts it in the high half. */
static bool selects_high_result(const char *text)
{
    const char *list = strstr(text, " op_sel:[");
    return list && list[strcspn(list, "]") - 1] == '1';
}

/* What an SDWA modifier such as "src0_sel:WORD_1" picks. */
static unsigned selected_halves(const char *text, const char *modifier)
{
    const char *choice = strstr(text, modifier);
    if (!choice)
        return AMDGPU_BOTH_HALVES;
    choice += strlen(modifier);
    if (amdgpu_starts_with_any(choice, "WORD_0|BYTE_0|BYTE_1"))
        return AMDGPU_LOW_HALF;
    return amdgpu_starts_with_any(choice, "WORD_1|BYTE_2|BYTE_3") ? AMDGPU_HIGH_HALF : AMDGPU_BOTH_HALVES;
}

/* A DPP instruction skips the lanes that its masks turn off, and, without bound_ctrl, those that a shift leaves
 * without a source. */
static bool dpp_skips_lanes(const char *text)
{
    if (!strstr(text, " row_mask:"))
        return false;
    if (!strstr(text, " row_mask:0xf") || !strstr(text, " bank_mask:0xf"))
        return true;
    bool shifts =
        strstr(text, " row_shl") || strstr(text, " row_shr") || strstr(text, " wave_sh") || strstr(text, " row_bcast");
    return shifts && !strstr(text, " bound_ctrl");
}

static bool writes_one_byte(const char *text)
{
    return amdgpu_starts_with_any(text, "v_cvt_sr_fp8|v_cvt_sr_bf8|v_cvt_scalef32_sr_fp8|v_cvt_scalef32_sr_bf8|"
                                        "v_cvt_scalef32_pk_fp4|v_cvt_scalef32_sr_pk_fp4|v_cvt_pkaccum");
}

/* These fill a register in two steps, so they keep the other half also when they write the low one. */
static bool writes_either_half(const char *text)
{
    return amdgpu_starts_with_any(text, "v_cvt_pk_fp8|v_cvt_pk_bf8|v_cvt_scalef32_pk_fp8|v_cvt_scalef32_pk_bf8|"
                                        "v_cvt_scalef32_f16|v_cvt_sr_f16|v_cvt_sr_bf16|v_ashr_pk");
}

static bool has_16_bit_result(const char *text)
{
    if (amdgpu_is_matrix(text) || amdgpu_starts_with_any(text, "v_pk_|v_fma_mix|v_mad_mix|v_cvt_pk|v_pack|v_cvt_f32") ||
        amdgpu_mnemonic_has(text, "32_"))
        return false;
    return amdgpu_mnemonic_has(text, "_f16") || amdgpu_mnemonic_has(text, "_i16") ||
           amdgpu_mnemonic_has(text, "_u16") || amdgpu_mnemonic_has(text, "_b16");
}

static unsigned written_halves(const char *text)
{
    if (amdgpu_mnemonic_has(text, "_d16_hi") || amdgpu_mnemonic_has(text, "_mixhi"))
        return AMDGPU_HIGH_HALF;
    if (amdgpu_mnemonic_has(text, "_mixlo"))
        return AMDGPU_LOW_HALF;
    if (amdgpu_mnemonic_has(text, "_d16") && !amdgpu_mnemonic_has(text, "_xy"))
        return AMDGPU_LOW_HALF;
    if (strstr(text, "UNUSED_PRESERVE"))
        return selected_halves(text, " dst_sel:");
    if (writes_either_half(text))
        return selects_high_result(text) ? AMDGPU_HIGH_HALF : AMDGPU_LOW_HALF;
    return selects_high_result(text) && has_16_bit_result(text) ? AMDGPU_HIGH_HALF : AMDGPU_BOTH_HALVES;
}

static void narrow_write(const char *text, struct amdgpu_operand *operand)
{
    if (text_starts(text, "v_writelane")) {
        operand->read = 0;
        operand->keeps_some = true;
        return;
    }
    bool keeps_bytes = strstr(text, "UNUSED_PRESERVE") && strstr(text, " dst_sel:BYTE");
    operand->keeps_some = keeps_bytes || writes_one_byte(text) || dpp_skips_lanes(text);
    if (operand->count == 1 && !writes_one_byte(text))
        operand->written = (uint8_t)written_halves(text);
}

static bool is_stored_data(const char *text, unsigned place)
{
    if (amdgpu_starts_with_any(text, "buffer_store"))
        return place == 0;
    return place == 1 && amdgpu_starts_with_any(text, "ds_write_|ds_store_|global_store|flat_store|scratch_store");
}

static unsigned stored_halves(const char *text)
{
    if (amdgpu_mnemonic_has(text, "_d16_hi"))
        return AMDGPU_HIGH_HALF;
    bool is_narrow = amdgpu_mnemonic_has(text, "_b16") || amdgpu_mnemonic_has(text, "_b8") ||
                     amdgpu_mnemonic_has(text, "_short") || amdgpu_mnemonic_has(text, "_byte");
    return is_narrow ? AMDGPU_LOW_HALF : AMDGPU_BOTH_HALVES;
}

/* Each of the two results of a packed 32-bit instruction picks one register of a source's pair. */
static void narrow_packed_source(const char *text, unsigned source, struct amdgpu_operand *operand)
{
    bool low_takes_second = entry_of(text, " op_sel:[", source, false);
    bool high_takes_second = entry_of(text, " op_sel_hi:[", source, true);
    if (text_starts(text, "v_pk_mov_b32") || low_takes_second == high_takes_second) {
        operand->first += low_takes_second;
        operand->count = 1;
    }
}

static void narrow_vector_read(const char *text, unsigned place, struct amdgpu_operand *operand)
{
    operand->ignores_exec = amdgpu_starts_with_any(text, "v_readlane|v_readfirstlane");
    if (is_stored_data(text, place)) {
        operand->read = (uint8_t)stored_halves(text);
    } else if (amdgpu_mnemonic_has(text, "_sdwa")) {
        unsigned first_source = (unsigned)__builtin_popcount(amdgpu_writes(text).written);
        operand->read = (uint8_t)selected_halves(text, place == first_source ? " src0_sel:" : " src1_sel:");
    }
}

void amdgpu_narrow_operand(const char *text, const struct amdgpu_register_name *name, struct amdgpu_operand *operand)
{
    const char *suffix = text + name->start + name->length;
    bool is_packed = amdgpu_starts_with_any(text, "v_pk_add_f32|v_pk_mul_f32|v_pk_fma_f32|v_pk_mov_b32");
    if (is_packed && !operand->written && operand->count == 2) {
        narrow_packed_source(text, name->operand - 1, operand);
        return;
    }
    if (!amdgpu_is_vector(operand))
        return;
    if (operand->written)
        narrow_write(text, operand);
    else
        narrow_vector_read(text, name->operand, operand);
    if (amdgpu_starts_with_any(suffix, ".l|.h")) {
        uint8_t half = suffix[1] == 'l' ? AMDGPU_LOW_HALF : AMDGPU_HIGH_HALF;
        operand->read = operand->read ? half : 0;
        operand->written = operand->written ? half : 0;
    }
}
