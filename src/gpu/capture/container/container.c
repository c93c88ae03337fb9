#include "gpu/capture/container/container.h"

#include <inttypes.h>

bool att_container_add_stream(struct att_container *container, struct att_container_stream stream)
{
    stream.container = container;
    stream.input.name = arena_format(&container->arena, "%s/dispatch_%" PRIu64 "_engine_%u", container->stored.name,
                                     stream.dispatch, stream.engine);
    return stream.input.name && ARRAY_PUSH(&container->streams, stream);
}

bool att_container_add_object(struct att_container *container, struct input object)
{
    size_t id = container->objects.count + 1;
    object.name = arena_format(&container->arena, "%s/code_object_%zu", container->stored.name, id);
    return object.name && ARRAY_PUSH(&container->objects, object);
}

bool att_container_salvage(struct att_container *container, bool has_whole_stream, const char *code,
                           const tks_error *problem, tks_error *error)
{
    if (problem->status != TKS_ERROR_INPUT) {
        error_hand_over(problem, error);
        return false;
    }
    if (!has_whole_stream)
        return fail(error, TKS_ERROR_INPUT, "%s, and no whole thread trace comes before that", problem->message);
    warn(&container->warnings, code, "%s. What comes before that is used; engines or dispatches may be missing",
         problem->message);
    return true;
}

static int by_group_address_order(const void *left, const void *right)
{
    const struct att_container_load *a = left, *b = right;
    if (a->group != b->group)
        return COMPARE(a->group, b->group);
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->order, b->order);
}

void att_container_sort_loads(struct att_container *container)
{
    ARRAY_SORT(&container->loads, by_group_address_order);
}

/* The last load of the key's group that sorts before the key, or NULL. */
static const struct att_container_load *last_before(const struct att_container *container,
                                                    struct att_container_load key)
{
    const struct att_container_load *loads = container->loads.items;
    size_t after;
    PARTITION_POINT(after, container->loads.count, i, by_group_address_order(&loads[i], &key) < 0);
    return after > 0 && loads[after - 1].group == key.group ? &loads[after - 1] : NULL;
}

const struct att_container_load *att_container_load_below(const struct att_container_stream *stream, uint32_t group,
                                                          uint64_t address)
{
    struct att_container_load key = {.group = group, .order = UINT32_MAX, .address = address};
    const struct att_container_load *nearest = last_before(stream->container, key);
    if (!nearest)
        return NULL;
    key.address = nearest->address;
    key.order = stream->loads_before;
    const struct att_container_load *earlier = last_before(stream->container, key);
    return earlier && earlier->address == nearest->address ? earlier : nearest;
}

void att_container_free(struct att_container *container)
{
    free(container->streams.items);
    free(container->objects.items);
    free(container->loads.items);
    free(container->unpacked.items);
    warnings_free(&container->warnings);
    arena_free(&container->arena);
}
