#include "gpu/code/rates.h"

#include "base/array.h"
#include "base/text.h"
#include "gpu/code/matrix.h"
#include "gpu/code/operands.h"

/* An address takes as long to hand over as a word of data, so no access is cheaper than one of a word. */
enum { WORD_BYTES = 4 };
/* Bytes in a cycle. */
enum { NARROW_LDS = 128, WIDE_LDS = 256, LDS_BUS = 128, GFX9_CACHE = 64, RDNA_CACHE = 128 };

static double bytes_moved(struct amdgpu_work work, unsigned lanes)
{
    return (double)MAX(work.bytes, WORD_BYTES) * lanes;
}

double amdgpu_vector_cycles(enum amdgpu_isa isa, struct amdgpu_work work, unsigned lanes)
{
    /* RDNA has a unit of its own for transcendentals. */
    if (isa != AMDGPU_GFX9)
        return lanes / 32.0;
    return work.is_transcendental ? 8 : 4;
}

double amdgpu_lds_cycles(const struct amdgpu_chip *chip, struct amdgpu_work work, unsigned lanes)
{
    bool has_64_banks = chip && (text_equal(chip->name, "gfx950") || chip->isa == AMDGPU_GFX1250);
    /* The doubled rate is documented only for wide reads of one address. */
    bool uses_them = work.access == ACCESS_LDS_READ && work.bytes > WORD_BYTES && !work.has_two_addresses;
    return bytes_moved(work, lanes) / (has_64_banks && uses_them ? WIDE_LDS : NARROW_LDS);
}

double amdgpu_lds_bus_cycles(struct amdgpu_work work, unsigned lanes)
{
    /* A write's data travels the same way as its address; a read's comes back on a path of its own. */
    double address_bytes = work.access == ACCESS_LDS_READ ? 0 : (double)WORD_BYTES * lanes;
    return (bytes_moved(work, lanes) + address_bytes) / (double)LDS_BUS;
}

double amdgpu_cache_cycles(enum amdgpu_isa isa, struct amdgpu_work work, unsigned lanes)
{
    return bytes_moved(work, lanes) / (isa == AMDGPU_GFX9 ? GFX9_CACHE : RDNA_CACHE);
}

double amdgpu_hbm_share(const struct amdgpu_chip *chip, unsigned cus_in_engine)
{
    /* Of each chip's products, the one that gets the most bytes in a cycle. */
    static const struct {
        const char *chip;
        double gigabytes_per_second, cus, gigahertz;
        unsigned least_cus_in_engine;
    } products[] = {
        {"gfx950", 8000, 256, 2.2, 8},  /* MI350X */
        {"gfx942", 6000, 304, 2.1, 9},  /* MI325X */
        {"gfx90a", 1638, 104, 1.7, 13}, /* one die of an MI250 */
    };
    for (size_t i = 0; chip && i < COUNT_OF(products); i++)
        if (text_equal(chip->name, products[i].chip) && cus_in_engine >= products[i].least_cus_in_engine)
            return products[i].gigabytes_per_second / products[i].cus / products[i].gigahertz;
    return 0;
}

const struct amdgpu_chip *amdgpu_only_chip_with(const char *text)
{
    static const char *const chips[] = {"gfx90a", "gfx942", "gfx950"};
    if (amdgpu_starts_with_any(text, "ds_read_b64_tr|ds_read_b96_tr|v_bitop3|v_permlane16_swap|v_permlane32_swap|"
                                     "v_cvt_pk_bf16_f32|v_cvt_scalef32|v_maximum3|v_minimum3"))
        return amdgpu_chip_by_name("gfx950");
    const struct amdgpu_chip *only = NULL;
    for (size_t i = 0; amdgpu_is_matrix(text) && i < COUNT_OF(chips); i++) {
        const struct amdgpu_chip *chip = amdgpu_chip_by_name(chips[i]);
        if (amdgpu_matrix_cycles(AMDGPU_GFX9, chip, text) == 0)
            continue;
        if (only)
            return NULL;
        only = chip;
    }
    return only;
}
