#include "gpu/code/object.h"

#include "gpu/code/elf_file.h"

static bool read_object(struct amdgpu_object *object, struct input input, tks_error *error)
{
    struct input kept = input;
    kept.name = arena_string(&object->arena, input.name);
    kept.path = input.path ? arena_string(&object->arena, input.path) : NULL;
    if (!kept.name || (input.path && !kept.path))
        return fail_memory(error);
    if (!amdgpu_image_open(&object->image, kept, error))
        return false;
    return amdgpu_elf_read(object, error);
}

struct amdgpu_object *amdgpu_object_open(struct input input, tks_error *error)
{
    struct amdgpu_object *object = calloc(1, sizeof *object);
    if (!object) {
        fail_memory(error);
        return NULL;
    }
    if (read_object(object, input, error))
        return object;
    amdgpu_object_close(object);
    return NULL;
}

void amdgpu_object_close(struct amdgpu_object *object)
{
    if (!object)
        return;
    amdgpu_elf_close(object);
    amdgpu_image_free(&object->image);
    free(object->symbols.items);
    arena_free(&object->arena);
    free(object);
}

const struct amdgpu_symbol *amdgpu_object_symbol_at(const struct amdgpu_object *object, uint64_t address)
{
    size_t after;
    PARTITION_POINT(after, object->symbols.count, i, object->symbols.items[i].address <= address);
    const struct amdgpu_symbol *symbol = after ? &object->symbols.items[after - 1] : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}
