#include "html/walk.h"

#include "family/browser_limits.h"
#include "family/file_sink.h"
#include "html/paths.h"
#include "os/folder.h"
#include "os/zip.h"

/* Sets `*plain` to the path as the walk keeps it, or to NULL if it has come before. */
static bool take_path(struct walk *walk, const char *path, const char **plain, tks_error *error)
{
    *plain = plain_path(&walk->cargo->arena, path, error);
    if (!*plain)
        return false;
    struct map_entry *entry = map_put(&walk->paths, *plain, strlen(*plain));
    if (!entry)
        return fail_memory(error);
    if (entry->value)
        *plain = NULL;
    entry->value = walk;
    return true;
}

static bool keep_file(struct walk *walk, struct walked_file walked, tks_error *error)
{
    walk->bytes += MIN(walked.file.size, UINT64_MAX - walk->bytes);
    if (!cargo_check_room(walk->cargo, walk->bytes, error))
        return false;
    return ARRAY_PUSH(&walk->files, walked) || fail_memory(error);
}

static bool add_file(void *user, const char *path, struct input content, tks_error *error)
{
    struct walk *walk = user;
    struct walked_file walked;
    if (!take_path(walk, path, &walked.path, error))
        return false;
    if (!walked.path)
        return true;
    return cargo_keep_content(walk->cargo, content, &walked.file, error) && keep_file(walk, walked, error);
}

static bool add_made_file(void *user, const char *path, struct file_maker maker, tks_error *error)
{
    struct walk *walk = user;
    struct walked_file walked;
    if (!take_path(walk, path, &walked.path, error))
        return false;
    if (!walked.path)
        return true;
    return cargo_measure_made(walk->cargo, maker, walk->bytes, &walked.file, error) && keep_file(walk, walked, error);
}

static bool add_path_flag(void *user, const char *name, const char *path, tks_error *error)
{
    struct walk *walk = user;
    struct arena *arena = &walk->cargo->arena;
    const struct walked_flag flag = {arena_string(arena, name), plain_path(arena, path, error)};
    if (!flag.path)
        return false;
    return (flag.name && ARRAY_PUSH(&walk->flags, flag)) || fail_memory(error);
}

static bool add_source(void *user, const char *name, tks_error *error)
{
    struct walk *walk = user;
    const char *copy = arena_string(&walk->cargo->arena, name);
    return (copy && ARRAY_PUSH(&walk->sources, copy)) || fail_memory(error);
}

static bool add_note(void *user, const char *sentence, tks_error *error)
{
    const struct walk *walk = user;
    return cargo_add_note(walk->cargo, error, "%s", sentence);
}

static bool open_at(void *user, const char *path, tks_error *error)
{
    struct walk *walk = user;
    walk->path = plain_path(&walk->cargo->arena, path, error);
    return walk->path != NULL;
}

static void keep_only_view(void *user, size_t view)
{
    struct walk *walk = user;
    walk->only_view = view;
}

static bool need_memory(void *user, uint64_t bytes, const char *what, tks_error *error)
{
    (void)user;
    if (bytes <= BROWSER_MAX_MEMORY)
        return true;
    return fail(error, TKS_ERROR_INPUT,
                "the trace is too large for a browser: %s, which needs about %s of memory, and a page can use %s. %s",
                what, size_text_of(bytes).text, size_text_of(BROWSER_MAX_MEMORY).text, WAYS_ROUND_SIZE);
}

struct listed_files {
    struct walk *walk;
    tks_error failure;
};

static void add_listed_file(void *user, const char *path)
{
    struct listed_files *listed = user;
    if (path && listed->failure.status == TKS_OK && !path_is_folder(path))
        add_file(listed->walk, path, input_of_file(path), &listed->failure);
}

static bool walk_listed_files(struct walk *walk, const tks_trace *trace, tks_error *error)
{
    struct listed_files listed = {.walk = walk};
    trace->family->list_files(trace->state, add_listed_file, &listed);
    return error_hand_over(&listed.failure, error) == TKS_OK;
}

/* The copy has an archive as a folder, so it is opened where tks_open() has looked into that. */
static bool open_at_content(struct walk *walk, const tks_trace *trace, const char *path, tks_error *error)
{
    struct mount *mount = NULL;
    const char *content = trace->mount ? zip_mount(path, &mount, &walk->cargo->arena, error) : path;
    mount_release(mount);
    return content && open_at(walk, content, error);
}

bool walk_trace(struct walk *walk, tks_trace *trace, const char *path, bool wants_sources, struct cargo *cargo,
                tks_error *error)
{
    *walk = (struct walk){.only_view = SIZE_MAX, .cargo = cargo};
    if (!open_at_content(walk, trace, path, error))
        return false;
    if (!trace->family->walk_files)
        return walk_listed_files(walk, trace, error);
    const struct file_sink sink = {.user = walk,
                                   .add_file = add_file,
                                   .add_path_flag = add_path_flag,
                                   .add_source = add_source,
                                   .add_note = add_note,
                                   .add_made_file = add_made_file,
                                   .open_at = open_at,
                                   .keep_only_view = keep_only_view,
                                   .need_memory = need_memory,
                                   .wants_sources = wants_sources};
    return trace->family->walk_files(trace, &sink, error);
}

void walk_free(struct walk *walk)
{
    free(walk->files.items);
    free(walk->flags.items);
    free((void *)walk->sources.items);
    map_free(&walk->paths);
}
