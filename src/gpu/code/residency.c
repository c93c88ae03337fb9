#include "gpu/code/residency.h"

#include "gpu/code/operands.h"

enum { SIMDS = 4 /* of a CU, or of a WGP on RDNA */, MAX_SGPRS = 128 };

/* Registers are counted for the narrowest wave that the chip runs. The first row that matches decides. */
static const struct capacity {
    const char *chips; /* by the start of their names */
    unsigned slots, vgprs, vgpr_granule, descriptor_granule, lds_kilobytes, lds_granule;
} capacities[] = {
    {"gfx950", 8, 512, 8, 8, 160, 1280},
    {"gfx90a|gfx942|gfx9-4", 8, 512, 8, 8, 64, 512},
    {"gfx9", 10, 256, 4, 4, 64, 512},
    {"gfx101|gfx10-1", 20, 1024, 8, 8, 128, 512},
    {"gfx125|gfx12-5", 16, 1024, 16, 16, 320, 2048},
    {"gfx1100|gfx1101|gfx1151|gfx12", 16, 1536, 24, 8, 128, 512},
    {"gfx", 16, 1024, 16, 8, 128, 512},
};

static struct capacity capacity_of(const struct amdgpu_chip *chip, unsigned wave_size)
{
    size_t row = 0;
    while (row + 1 < COUNT_OF(capacities) && !amdgpu_starts_with_any(chip->name, capacities[row].chips))
        row++;
    struct capacity capacity = capacities[row];
    if (chip->isa > AMDGPU_GFX9 && wave_size == 64) {
        capacity.vgprs /= 2;
        capacity.vgpr_granule /= 2;
        capacity.descriptor_granule /= 2;
    }
    return capacity;
}

unsigned amdgpu_descriptor_granule(const struct amdgpu_chip *chip, unsigned wave_size)
{
    return capacity_of(chip, wave_size).descriptor_granule;
}

unsigned amdgpu_lds_block_bytes(const struct amdgpu_chip *chip)
{
    /* gfx1250 hands LDS out in pairs of blocks. */
    unsigned granule = capacity_of(chip, 64).lds_granule;
    return chip->isa == AMDGPU_GFX1250 ? granule / 2 : granule;
}

static unsigned divide_up(unsigned a, unsigned b)
{
    return a / b + (a % b > 0);
}

/* How many takers of `size` fit in `room`, which is handed out in granules. */
static unsigned takers(unsigned room, unsigned granule, unsigned size)
{
    return room / granule / MAX(divide_up(size, granule), 1);
}

/* From RDNA on, each slot has its own scalar registers. */
static unsigned most_sgprs(const struct amdgpu_chip *chip, unsigned waves)
{
    return chip->isa > AMDGPU_GFX9 || waves < 8 ? MAX_SGPRS : 800 / waves;
}

struct amdgpu_residency amdgpu_residency(const struct amdgpu_chip *chip, const struct amdgpu_resources *resources,
                                         unsigned group_waves, bool whole_groups)
{
    struct capacity has = capacity_of(chip, resources->wave_size);
    unsigned lds = has.lds_kilobytes * 1024, by_sgprs = has.slots;
    while (by_sgprs > 7 && resources->sgprs > most_sgprs(chip, by_sgprs))
        by_sgprs--;
    unsigned lds_groups = resources->lds_bytes ? takers(lds, has.lds_granule, resources->lds_bytes) : has.slots * SIMDS;
    struct amdgpu_residency result = {.waves_by = {has.slots, takers(has.vgprs, has.vgpr_granule, resources->vgprs),
                                                   by_sgprs, divide_up(lds_groups * group_waves, SIMDS)}};
    unsigned step = whole_groups ? group_waves : 1;
    for (enum amdgpu_limit limit = 0; limit < AMDGPU_LIMIT_COUNT; limit++) {
        unsigned *waves = &result.waves_by[limit];
        *waves = divide_up(MIN(*waves, has.slots) * SIMDS / step * step, SIMDS);
        result.limit = *waves < result.waves_by[result.limit] ? limit : result.limit;
    }
    result.waves = result.waves_by[result.limit];
    /* A compiler spends the registers that the LDS leaves it, so where the two agree, the LDS is the cause. */
    if (result.limit != AMDGPU_LIMIT_SLOTS && result.waves_by[AMDGPU_LIMIT_LDS] == result.waves)
        result.limit = AMDGPU_LIMIT_LDS;
    unsigned next_total = divide_up(result.waves * SIMDS + 1, step) * step, next = divide_up(next_total, SIMDS);
    if (next <= has.slots) {
        result.next_waves = next;
        result.next_vgprs = has.vgprs / next / has.vgpr_granule * has.vgpr_granule;
        result.next_sgprs = most_sgprs(chip, next);
        result.next_lds_bytes = lds / divide_up(next_total, group_waves) / has.lds_granule * has.lds_granule;
    }
    return result;
}
