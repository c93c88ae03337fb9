#include "gpu/code/encoding.h"

#include "base/array.h"
#include "base/bytes.h"

#include <stdio.h>

/* Where an encoding keeps the operands that can ask for more words. */
enum extra { FIXED, SOP1, SOP2, SOPK, VOP1, VOP2, VOP3, VOPD, MIMG };

struct encoding {
    uint32_t mask, value;
    uint8_t first_isa, last_isa;
    uint8_t words;
    uint8_t extra;
    const char *name;
};

#define ALL AMDGPU_GFX9, AMDGPU_GFX1250
#define FROM(isa) AMDGPU_##isa, AMDGPU_GFX1250
#define ONLY(isa) AMDGPU_##isa, AMDGPU_##isa
#define UP_TO(isa) AMDGPU_GFX9, AMDGPU_##isa

/* The first row that matches the first word decides. */
static const struct encoding encodings[] = {
    {0xfc000000, 0x7c000000, ALL, 1, VOP1, "v_unknown"}, /* VOP1 and VOPC */
    {0x80000000, 0x00000000, ALL, 1, VOP2, "v_unknown"},
    {0xffff0000, 0xbf870000, FROM(GFX11), 1, FIXED, "s_delay_unknown"},
    {0xffff0000, 0xbf880000, FROM(GFX12), 1, FIXED, "s_wait_alu_unknown"},
    {0xffff0000, 0xbf860000, ONLY(GFX1250), 1, FIXED, "s_set_vgpr_unknown"},
    {0xffff0000, 0xbfbe0000, ONLY(GFX1250), 1, FIXED, "s_unknown"}, /* s_setprio_inc_wg */
    {0xfffe0000, 0xbf9c0000, ONLY(GFX9), 1, FIXED, "s_unknown"},    /* s_set_gpr_idx_* */
    {0xffff0000, 0xbf100000, ONLY(GFX9), 1, SOP2, "s_setvskip_unknown"},
    {0xfffe0000, 0xbfa40000, ONLY(GFX10), 1, FIXED, "s_unknown"}, /* s_round_mode and s_denorm_mode */
    {0xffff0000, 0xbf910000, FROM(GFX11), 1, FIXED, "s_unknown"},
    {0xffff0000, 0xbf920000, FROM(GFX11), 1, FIXED, "s_unknown"},
    {0xff800000, 0xbf800000, ALL, 1, FIXED, "sopp_unknown"},
    {0xff800000, 0xbf000000, ALL, 1, SOP2, "s_unknown"}, /* SOPC */
    {0xff800000, 0xbe800000, ALL, 1, SOP1, "s_unknown"},
    {0xff800000, 0xb0800000, FROM(GFX10), 1, FIXED, "sopp_unknown"},      /* s_version */
    {0xffff0000, 0xbbfd0000, ONLY(GFX10), 1, FIXED, "s_waitcnt_unknown"}, /* with the register `null` */
    {0xff800000, 0xbb800000, ONLY(GFX10), 1, FIXED, "s_waitcnt_register_unknown"},
    {0xff800000, 0xbd800000, ONLY(GFX10), 1, FIXED, "s_unknown"},
    {0xfe7f0000, 0xbc7d0000, ONLY(GFX10), 1, FIXED, "s_waitcnt_unknown"},
    {0xfe7f0000, 0xbc7c0000, ONLY(GFX11), 1, FIXED, "s_waitcnt_unknown"},
    {0xfe000000, 0xbc000000, AMDGPU_GFX10, AMDGPU_GFX11, 1, FIXED, "s_waitcnt_register_unknown"},
    {0xf0000000, 0xb0000000, ALL, 1, SOPK, "s_unknown"},
    {0xc0000000, 0x80000000, ALL, 1, SOP2, "s_unknown"},
    {0xfc000000, 0xd8000000, ALL, 2, FIXED, "ds_unknown"},

    {0xfc000000, 0xc0000000, ONLY(GFX9), 2, FIXED, "smem_unknown"},
    {0xfc000000, 0xc4000000, ONLY(GFX9), 2, FIXED, "export_unknown"},
    {0xffff0000, 0xd3ac0000, ONLY(GFX9), 4, FIXED, "v_mfma_scale_unknown"},
    {0xfc000000, 0xd0000000, ONLY(GFX9), 2, FIXED, "v_unknown"},
    {0xfc000000, 0xd4000000, ONLY(GFX9), 1, FIXED, "v_unknown"},

    {0xfc000000, 0xf4000000, FROM(GFX10), 2, FIXED, "smem_unknown"},
    {0xfc000000, 0xf8000000, FROM(GFX10), 2, FIXED, "export_unknown"},
    {0xfc000000, 0xc8000000, ONLY(GFX10), 1, FIXED, "v_unknown"},
    {0xfc000000, 0xc8000000, FROM(GFX11), 2, VOPD, "v_unknown"},
    {0xffff0000, 0xcc350000, ONLY(GFX1250), 4, FIXED, "v_wmma_scale_unknown"},
    {0xffff0000, 0xcc3a0000, ONLY(GFX1250), 4, FIXED, "v_wmma_scale_unknown"},
    {0xff000000, 0xcf000000, ONLY(GFX1250), 3, FIXED, "v_unknown"},
    {0xff000000, 0xcd000000, FROM(GFX11), 2, FIXED, "v_unknown"}, /* VINTERP */
    {0xff000000, 0xce000000, FROM(GFX11), 1, FIXED, "lds_unknown"},
    {0xfc000000, 0xcc000000, FROM(GFX10), 2, VOP3, "v_unknown"},
    {0xfc000000, 0xd4000000, FROM(GFX10), 2, VOP3, "v_unknown"},

    {0xfc00c000, 0xdc000000, UP_TO(GFX10), 2, FIXED, "flat_unknown"},
    {0xfc030000, 0xdc000000, ONLY(GFX11), 2, FIXED, "flat_unknown"},
    {0xfc000000, 0xdc000000, UP_TO(GFX11), 2, FIXED, "global_unknown"},
    {0xf4000000, 0xe0000000, UP_TO(GFX11), 2, FIXED, "buffer_unknown"},
    {0xfc000000, 0xf0000000, UP_TO(GFX11), 2, MIMG, "image_unknown"},
    {0xff000000, 0xec000000, FROM(GFX12), 3, FIXED, "flat_unknown"},
    {0xfc000000, 0xec000000, FROM(GFX12), 3, FIXED, "global_unknown"},
    {0xfc000000, 0xc4000000, FROM(GFX12), 3, FIXED, "buffer_unknown"},
    {0xfc000000, 0xd0000000, FROM(GFX12), 3, FIXED, "image_unknown"},
    {0xfc000000, 0xe4000000, FROM(GFX12), 3, FIXED, "image_unknown"},

    {0, 0, AMDGPU_ISA_UNKNOWN, AMDGPU_GFX1250, 1, FIXED, "data_unknown"},
};

