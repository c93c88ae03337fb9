/* Puts the tracks of an engine into named groups, in their order on the screen. */
#include "gpu/view/load/engine.h"

#include <stdio.h>

unsigned load_pool(const struct engine_load *engine, unsigned simd)
{
    return 1 + engine->number * 4 + (engine->loader->isa > AMDGPU_GFX9 ? 0 : simd);
}

struct model_track *load_add_track(struct engine_load *engine, enum section section, unsigned place,
                                   struct model_track_spec spec)
{
    bool is_rdna = engine->loader->isa > AMDGPU_GFX9;
    const char *cu = load_cu_word(engine->loader->isa);
    char group[100];
    if (section == SECTION_WAVES && engine->has_lanes && is_rdna)
        snprintf(group, sizeof group, "Engine %u, %s %u, SIMD %u", engine->number, cu, engine->traced_cu,
                 engine->traced_simd);
    else if (section == SECTION_WAVES && engine->has_lanes)
        snprintf(group, sizeof group, "Engine %u, %s %u", engine->number, cu, engine->traced_cu);
    else if (section == SECTION_WAVES)
        snprintf(group, sizeof group, "Engine %u, other events", engine->number);
    else if (section == SECTION_PIPES)
        snprintf(group, sizeof group, "Engine %u, pipes (%s time)", engine->number, is_rdna ? "execution" : "issue");
    else if (section == SECTION_OCCUPANCY)
        snprintf(group, sizeof group, "Occupancy");
    else if (section == SECTION_COUNTERS)
        snprintf(group, sizeof group, "Engine %u, counters", engine->number);
    else
        snprintf(group, sizeof group, "Engine %u, every %s's waves", engine->number, cu);
    spec.group = group;
    spec.folded = section != SECTION_WAVES && section != SECTION_OCCUPANCY;
    /* An engine's pipes come right below its waves. */
    bool is_pipe = section == SECTION_PIPES;
    spec.order = (uint64_t)(is_pipe ? SECTION_WAVES : section) << 40 | (uint64_t)engine->number << 20 |
                 (unsigned)is_pipe << 16 | place;
    struct model_track *track = model_add_track(engine->loader->model, spec);
    if (track && !ARRAY_PUSH(&engine->tracks, track))
        engine->loader->model->out_of_memory = true;
    return track;
}
