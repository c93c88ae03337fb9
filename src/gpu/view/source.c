#include "gpu/view/source.h"

#include "base/text.h"
#include "gpu/view/queries.h"
#include "os/folder.h"
#include "os/text_input.h"
#include "text/json_read.h"

enum { MAX_SOURCE_BYTES = 8 << 20 };

static bool has_source_ending(const char *path)
{
    static const char *const endings[] = {".c",   ".cc",  ".cpp", ".cxx",  ".h",    ".hh",   ".hpp",   ".hxx",
                                          ".inc", ".inl", ".ipp", ".tpp",  ".hip",  ".cu",   ".cuh",   ".cl",
                                          ".py",  ".s",   ".asm", ".ll",   ".mlir", ".ttir", ".ttgir", ".f",
                                          ".f90", ".rs",  ".jl",  ".mojo", ".zig",  ".hlsl", ".glsl",  ".comp"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_any_case(path, endings[i]))
            return true;
    return false;
}

/* The resolved path, if it lies in `root`, which is resolved already, and nothing between them is hidden. */
static const char *resolve_within(struct arena *arena, const char *root, const char *path)
{
    const char *resolved = path ? path_resolve(arena, path) : NULL;
    size_t length = text_equal(root, "/") ? 0 : strlen(root);
    bool is_inside = resolved && strncmp(resolved, root, length) == 0 && resolved[length] == '/';
    return is_inside && !strstr(resolved + length, "/.") && !path_is_folder(resolved) ? resolved : NULL;
}

/* The path itself, or the longest end of it that the root has: captures come from other machines. */
static const char *find_in_root(struct arena *arena, const char *given_root, const char *path)
{
    const char *root = given_root ? path_resolve(arena, given_root) : NULL;
    const char *found = root && path[0] == '/' ? resolve_within(arena, root, path) : NULL;
    for (const char *end = path; root && !found && *end; end += strcspn(end, "/")) {
        end += strspn(end, "/");
        found = resolve_within(arena, root, path_join(arena, root, end));
    }
    return found && has_source_ending(found) ? found : NULL;
}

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
    const char *opened = roots->trace_path;
    struct source_file file = {.path = find_snapshot(arena, saved_in, path)};
    file.origin = file.path ? "saved with the capture" : "working tree";
    for (size_t i = 0; !file.path && i < roots->folder_count; i++)
        file.path = find_in_root(arena, roots->folders[i], path);
    if (!file.path)
        file.path = find_in_root(arena, path_is_folder(opened) ? opened : path_parent(arena, opened), path);
    if (file.path)
        file.text = input_read_text(input_of_file(file.path), MAX_SOURCE_BYTES, &file.length, why_not);
    else
        fail(why_not, TKS_ERROR_IO,
             "No copy of %s was saved with the capture, and it is not in the folders that may be read. Name its folder "
             "with --source-root; in VS Code, add it to the workspace.",
             path);
    return file;
}

static void write_source(struct request *request, struct arena *arena, const char *path)
{
    tks_error why;
    struct source_file file =
        read_source(arena, &request->source_roots, request->model->setup.source_folder, path, &why);
    jw_string(&request->json, "origin", file.text ? file.origin : NULL);
    jw_string(&request->json, file.text ? "path" : "missing", file.text ? file.path : why.message);
    out_bytes(&request->binary, file.text, file.text ? file.length : 0);
    free(file.text);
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
    write_source(request, &arena, frame->file);
    bool out_of_memory = arena.failed;
    arena_free(&arena);
    if (out_of_memory)
        return fail_memory(request->error);
    return true;
}
