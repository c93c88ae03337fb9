/* How many waves a SIMD held, how many it could hold, and what sets that limit. */
#include "base/text.h"
#include "gpu/analysis/run.h"

/* Twice a time, plus 1 for a start, so that at one time ends sort first. */
typedef ARRAY(int64_t) packed_edges;

static int rising(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static unsigned peak_of(packed_edges *edges)
{
    int64_t peak = 0, count = 0;
    ARRAY_SORT(edges, rising);
    for (size_t i = 0; i < edges->count; i++) {
        count = edges->items[i] & 1 ? count + 1 : MAX(count - 1, 0);
        peak = MAX(peak, count);
    }
    return (unsigned)peak;
}

static bool observe(struct gpu_explanation *explanation)
{
    packed_edges edges = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < explanation->waves.count; edges.count = 0) {
        for (size_t end = gpu_simd_end(explanation, i); ok && i < end; i++)
            ok = ARRAY_PUSH(&edges, 2 * explanation->waves.items[i].begin + 1) &&
                 ARRAY_PUSH(&edges, 2 * explanation->waves.items[i].end);
        unsigned peak = peak_of(&edges);
        explanation->occupancy.observed = MAX(explanation->occupancy.observed, peak);
    }
    free(edges.items);
    return ok;
}

/* A wave of the dispatch's first kernel; failing that, one whose code is known; failing that, the first. */
static const struct gpu_wave *typical_wave(const struct gpu_explanation *explanation)
{
    const struct gpu_wave *with_code = NULL;
    for (size_t i = 0; i < explanation->waves.count; i++) {
        const struct gpu_wave *wave = &explanation->waves.items[i];
        const tks_gpu_instruction *entry = explanation->rows.items[wave->steps->row].instruction;
        if (entry && text_equal(entry->function->name, gpu_kernel_of(explanation)))
            return wave;
        if (entry && !with_code)
            with_code = wave;
    }
    return with_code ? with_code : explanation->waves.items;
}

static void read_code(struct gpu_run *run, const struct gpu_row *entry)
{
    struct gpu_occupancy *occupancy = &run->explanation->occupancy;
    const struct amdgpu_function *function = att_reader_function_of(run->reader, entry->index);
    const struct att_capture *capture =
        &run->reader->inventory.captures.items[run->explanation->summary.dispatch->index];
    struct att_origin origin = att_library_origin_of(&run->reader->library, capture, function);
    occupancy->has_descriptor = origin.has_resources;
    if (origin.has_resources)
        occupancy->resources = origin.resources;
    if (origin.chip)
        run->explanation->chip = origin.chip;
    occupancy->vgprs_are_known = occupancy->has_descriptor;
    if (!occupancy->has_descriptor)
        occupancy->resources.vgprs = amdgpu_count_vgprs(function->instructions, function->info.instruction_count);
    else if (occupancy->resources.lds_bytes > 0)
        occupancy->lds = LDS_AT_LEAST;
}

static const struct amdgpu_chip *chip_by_instructions(const struct gpu_run *run)
{
    const struct gpu_explanation *explanation = run->explanation;
    const struct amdgpu_chip *chip = NULL;
    for (size_t i = 0; run->isa == AMDGPU_GFX9 && !chip && i < explanation->rows.count; i++)
        if (explanation->rows.items[i].instruction)
            chip = amdgpu_only_chip_with(explanation->rows.items[i].instruction->text);
    return chip;
}

/* The chips of one family that run matrix instructions have the same registers, and on gfx9 as many blocks of LDS. */
static const struct amdgpu_chip *chip_or_relative(const struct gpu_run *run, tks_gpu_launch launch)
{
    bool has_matrix = run->explanation->matrix.busy > 0;
    if (run->explanation->chip)
        return run->explanation->chip;
    if (run->isa == AMDGPU_GFX9 && (has_matrix || launch.vgpr_blocks > 0))
        return amdgpu_chip_by_name("gfx942");
    return run->isa == AMDGPU_GFX12 && has_matrix ? amdgpu_chip_by_name("gfx1200") : NULL;
}

