#include "gpu/capture/results.h"

#include "base/text.h"
#include "gpu/code/object.h"

#include <ctype.h>

void att_results_free(struct att_results *results)
{
    free(results->agents.items);
    free(results->objects.items);
    free(results->kernels.items);
    arena_free(&results->arena);
}

const struct att_results_agent *att_results_agent(const struct att_results *results, uint64_t handle)
{
    for (size_t i = 0; i < results->agents.count && handle; i++)
        if (results->agents.items[i].handle == handle)
            return &results->agents.items[i];
    return NULL;
}

bool att_results_lacks_agent(const struct att_results *results, uint64_t handle)
{
    return handle && results->agents.count > 0 && results->agents.items[0].handle &&
           !att_results_agent(results, handle);
}

const struct att_results_object *att_results_object(const struct att_results *results, uint64_t id)
{
    for (size_t i = 0; i < results->objects.count && id; i++)
        if (results->objects.items[i].id == id)
            return &results->objects.items[i];
    return NULL;
}

const struct att_results_object *att_results_object_at(const struct att_results *results, uint64_t address)
{
    for (size_t i = results->objects.count; i-- > 0;)
        if (results->objects.items[i].id &&
            address - results->objects.items[i].load_base < results->objects.items[i].load_size)
            return &results->objects.items[i];
    return NULL;
}

const char *att_results_kernel(const struct att_results *results, uint64_t object_id, uint64_t address)
{
    const struct att_results_object *object = att_results_object(results, object_id);
    const struct att_results_kernel *last = NULL;
    size_t count = 0;
    for (size_t i = 0; i < results->kernels.count && object; i++) {
        const struct att_results_kernel *kernel = &results->kernels.items[i];
        if (kernel->object_id != object_id)
            continue;
        uint64_t offset = object->load_delta + address - kernel->entry;
        if (offset == 0)
            return kernel->symbol;
        if (offset == AMDGPU_PRELOAD_BYTES || kernel->entry == 0)
            last = kernel;
        count += kernel->entry == 0;
    }
    return last && count <= 1 ? last->symbol : NULL;
}

const char *att_results_kernel_symbol(struct att_results *results, const char *descriptor)
{
    size_t suffix = text_ends_any_case(descriptor, ".kd") ? strlen(".kd") : 0;
    return arena_text(&results->arena, descriptor, strlen(descriptor) - suffix);
}

static uint64_t parameter(const char *parameters, const char *name)
{
    const char *found = strstr(parameters, name);
    return found ? strtoull(found + strlen(name), NULL, text_starts(found + strlen(name), "0x") ? 16 : 10) : 0;
}

void att_uri_parse(const char *text, struct att_uri *uri)
{
    const char *parameters = text + strcspn(text, "#?");
    *uri = (struct att_uri){.offset = parameter(parameters, "offset="), .size = parameter(parameters, "size=")};
    if (!text_starts(text, "file://") || (size_t)(parameters - text) >= sizeof uri->path)
        return;
    char *to = uri->path;
    for (const char *from = text + strlen("file://"); from < parameters; from++) {
        if (from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *to++ = (char)strtoul((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
}
