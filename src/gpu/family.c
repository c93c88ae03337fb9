#include "gpu/read/trace.h"

#include "gpu/view/load.h"

static void *open_reader(const char *path, const tks_options *options, tks_error *error)
{
    return att_reader_open(path, options, error);
}

static void close_reader(void *state)
{
    att_reader_close(state);
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct att_reader *reader = state;
    const struct att_inventory *inventory = &reader->inventory;
    const att_files *const lists[] = {&inventory->streams, &inventory->stats, &inventory->objects, &inventory->results};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t k = 0; k < lists[i]->count; k++)
            visit(user, lists[i]->items[k].path);
    for (size_t i = 0; i < inventory->captures.count; i++) {
        const struct att_capture *capture = &inventory->captures.items[i];
        for (size_t k = 0; k < capture->file_count; k++)
            visit(user, capture->files[k].path);
        for (size_t k = 0; k < COUNT_OF(capture->own_listings); k++)
            visit(user, capture->own_listings[k]);
    }
    for (size_t i = 0; i < reader->library.listings.count; i++)
        visit(user, reader->library.listings.items[i].path);
}

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    return att_load(state, view, model, error);
}

/* The largest dispatch is the likeliest to be the one that was meant. */
static size_t count_views(void *state, size_t *first)
{
    const struct att_inventory *inventory = &((struct att_reader *)state)->inventory;
    *first = 0;
    for (size_t i = 0; i < inventory->captures.count; i++)
        *first = inventory->captures.items[i].info.bytes > inventory->captures.items[*first].info.bytes ? i : *first;
    return inventory->captures.count;
}

static bool name_view(void *state, size_t view, bool reads, struct out *name)
{
    return att_name_dispatch(state, view, reads, name);
}

const struct trace_reader gpu_trace_reader = {
    .kind = TKS_TRACE_GPU,
    .expected = "what `rocprofv3 --att` writes (.att files, a ui_output folder or a stats CSV)",
    .recognises = att_recognises,
    .holds_renamed = att_holds_renamed,
    .open = open_reader,
    .close = close_reader,
    .list_files = list_files,
    .load = load,
    .count_views = count_views,
    .name_view = name_view,
};

size_t tks_gpu_dispatch_count(const tks_trace *trace)
{
    return tks_kind(trace) == TKS_TRACE_GPU ? gpu_reader(trace)->inventory.captures.count : 0;
}

const tks_gpu_dispatch *tks_gpu_dispatch_at(const tks_trace *trace, size_t index)
{
    return index < tks_gpu_dispatch_count(trace) ? &gpu_reader(trace)->inventory.captures.items[index].info : NULL;
}

const tks_gpu_instruction *tks_gpu_instruction_at(tks_trace *trace, uint32_t index)
{
    const struct amdgpu_function *function =
        tks_kind(trace) == TKS_TRACE_GPU ? att_reader_function_of(gpu_reader(trace), index) : NULL;
    return function ? &function->instructions[index - function->info.first_instruction] : NULL;
}

const char *tks_gpu_category_name(unsigned category)
{
    static const char *const names[] = {"NONE", "SMEM", "SALU",  "VMEM",    "FLAT",    "LDS", "VALU",
                                        "JUMP", "NEXT", "IMMED", "CONTEXT", "MESSAGE", "BVH", "UNFINISHED"};
    return names[category < COUNT_OF(names) ? category : 0];
}

tks_status tks_gpu_read(tks_trace *trace, const tks_gpu_visitor *given, tks_error *error)
{
    tks_gpu_visitor visitor;
    tks_error failure = {0};
    if (trace_require_kind(trace, TKS_TRACE_GPU, &failure) && copy_sized(&visitor, sizeof visitor, given, &failure))
        att_reader_read(gpu_reader(trace), &visitor, false, &failure);
    return report(&failure, error);
}
