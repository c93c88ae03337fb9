#include "gpu/view/source.h"

#include "base/text.h"
#include "gpu/view/queries.h"
#include "os/folder.h"
#include "text/json_read.h"

struct snapshot_search {
    struct arena *arena;
    const char *path, *copy;
};

/* snapshots.json has each path as nested objects, one for each component, around the copy's name. */
static enum json_verdict match_snapshot(void *user, const struct json_item *item, tks_error *error)
{
    (void)error;
    struct snapshot_search *search = user;
    const char *rest = search->path;
    for (unsigned level = 0; item->kind == JSON_IS_STRING && level < item->depth; level++) {
        const char *key = item->path[level].key;
        if (!text_starts(rest, key) || (key[0] != '/' && rest[strlen(key)] && rest[strlen(key)] != '/'))
            return JSON_GO_ON;
        rest += strlen(key);
        rest += strspn(rest, "/");
    }
    if (item->kind != JSON_IS_STRING || *rest)
        return JSON_GO_ON;
    search->copy = arena_string(search->arena, item->text);
    return JSON_DONE;
}

static const char *find_snapshot(struct arena *arena, const char *given_folder, const char *path)
{
    struct snapshot_search search = {arena, path, NULL};
    const char *folder = given_folder ? path_resolve(arena, given_folder) : NULL;
    const char *index = folder ? path_join(arena, folder, "snapshots.json") : NULL;
    tks_error error = {0};
    bool is_read = index && json_read(input_of_file(index), 0, match_snapshot, &search, &error);
    arena->failed |= error.status == TKS_ERROR_MEMORY;
    if (!is_read || !search.copy || !text_starts(search.copy, "source_"))
        return NULL;
    const char *copy = path_join(arena, folder, search.copy), *resolved = resolve_within(arena, folder, copy);
    return resolved && text_equal(resolved, copy) && !strchr(search.copy, '/') ? resolved : NULL;
}

struct source_file read_source(struct arena *arena, const struct source_roots *roots, const char *saved_in,
                               const char *path, tks_error *why_not)
{
    return read_source_file(arena, roots, find_snapshot(arena, saved_in, path), path, why_not);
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
    const char *saved_copy = find_snapshot(&arena, model->setup.source_folder, frame->file);
    bool out_of_memory = !write_source_file(request, saved_copy, frame->file) || arena.failed;
    arena_free(&arena);
    if (out_of_memory)
        return fail_memory(request->error);
    return true;
}