static unsigned literal_words(enum amdgpu_isa isa, unsigned operand)
{
    return operand == 255 ? 1 : operand == 254 && isa == AMDGPU_GFX1250 ? 2 : 0;
}

/* The first source of a vector instruction can also announce an SDWA or DPP word. */
static unsigned first_source_words(enum amdgpu_isa isa, unsigned operand)
{
    bool sdwa = operand == 249 && isa <= AMDGPU_GFX10;
    bool dpp = operand == 250 || ((operand == 233 || operand == 234) && isa >= AMDGPU_GFX10);
    return sdwa || dpp ? 1 : literal_words(isa, operand);
}

/* The multiply-add forms that always carry a constant. */
static unsigned vop2_constant_words(enum amdgpu_isa isa, unsigned op)
{
    if (isa == AMDGPU_GFX9)
        return op == 23 || op == 24 || op == 36 || op == 37;
    if (isa == AMDGPU_GFX1250 && (op == 35 || op == 36))
        return 2;
    if (isa == AMDGPU_GFX10 && (op == 32 || op == 33))
        return 1;
    return op == 44 || op == 45 || op == 55 || op == 56;
}

static unsigned extra_words(enum amdgpu_isa isa, enum extra extra, uint32_t word, uint32_t next)
{
    switch (extra) {
    case SOP1:
        return literal_words(isa, bits(word, 0, 7));
    case SOP2:
        if (isa >= AMDGPU_GFX11 && (bits(word, 23, 29) == 69 || bits(word, 23, 29) == 70))
            return 1;
        return MAX(literal_words(isa, bits(word, 0, 7)), literal_words(isa, bits(word, 8, 15)));
    case SOPK: /* s_setreg_imm32_b32 */
        return bits(word, 23, 27) == (isa == AMDGPU_GFX9 ? 20 : isa == AMDGPU_GFX10 ? 21 : 19);
    case VOP1:
        return first_source_words(isa, bits(word, 0, 8));
    case VOP2:
        return MAX(first_source_words(isa, bits(word, 0, 8)), vop2_constant_words(isa, bits(word, 25, 30)));
    case VOP3:
        return first_source_words(isa, bits(next, 0, 8)) || bits(next, 9, 17) == 255 || bits(next, 18, 26) == 255;
    case VOPD:
        return bits(word, 0, 8) == 255 || bits(next, 0, 8) == 255 || bits(word, 22, 25) - 1 < 2 ||
               bits(word, 17, 21) - 1 < 2;
    case MIMG:
        return isa == AMDGPU_GFX10 ? bits(word, 1, 2) : isa == AMDGPU_GFX11 ? bits(word, 0, 0) : 0;
    default:
        return 0;
    }
}

size_t amdgpu_describe_encoding(enum amdgpu_isa isa, const uint8_t *bytes, size_t available, char text[AMDGPU_MAX_TEXT])
{
    uint32_t word = load32(bytes), next = available >= 8 ? load32(bytes + 4) : 0;
    const struct encoding *row = encodings;
    while ((word & row->mask) != row->value || isa < row->first_isa || isa > row->last_isa)
        row++;
    size_t words = MIN(row->words + extra_words(isa, row->extra, word, next), available / 4);
    int length = snprintf(text, AMDGPU_MAX_TEXT, "%s", row->name);
    for (size_t i = 0; i < words; i++)
        length += snprintf(text + length, (size_t)(AMDGPU_MAX_TEXT - length), " 0x%08x", load32(bytes + 4 * i));
    return 4 * words;
}
