/* How many waves a SIMD held, how many it could hold, and how long the dispatch ran nearly empty at its end. */
#include "base/bytes.h"
#include "base/text.h"
#include "gpu/analysis/run.h"

static int rising(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Sorts the edges. A wave that began before the trace has only an end. */
static int64_t peak_of(gpu_wave_edges *edges)
{
    int64_t peak = 0, count = 0;
    ARRAY_SORT(edges, rising);
    for (size_t i = 0; i < edges->count; i++) {
        count = edges->items[i] & 1 ? count + 1 : MAX(count - 1, 0);
        peak = MAX(peak, count);
    }
    return peak;
}

void gpu_add_tail(struct gpu_occupancy *occupancy, gpu_wave_edges *edges)
{
    int64_t peak = peak_of(edges), count = 0, full_until = 0;
    if (peak == 0)
        return;
    for (size_t i = 0; i < edges->count; i++) {
        bool was_full = 2 * count >= peak;
        count = edges->items[i] & 1 ? count + 1 : MAX(count - 1, 0);
        full_until = was_full || 2 * count >= peak ? edges->items[i] / 2 : full_until;
    }
    int64_t end = *ARRAY_LAST(edges) / 2;
    occupancy->span = wrapping_add(occupancy->span, end - edges->items[0] / 2);
    occupancy->tail = wrapping_add(occupancy->tail, end - full_until);
    occupancy->peak += peak;
}

static bool observe(struct gpu_explanation *explanation)
{
    gpu_wave_edges edges = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < explanation->waves.count; edges.count = 0) {
        for (size_t end = gpu_simd_end(explanation, i); ok && i < end; i++)
            ok = ARRAY_PUSH(&edges, 2 * explanation->waves.items[i].begin + 1) &&
                 ARRAY_PUSH(&edges, 2 * explanation->waves.items[i].end);
        unsigned peak = (unsigned)peak_of(&edges);
        explanation->occupancy.observed = MAX(explanation->occupancy.observed, peak);
    }
    free(edges.items);
    return ok;
}

/* Where the waves of the dispatch's first kernel started. */
static const struct gpu_row *entry_row(const struct gpu_explanation *explanation)
{
    const struct gpu_row *entry = NULL;
    for (size_t i = 0; i < explanation->waves.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[explanation->waves.items[i].steps->row];
        if (row->instruction && text_equal(row->instruction->function->name, gpu_kernel_of(explanation)))
            return row;
        entry = !entry && row->instruction ? row : entry;
    }
    return entry;
}

bool gpu_measure_occupancy(struct gpu_run *run)
{
    struct gpu_occupancy *occupancy = &run->explanation->occupancy;
    struct amdgpu_resources *resources = &occupancy->resources;
    const struct gpu_row *entry = entry_row(run->explanation);
    if (!entry)
        return observe(run->explanation);
    const struct amdgpu_function *function = att_reader_function_of(run->reader, entry->index);
    struct att_library *library = &run->reader->library;
    pthread_mutex_lock(&library->lock);
    const struct amdgpu_object *object = att_library_object_of(library, function);
    occupancy->has_descriptor = object && amdgpu_read_resources(object, function->info.address, resources);
    pthread_mutex_unlock(&library->lock);
    if (!occupancy->has_descriptor)
        *resources = (struct amdgpu_resources){
            .vgprs = amdgpu_count_vgprs(function->instructions, function->info.instruction_count),
            .wave_size = run->isa == AMDGPU_GFX9 ? 64 : 32};
    bool group_is_known = occupancy->group_waves > 0 || resources->group_size_is_fixed;
    if (resources->group_size_is_fixed || !occupancy->group_waves)
        occupancy->group_waves =
            MIN((resources->group_size - 1) / resources->wave_size + 1, GPU_MAX_ARRIVALS) * (resources->group_size > 0);
    const struct amdgpu_chip *chip = object && object->chip ? object->chip : run->chip;
    /* A ui_output folder may name no chip. Those of one family that run matrix instructions have the same registers. */
    if (!chip && run->explanation->matrix.busy > 0 && (run->isa == AMDGPU_GFX9 || run->isa == AMDGPU_GFX12))
        chip = amdgpu_chip_by_name(run->isa == AMDGPU_GFX9 ? "gfx942" : "gfx1200");
    if (chip)
        occupancy->residency = amdgpu_residency(chip, resources, MAX(occupancy->group_waves, 1), group_is_known);
    return observe(run->explanation);
}
