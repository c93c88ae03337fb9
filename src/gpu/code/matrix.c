#include "gpu/code/matrix.h"

#include "base/array.h"
#include "base/text.h"
#include "gpu/code/operands.h"

/* Each shape is the end of a mnemonic, from its dimensions on; '|' separates them, and each may be cut short. */
static const struct {
    const char *chips; /* by the start of their names */
    const char *operation;
    unsigned cycles;
    const char *shapes;
} table[] = {
    {"gfx908|gfx90a", "v_mfma", 8, "4x4x1f32|4x4x4f16|4x4x4i8|4x4x2bf16|4x4x4bf16"},
    {"gfx908|gfx90a", "v_mfma", 32,
     "16x16x1f32|16x16x4f32|16x16x4f16|16x16x16f16|16x16x4i8|16x16x16i8|16x16x2bf16|16x16x4bf16|16x16x8bf16|"
     "16x16x16bf16|16x16x4f64"},
    {"gfx908|gfx90a", "v_mfma", 64,
     "32x32x1f32|32x32x2f32|32x32x4f16|32x32x8f16|32x32x4i8|32x32x8i8|32x32x2bf16|32x32x4bf16|32x32x8bf16"},
    {"gfx90a", "v_mfma", 16, "4x4x4f64"},

    {"gfx942|gfx950|gfx9-4", "v_mfma", 8, "4x4x1_16b|4x4x4_16b"},
    {"gfx942|gfx950|gfx9-4", "v_mfma", 16, "16x16x16_f16|16x16x16_bf16|16x16x32_i8|16x16x32_fp8|16x16x32_bf8"},
    {"gfx942|gfx950|gfx9-4", "v_mfma", 32,
     "16x16x1_4b|16x16x4_4b|16x16x4_f32|32x32x8_f16|32x32x8_bf16|32x32x16_i8|32x32x16_fp8|32x32x16_bf8"},
    {"gfx942|gfx950|gfx9-4", "v_mfma", 64, "32x32x1_2b|32x32x4_2b|32x32x2_f32"},
    {"gfx942|gfx950|gfx9-4", "v_smfmac", 16, "16x16x32_f16|16x16x32_bf16|16x16x64_i8|16x16x64_fp8|16x16x64_bf8"},
    {"gfx942|gfx950|gfx9-4", "v_smfmac", 32, "32x32x16_f16|32x32x16_bf16|32x32x32_i8|32x32x32_fp8|32x32x32_bf8"},
    {"gfx942|gfx950", "v_mfma", 16, "4x4x4_4b_f64"},
    {"gfx942", "v_mfma", 16, "16x16x8_xf32"},
    {"gfx942", "v_mfma", 32, "32x32x4_xf32|16x16x4_f64"},
    {"gfx950", "v_mfma", 16, "16x16x32_f16|16x16x32_bf16|16x16x64_i8|16x16x128_f8f6f4"},
    {"gfx950", "v_mfma", 32, "32x32x16_f16|32x32x16_bf16|32x32x32_i8|32x32x64_f8f6f4"},
    {"gfx950", "v_mfma", 64, "16x16x4_f64"},
    {"gfx950", "v_smfmac", 16, "16x16x64_f16|16x16x64_bf16|16x16x128_i8|16x16x128_fp8|16x16x128_bf8"},
    {"gfx950", "v_smfmac", 32, "32x32x32_f16|32x32x32_bf16|32x32x64_i8|32x32x64_fp8|32x32x64_bf8"},

    {"gfx110|gfx115|gfx11-generic", "v_wmma", 16, "16x16x16_iu4"},
    {"gfx110|gfx115|gfx11-generic", "v_wmma", 32, "16x16x16_f16|16x16x16_bf16|16x16x16_iu8"},
    {"gfx120|gfx12-generic", "v_wmma", 8, "16x16x16_iu|16x16x32_iu4|16x16x16_fp8|16x16x16_bf8"},
    {"gfx120|gfx12-generic", "v_wmma", 16, "16x16x16_f16|16x16x16_bf16"},
    {"gfx120|gfx12-generic", "v_swmmac", 8, "16x16x32_iu|16x16x64_iu4|16x16x32_fp8|16x16x32_bf8"},
    {"gfx120|gfx12-generic", "v_swmmac", 16, "16x16x32_f16|16x16x32_bf16"},
};

/* What follows the last underscore before the first 'x'. */
static const char *shape_of(const char *text)
{
    const char *shape = text + strcspn(text, "x ");
    while (shape > text && shape[-1] != '_')
        shape--;
    return shape;
}

/* cbsz and blgp give the formats of the two inputs. 0, the default, and 1 are the 8-bit ones. */
static bool is_8_bit(const char *text, const char *modifier)
{
    const char *given = strstr(text, modifier);
    return !given || given[strlen(modifier)] < '2';
}

static unsigned cycles_on(const char *chip, const char *text)
{
    bool is_half_rate = amdgpu_mnemonic_has(text, "f8f6f4") && (is_8_bit(text, "cbsz:") || is_8_bit(text, "blgp:"));
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (amdgpu_starts_with_any(chip, table[i].chips) && text_starts(text, table[i].operation) &&
            amdgpu_starts_with_any(shape_of(text), table[i].shapes))
            return table[i].cycles << is_half_rate;
    return 0;
}

unsigned amdgpu_matrix_cycles(enum amdgpu_isa isa, const struct amdgpu_chip *chip, const char *text)
{
    static const char *const chips_of_isa[][3] = {[AMDGPU_GFX9] = {"gfx90a", "gfx942", "gfx950"},
                                                  [AMDGPU_GFX11] = {"gfx1100"},
                                                  [AMDGPU_GFX12] = {"gfx1200"},
                                                  [AMDGPU_GFX1250] = {NULL}};
    if (chip)
        return cycles_on(chip->name, text);
    unsigned agreed = 0;
    for (size_t i = 0; i < COUNT_OF(chips_of_isa[0]) && chips_of_isa[isa][i]; i++) {
        unsigned cycles = cycles_on(chips_of_isa[isa][i], text);
        if (cycles && agreed && cycles != agreed)
            return 0;
        agreed = MAX(agreed, cycles);
    }
    return agreed;
}

uint64_t amdgpu_matrix_products(const char *text)
{
    uint64_t products = 1;
    const char *at = shape_of(text);
    char *end;
    for (int dimension = 0; dimension < 3; dimension++, at = end + (*end == 'x'))
        products *= (uint16_t)strtoul(at, &end, 10);
    uint16_t blocks = *at == '_' ? (uint16_t)strtoul(at + 1, &end, 10) : 0;
    return blocks && *end == 'b' ? products * blocks : products;
}
