#include "gpu/capture/container/add.h"

#include "base/text.h"
#include "gpu/capture/container/pickle.h"
#include "gpu/capture/container/rgp.h"
#include "gpu/capture/container/tinygrad.h"
#include "os/window.h"

#include <strings.h>

enum { MAX_UNPACKED_BYTES = 1 << 30 };

struct start {
    uint8_t bytes[256]; /* zeros follow the end */
    size_t size;
    bool is_compressed;
};

static bool is_rgp_name(const char *name)
{
    size_t length = unpacked_name_length(name), ending = strlen(".rgp");
    return length >= ending && strncasecmp(name + length - ending, ".rgp", ending) == 0;
}

bool att_may_name_container(const char *name)
{
    return text_holds_any_case(name, ".rgp") || text_holds_any_case(name, ".pkl") ||
           text_holds_any_case(name, ".pickle");
}

static bool read_start(struct input input, struct start *start, tks_error *error)
{
    struct window window;
    if (!window_open_unpacked(&window, input, error))
        return false;
    *start = (struct start){.size = MIN((size_t)(window.end - window.at), sizeof start->bytes),
                            .is_compressed = window.unpacks || input.packed};
    memcpy(start->bytes, window.at, start->size);
    window_close(&window);
    return true;
}

static bool is_sure(const char *name, const struct start *start)
{
    bool is_profile = pickle_has_signature(start->bytes) && tinygrad_is_profile(start->bytes, start->size);
    return is_profile || rgp_has_signature(start->bytes) || is_rgp_name(name);
}

bool att_is_surely_container(struct input input, tks_error *error)
{
    struct start start;
    return read_start(input, &start, error) && is_sure(path_name(input.name), &start);
}

bool att_is_meant_as_container(struct input input, tks_error *error)
{
    const char *name = path_name(input.name);
    struct start start;
    if (!read_start(input, &start, error))
        return false;
    bool is_named_as_pickle = text_starts(name, "profile.pkl") || text_ends_any_case(name, ".pkl");
    bool is_some_pickle = att_may_name_container(name) && pickle_has_signature(start.bytes);
    return is_sure(name, &start) || is_named_as_pickle || is_some_pickle;
}

static bool unpack_window(struct att_container *container, struct window *window, tks_error *error)
{
    for (size_t size; (size = window_fill(window, 1)) > 0; window->at += size) {
        if (container->unpacked.count + size > MAX_UNPACKED_BYTES)
            return fail(error, TKS_ERROR_INPUT, "%s unpacks to more than the limit of %d GiB; unpack it yourself",
                        window->name, MAX_UNPACKED_BYTES >> 30);
        if (!ARRAY_APPEND(&container->unpacked, window->at, size))
            return fail_memory(error);
    }
    if (!window_check(window, error))
        return false;
    struct unpack_ending ending = window_unpack_ending(window);
    if (ending.kind == UNPACK_TOO_LARGE || (ending.kind != UNPACK_WHOLE && container->unpacked.count == 0))
        return fail(error, TKS_ERROR_INPUT, "%s: %s", window->name, ending.text);
    if (ending.kind != UNPACK_WHOLE)
        warn(&container->warnings, ending.kind == UNPACK_CUT ? "CUT" : "DAMAGED", "%s: %s", window->name, ending.text);
    container->content = input_of_memory(window->name, container->unpacked.items, container->unpacked.count);
    return true;
}

/* Each of its streams would otherwise unpack all that comes before it. */
static bool unpack(struct att_container *container, tks_error *error)
{
    struct window window;
    if (!window_open_unpacked(&window, container->stored, error))
        return false;
    bool ok = unpack_window(container, &window, error);
    container->stored_size =
        container->stored.packed && !window.unpacks ? input_packed_size(&window.reader) : window_stored_size(&window);
    window_close(&window);
    return ok;
}

static bool fail_foreign(const char *path, const struct start *start, tks_error *error)
{
    if (start->size == 0)
        return fail(error, TKS_ERROR_INPUT, "%s is empty, so it is not a trace", path);
    if (text_starts((const char *)start->bytes, "version https://git-lfs"))
        return fail(error, TKS_ERROR_INPUT, "%s is a Git LFS pointer: run `git lfs pull`", path);
    if (is_rgp_name(path_name(path)))
        return fail(error, TKS_ERROR_INPUT, "%s is not an RGP capture: it does not start with \"B00P\"", path);
    return fail(error, TKS_ERROR_INPUT,
                "%s is not a tinygrad profile: it does not start as a Python pickle of protocol 2 to 5 does", path);
}

static bool read_container(struct att_container *container, tks_error *error)
{
    struct start start;
    if (!read_start(container->stored, &start, error))
        return false;
    bool is_rgp = rgp_has_signature(start.bytes);
    if (!is_rgp && !pickle_has_signature(start.bytes))
        return fail_foreign(container->stored.name, &start, error);
    if (start.is_compressed && !unpack(container, error))
        return false;
    bool is_read = is_rgp ? rgp_read(container, error) : tinygrad_read(container, error);
    att_container_sort_loads(container);
    return is_read && (!container->warnings.out_of_memory || fail_memory(error));
}

/* A stream's size sets its work budget, so one that came compressed has only its share of the stored bytes. */
static uint64_t stored_size_of(const struct att_container_stream *stream)
{
    const struct att_container *container = stream->container;
    if (container->unpacked.count <= container->stored_size)
        return stream->input.size;
    return stream->input.size * container->stored_size / container->unpacked.count;
}

static bool add_streams(struct att_inventory *inventory, const struct att_container *container)
{
    const char *name = container->stored.name;
    for (size_t i = 0; i < container->streams.count; i++) {
        const struct att_container_stream *stream = &container->streams.items[i];
        struct att_file file = {
            .input = stream->input,
            .folder = name,
            .prefix = strstr(path_name(name), "synthetic") ? "synthetic" : "",
            .size = stored_size_of(stream),
            .name = {ATT_STREAM_FILE, .tag = "", .agent = stream->agent, .dispatch = stream->dispatch,
                     .engine = stream->engine},
            .contained = stream,
        };
        if (!ARRAY_PUSH(&inventory->streams, file))
            return false;
    }
    return true;
}

bool att_inventory_add_container(struct att_inventory *inventory, struct input input, tks_error *error)
{
    struct att_container *container = arena_alloc(&inventory->arena, sizeof *container);
    if (!container || !ARRAY_PUSH(&inventory->containers, container))
        return fail_memory(error);
    container->stored = container->content = input;
    if (read_container(container, error))
        return add_streams(inventory, container) || fail_memory(error);
    att_container_free(container);
    inventory->containers.count--;
    return false;
}

bool att_inventory_try_container(struct att_inventory *inventory, struct input input, tks_error *error)
{
    tks_error problem = {0};
    if (att_is_surely_container(input, &problem) && att_inventory_add_container(inventory, input, &problem))
        return true;
    if (problem.status == TKS_ERROR_MEMORY)
        return fail_memory(error);
    if (problem.status == TKS_OK)
        return true;
    warn(&inventory->warnings, problem.status == TKS_ERROR_IO ? "UNREADABLE" : "NOT_A_TRACE", "%s", problem.message);
    if (inventory->container_failure.status == TKS_OK)
        inventory->container_failure = problem;
    return true;
}
