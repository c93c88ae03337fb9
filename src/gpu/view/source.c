#include "gpu/view/source.h"

#include "gpu/capture/snapshots.h"
#include "gpu/view/queries.h"

struct source_file read_source(struct arena *arena, const struct source_roots *roots, const char *saved_in,
                               const char *path, tks_error *why_not)
{
    return read_source_file(arena, roots, att_find_snapshot(arena, saved_in, path), path, why_not);
}

/* The file of the frame at "depth" in the inlined stack of the instruction "label". */
bool query_source(struct request *request)
{
    const struct model *model = request->model;
    size_t label = request_index(request, "label", SIZE_MAX);
    const tks_gpu_instruction *instruction =
        label < model->labels.count ? model->labels.items[label].instruction : NULL;
    const tks_source_frame *frame = instruction ? instruction->source : NULL;
    for (size_t depth = request_index(request, "depth", 0); frame && depth > 0; depth--)
        frame = frame->caller;
    if (!frame)
        return refuse_request(request);
    struct arena arena = {0};
    const char *saved_copy = att_find_snapshot(&arena, model->setup.source_folder, frame->file);
    bool out_of_memory = !write_source_file(request, saved_copy, frame->file) || arena.failed;
    arena_free(&arena);
    if (out_of_memory)
        return fail_memory(request->error);
    return true;
}
