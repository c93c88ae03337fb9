#include "gpu/capture/snapshots.h"

#include "base/text.h"
#include "family/source_file.h"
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

const char *att_find_snapshot(struct arena *arena, const char *given_folder, const char *path)
{
    struct snapshot_search search = {arena, path, NULL};
    const char *folder = given_folder ? path_resolve(arena, given_folder) : NULL;
    const char *index = folder ? path_join(arena, folder, ATT_SNAPSHOT_INDEX) : NULL;
    tks_error error = {0};
    bool is_read = index && json_read(input_of_file(index), 0, match_snapshot, &search, &error);
    arena->failed |= error.status == TKS_ERROR_MEMORY;
    if (!is_read || !search.copy || !text_starts(search.copy, "source_"))
        return NULL;
    const char *copy = path_join(arena, folder, search.copy), *resolved = resolve_within(arena, folder, copy);
    return resolved && text_equal(resolved, copy) && !strchr(search.copy, '/') ? resolved : NULL;
}
