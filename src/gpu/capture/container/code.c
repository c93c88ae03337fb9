#include "gpu/capture/container/code.h"

#include "gpu/code/elf_file.h"

bool att_container_find_load(struct att_search *search, uint64_t address, struct att_load *load,
                             struct warnings *warnings)
{
    const struct att_container_stream *stream = att_capture_contained(search->capture);
    /* How far a load reaches is then not known. */
    if (!amdgpu_elf_is_readable)
        return false;
    for (size_t i = 0; i < ATT_LOAD_GROUPS; i++) {
        const struct att_container_load *below = att_container_load_below(stream, stream->load_groups[i], address);
        if (!below)
            continue;
        /* Only the object itself says how far it reaches. */
        tks_error error;
        struct input input = stream->container->objects.items[below->object - 1];
        const struct amdgpu_object *object = att_library_object(search->library, input, &error);
        if (!object) {
            search->out_of_memory |= error.status == TKS_ERROR_MEMORY;
            warn(warnings, "CODE_MISMATCH", "%s. It is not used", error.message);
            return false;
        }
        if (address - below->address < object->memory_size) {
            *load = (struct att_load){below->object, below->address, object->memory_size, .from_start = true};
            return true;
        }
    }
    return false;
}
