#include "family/source_file.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/text_input.h"

enum { MAX_SOURCE_BYTES = 8 << 20 };

static bool has_source_ending(const char *path)
{
    static const char *const endings[] = {
        ".c",  ".cc",   ".cpp", ".cxx",  ".h",    ".hh",   ".hpp",   ".hxx",  ".inc",  ".inl",   ".ipp", ".tpp", ".hip",
        ".cu", ".cuh",  ".cl",  ".py",   ".s",    ".asm",  ".ll",    ".mlir", ".ttir", ".ttgir", ".f",   ".f90", ".rs",
        ".jl", ".mojo", ".zig", ".hlsl", ".glsl", ".comp", ".swift", ".m",    ".mm",   ".metal", ".go"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_any_case(path, endings[i]))
            return true;
    return false;
}

const char *resolve_within(struct arena *arena, const char *root, const char *path)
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

struct source_file read_source_file(struct arena *arena, const struct source_roots *roots, const char *saved_copy,
                                    const char *path, tks_error *why_not)
{
    const char *opened = roots->trace_path;
    struct source_file file = {.path = saved_copy};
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

bool write_source_file(struct request *request, const char *saved_copy, const char *path)
{
    struct arena arena = {0};
    tks_error why;
    struct source_file file = read_source_file(&arena, &request->source_roots, saved_copy, path, &why);
    jw_string(&request->json, "origin", file.text ? file.origin : NULL);
    jw_string(&request->json, file.text ? "path" : "missing", file.text ? file.path : why.message);
    if (file.text)
        text_expose_invisible(file.text, file.length);
    out_bytes(&request->binary, file.text, file.text ? file.length : 0);
    free(file.text);
    bool has_memory = !arena.failed;
    arena_free(&arena);
    return has_memory;
}