static void take_launch(struct gpu_run *run, const struct amdgpu_chip *chip, tks_gpu_launch launch)
{
    struct gpu_occupancy *occupancy = &run->explanation->occupancy;
    struct amdgpu_resources *resources = &occupancy->resources;
    /* On RDNA a block depends on the size of a wave, which only the descriptor gives. */
    if (!occupancy->has_descriptor && launch.vgpr_blocks > 0 && run->isa == AMDGPU_GFX9) {
        resources->vgprs = launch.vgpr_blocks * amdgpu_descriptor_granule(chip, resources->wave_size);
        occupancy->vgprs_are_known = run->explanation->chip != NULL;
    }
    if (!launch.has_lds)
        return;
    /* The code object's own figure is not rounded up, so it is the better one unless the launch added to it. */
    unsigned block = amdgpu_lds_block_bytes(chip);
    if (launch.lds_blocks * block >= (uint64_t)resources->lds_bytes + block)
        resources->lds_bytes = launch.lds_blocks * block;
    /* With a relative of the chip, the share of the CU's LDS is right, but the bytes may not be. */
    if (run->explanation->chip || launch.lds_blocks == 0)
        occupancy->lds = LDS_KNOWN;
}

/* The barriers have left their guess in `group_waves`. */
static void size_workgroup(struct gpu_explanation *explanation, tks_gpu_launch launch)
{
    struct gpu_occupancy *occupancy = &explanation->occupancy;
    struct amdgpu_resources *resources = &occupancy->resources;
    if (launch.workgroup_size > 0) {
        resources->group_size = launch.workgroup_size;
        resources->group_size_is_fixed = true;
    }
    occupancy->group_is_known = occupancy->group_waves > 0 || resources->group_size_is_fixed;
    if (resources->group_size_is_fixed || occupancy->group_waves == 0)
        occupancy->group_waves = (resources->group_size + resources->wave_size - 1) / resources->wave_size;
    explanation->lanes = resources->wave_size;
    if (resources->group_size_is_fixed)
        explanation->lanes = MIN(resources->wave_size, resources->group_size);
}

/* While waves queue, the most that a SIMD holds is its limit, whatever the resources say. */
static void check_limit(struct gpu_explanation *explanation)
{
    struct gpu_occupancy *occupancy = &explanation->occupancy;
    struct amdgpu_residency *residency = &occupancy->residency;
    unsigned peak = 0;
    for (size_t i = 0; i < explanation->engines.count; i++)
        peak = MAX(peak, explanation->engines.items[i].simd_peak);
    if (!occupancy->waves_queued || explanation->summary.kernel_count > 1)
        return;
    if (peak == residency->waves) {
        occupancy->check = LIMIT_CONFIRMED;
        return;
    }
    bool may_be_lds = peak < residency->waves && occupancy->lds != LDS_KNOWN;
    occupancy->check = may_be_lds ? LIMIT_SEEN : LIMIT_UNEXPLAINED;
    residency->waves = peak;
    residency->next_waves = 0;
    if (may_be_lds)
        residency->limit = AMDGPU_LIMIT_LDS;
}

bool gpu_measure_occupancy(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct gpu_occupancy *occupancy = &explanation->occupancy;
    const struct gpu_wave *wave = typical_wave(explanation);
    const struct gpu_row *entry = &explanation->rows.items[wave->steps->row];
    explanation->chip = run->chip ? run->chip : chip_by_instructions(run);
    occupancy->resources.wave_size = run->isa == AMDGPU_GFX9 ? 64 : 32;
    if (entry->instruction)
        read_code(run, entry);
    size_workgroup(explanation, wave->launch);
    const struct amdgpu_chip *chip = chip_or_relative(run, wave->launch);
    if (chip)
        take_launch(run, chip, wave->launch);
    if (chip && (entry->instruction || occupancy->resources.vgprs > 0))
        occupancy->residency =
            amdgpu_residency(chip, &occupancy->resources, MAX(occupancy->group_waves, 1), occupancy->group_is_known);
    check_limit(explanation);
    return observe(explanation);
}
