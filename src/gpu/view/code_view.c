#include "gpu/view/code_view.h"

#include "base/text.h"
#include "gpu/code/rates.h"
#include "gpu/view/load/engine.h"

const struct viewed_function *viewed_function_of(const struct code_view *view, size_t label)
{
    if (!view)
        return NULL;
    size_t after;
    PARTITION_POINT(after, view->function_count, i, view->functions[i].first_label <= label);
    if (after == 0)
        return NULL;
    const struct viewed_function *found = &view->functions[after - 1];
    return label - found->first_label < found->graph.function->info.instruction_count ? found : NULL;
}

static void free_view(const struct code_view *view)
{
    /* The view lies in its own arena. */
    struct arena arena = view->arena;
    arena_free(&arena);
}

void code_view_free(void *model)
{
    if (code_view_of(model))
        free_view(code_view_of(model));
}

/* A listing has no descriptors, but a kernel ends its waves where a function returns. */
static bool looks_like_kernel(const struct amdgpu_function *function)
{
    bool ends_waves = false;
    for (uint32_t i = 0; i < function->info.instruction_count; i++) {
        if (text_equal(function->instructions[i].text, "s_setpc_b64 s[30:31]"))
            return false;
        ends_waves |= (function->steps[i].facts.flags & AMDGPU_ENDS_WAVE) != 0;
    }
    return ends_waves;
}

static bool is_compute_kernel(const struct amdgpu_function *function, bool has_resources)
{
    const char *symbol = function->info.symbol;
    bool is_graphics_stage = text_starts(symbol, "_amdgpu_") && !text_starts(symbol, "_amdgpu_cs");
    return !is_graphics_stage && (has_resources || looks_like_kernel(function));
}

/* RDNA4 shares some of gfx950's instructions, so without a known family only an MFMA tells. */
static const struct amdgpu_chip *chip_by_instructions(enum amdgpu_isa isa, const struct amdgpu_function *function)
{
    const struct amdgpu_chip *chip = NULL;
    for (uint32_t i = 0; !chip && i < function->info.instruction_count; i++) {
        const char *text = function->instructions[i].text;
        if (isa == AMDGPU_GFX9 || text_starts(text, "v_mfma"))
            chip = amdgpu_only_chip_with(text);
    }
    return chip;
}

static bool view_function(struct loader *loader, struct code_view *view, const struct loaded_function *loaded)
{
    const struct amdgpu_function *function = loaded->function;
    struct viewed_function *viewed = &view->functions[view->function_count++];
    viewed->first_label = (size_t)loaded->first_label;

    struct att_origin origin = att_library_origin_of(&loader->reader->library, loader->capture, function);
    viewed->resources = origin.resources;
    if (origin.chip)
        view->chip = origin.chip;
    if (!view->chip && loader->isa <= AMDGPU_GFX9)
        view->chip = chip_by_instructions(loader->isa, function);

    enum amdgpu_isa isa = view->chip ? view->chip->isa : loader->isa;
    unsigned lanes = origin.has_resources ? viewed->resources.wave_size : amdgpu_lanes_by_code(isa, function);
    if (!amdgpu_graph_build(&viewed->graph, &view->arena, function, lanes))
        return false;
    return amdgpu_liveness_solve(&viewed->liveness, &view->arena, &viewed->graph,
                                 is_compute_kernel(function, origin.has_resources));
}

void load_note_summary(struct loader *loader, const tks_gpu_summary *summary)
{
    loader->chip = amdgpu_chip_by_name(summary->chip);
    for (size_t i = 0; i < summary->warning_count; i++) {
        const char *code = summary->warnings[i]->code;
        loader->may_have_gaps |=
            text_equal(code, "DATA_LOST") || text_equal(code, "CODE_MISMATCH") || text_equal(code, "DAMAGED");
    }
}

void load_code_view(struct loader *loader)
{
    if (loader->model->out_of_memory)
        return;
    struct arena arena = {0};
    struct code_view *view = arena_alloc(&arena, sizeof *view);
    if (!view) {
        loader->model->out_of_memory = true;
        return;
    }
    *view = (struct code_view){.chip = loader->chip, .may_have_gaps = loader->may_have_gaps, .arena = arena};
    view->functions = arena_alloc(&view->arena, loader->functions.count * sizeof *view->functions);
    bool ok = !view->arena.failed;
    for (size_t i = 0; ok && i < loader->functions.count; i++)
        ok = view_function(loader, view, loader->functions.items[i]);
    if (ok) {
        model_set_family_view(loader->model, view, false);
    } else {
        loader->model->out_of_memory = true;
        free_view(view);
    }
}
