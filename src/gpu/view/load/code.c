/* Puts functions in the listing as their first instruction runs. */
#include "gpu/code/operands.h"
#include "gpu/view/load/engine.h"

static struct own_style own_style_of(enum amdgpu_isa isa, const struct amdgpu_function *function, size_t index)
{
    enum amdgpu_class class = function->steps[index].facts.class;
    /* From gfx12 on, a barrier is a signal and a wait, and only the wait holds the wave. */
    if (class == AMDGPU_BARRIER_WAIT || (class == AMDGPU_BARRIER && isa < AMDGPU_GFX12))
        return (struct own_style){TKS_GPU_IMMED, STYLE_BARRIER};
    bool is_matrix = amdgpu_is_matrix(function->instructions[index].text);
    return (struct own_style){TKS_GPU_VALU, is_matrix ? STYLE_MATRIX : TKS_GPU_VALU};
}

static struct loaded_function *add_function(struct loader *loader, const struct amdgpu_function *function)
{
    size_t count = function->info.instruction_count;
    struct loaded_function *loaded = arena_alloc(&loader->arena, sizeof *loaded + count * sizeof *loaded->own_styles);
    if (!loaded || !ARRAY_PUSH(&loader->functions, loaded))
        return NULL;
    loaded->function = function;
    loaded->first_label = model_add_code(loader->model, function->instructions, count);
    for (size_t i = 0; i < count; i++)
        loaded->own_styles[i] = own_style_of(loader->isa, function, i);
    return loaded;
}

const struct loaded_function *load_function_of(struct loader *loader, uint32_t instruction)
{
    const struct amdgpu_function *function = att_reader_function_of(loader->reader, instruction);
    pthread_mutex_lock(&loader->lock);
    struct map_entry *entry = map_put(&loader->by_function, &function, sizeof function);
    if (entry && !entry->value)
        entry->value = add_function(loader, function);
    const struct loaded_function *loaded = entry ? entry->value : NULL;
    pthread_mutex_unlock(&loader->lock);
    if (!loaded)
        loader->model->out_of_memory = true;
    return loaded;
}

bool load_looks(struct engine_load *engine, uint32_t instruction)
{
    const struct loaded_function *loaded = load_function_of(engine->loader, instruction);
    if (!loaded)
        return false;
    size_t first = loaded->function->info.first_instruction, count = loaded->function->info.instruction_count;
    if (!ARRAY_RESERVE(&engine->looks, first + count)) {
        engine->loader->model->out_of_memory = true;
        return false;
    }
    while (engine->looks.count < first + count)
        engine->looks.items[engine->looks.count++] = (struct instruction_look){0};
    for (size_t i = 0; i < count; i++)
        engine->looks.items[first + i] =
            (struct instruction_look){(uint32_t)((size_t)loaded->first_label + i), loaded->own_styles[i]};
    return true;
}
