#include "os/folder.h"

#include "base/map.h"
#include "base/text.h"
#include "os/mount.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct listing {
    bool (*wanted)(const char *name);
    folder_sniff_fn *accepts; /* may be NULL */
    size_t sniffs_left;
    struct arena *arena;
    folder_files *files;
    struct warnings *warnings;
    size_t limit; /* stop at this many files */
    struct map visited;
    tks_error failure;
};

static bool list(struct listing *listing, const char *folder, unsigned depth);

static bool add_file(struct listing *listing, struct folder_file file)
{
    if (listing->accepts) {
        tks_error problem = {0};
        listing->sniffs_left--;
        if (!listing->accepts(file.path, &problem))
            return error_hand_over(&problem, problem.status ? &listing->failure : NULL) == TKS_OK;
    }
    return ARRAY_PUSH(listing->files, file) || fail_memory(&listing->failure);
}

static bool list_entry(struct listing *listing, const char *folder, const char *name, unsigned depth)
{
    if (text_equal(name, ".") || text_equal(name, "..") || text_starts(name, "._") ||
        text_starts(name, FOLDER_STAGING_PREFIX))
        return true;
    bool wanted = listing->wanted(name);
    if (!wanted && depth == 0)
        return true;
    const char *path = path_join(listing->arena, folder, name);
    if (!path)
        return fail_memory(&listing->failure);
    struct stat status;
    if (stat(path, &status) != 0)
        return !wanted || fail_errno(&listing->failure, "open", path);
    if (S_ISDIR(status.st_mode))
        return depth == 0 || list(listing, path, depth - 1);
    if (!wanted || !S_ISREG(status.st_mode))
        return true;
    return add_file(listing, (struct folder_file){path, folder, path_name(path), (uint64_t)status.st_size});
}

static bool is_done(const struct listing *listing)
{
    return listing->files->count == listing->limit || (listing->accepts && listing->sniffs_left == 0);
}

/* What is wrong with one entry is a warning, unless memory ran out. */
static bool goes_on_after_failure(struct listing *listing)
{
    warn(listing->warnings, "UNREADABLE", "%s", listing->failure.message);
    return listing->failure.status != TKS_ERROR_MEMORY;
}

static bool list_member(struct listing *listing, const char *folder, const char *name, size_t length,
                        const struct archive_member *member, unsigned depth)
{
    bool is_folder = name[length] == '/';
    if (is_folder ? depth == 0 : !listing->wanted(name))
        return true;
    const char *path = arena_format(listing->arena, "%s/%.*s", folder, (int)length, name);
    if (!path)
        return fail_memory(&listing->failure);
    if (is_folder)
        return list(listing, path, depth - 1);
    return add_file(listing, (struct folder_file){path, folder, path_name(path), member->input.size});
}

/* Members are sorted, so all that lie below one entry of the folder follow each other. */
static bool list_mounted(struct listing *listing, const char *folder, struct mounted found, unsigned depth)
{
    const char *previous = "";
    bool ok = true;
    for (size_t i = found.first; ok && !found.member && i < found.end && !is_done(listing); i++) {
        const struct archive_member *member = &found.mount->members.items[i];
        const char *name = member->path + found.length + (found.length > 0);
        size_t length = strcspn(name, "/");
        bool is_new = strncmp(name, previous, length) != 0 || strcspn(previous, "/") != length;
        previous = name;
        if (is_new && !list_member(listing, folder, name, length, member, depth))
            ok = goes_on_after_failure(listing);
    }
    mount_release(found.mount);
    return ok;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool list(struct listing *listing, const char *folder, unsigned depth)
{
    struct mounted found;
    if (mount_find(folder, true, &found))
        return list_mounted(listing, folder, found, depth);
    struct stat status;
    if (stat(folder, &status) != 0)
        return fail_errno(&listing->failure, "open", folder);
    uint64_t identity[] = {(uint64_t)status.st_dev, status.st_ino};
    struct map_entry *visit = map_put(&listing->visited, identity, sizeof identity);
    if (!visit)
        return fail_memory(&listing->failure);
    if (visit->value)
        return true;
    visit->value = listing;

    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0)
        return fail_errno(&listing->failure, "list", folder);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        if (ok && !is_done(listing) && !list_entry(listing, folder, entries[i]->d_name, depth))
            ok = goes_on_after_failure(listing);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool list_all(struct listing listing, const char *folder, unsigned depth, tks_error *error)
{
    listing.limit = listing.sniffs_left = SIZE_MAX;
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    const char *root = arena_text(listing.arena, folder, length);
    bool ok = root ? list(&listing, root, depth) : fail_memory(&listing.failure);
    if (!ok)
        error_hand_over(&listing.failure, error);
    map_free(&listing.visited);
    return ok;
}

static bool find_one(struct listing listing, const char *folder, unsigned depth, tks_error *error)
{
    struct arena arena = {0};
    folder_files files = {0};
    struct warnings ignored = {0};
    listing.arena = &arena;
    listing.files = &files;
    listing.warnings = &ignored;
    listing.limit = 1;
    listing.sniffs_left = FOLDER_MAX_SNIFFED;
    list(&listing, folder, depth);
    if (files.count == 0)
        error_hand_over(&listing.failure, error);
    map_free(&listing.visited);
    warnings_free(&ignored);
    free(files.items);
    arena_free(&arena);
    return files.count > 0;
}

static bool is_any_name(const char *name)
{
    (void)name;
    return true;
}

bool folder_list(const char *folder, unsigned depth, bool (*wanted)(const char *name), struct arena *arena,
                 folder_files *files, struct warnings *warnings, tks_error *error)
{
    return list_all((struct listing){wanted, .arena = arena, .files = files, .warnings = warnings}, folder, depth,
                    error);
}

bool folder_holds(const char *folder, bool (*wanted)(const char *name), tks_error *error)
{
    return find_one((struct listing){.wanted = wanted}, folder, FOLDER_ANY_DEPTH, error);
}

bool folder_list_sniffed(const char *folder, folder_sniff_fn *accepts, struct arena *arena, folder_files *files,
                         struct warnings *warnings, tks_error *error)
{
    return list_all((struct listing){is_any_name, accepts, .arena = arena, .files = files, .warnings = warnings},
                    folder, FOLDER_ANY_DEPTH, error);
}

bool folder_holds_sniffed(const char *folder, unsigned depth, folder_sniff_fn *accepts, tks_error *error)
{
    return find_one((struct listing){is_any_name, .accepts = accepts}, folder, depth, error);
}

static bool make_folder(const char *path)
{
    if (path_is_folder(path) || mkdir(path, 0777) == 0)
        return true;
    /* Another process may have made it in between. */
    return errno == EEXIST && path_is_folder(path);
}

bool folder_create(const char *path, tks_error *error)
{
    char *part = strdup(path);
    if (!part)
        return fail_memory(error);
    bool ok = true;
    for (size_t i = 0; ok && (i == 0 || path[i - 1]); i++) {
        if (path[i] && (i == 0 || path[i] != '/'))
            continue;
        part[i] = '\0';
        ok = make_folder(part) || fail_errno(error, "create the folder", part);
        part[i] = path[i];
    }
    free(part);
    return ok;
}

bool path_is_readable(const char *path)
{
    return access(path, R_OK) == 0 || mount_holds(path);
}

bool path_is_folder(const char *path)
{
    struct mounted found;
    if (mount_find(path, false, &found)) {
        mount_release(found.mount);
        return !found.member;
    }
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    return arena_format(arena, "%s%s%s", folder, text_ends_any_case(folder, "/") ? "" : "/", name);
}

char *path_parent(struct arena *arena, const char *path)
{
    const char *name = path_name(path);
    if (text_equal(name, ".") || text_equal(name, "..") || text_equal(name, ""))
        return path_join(arena, path, "..");
    if (name == path)
        return arena_string(arena, ".");
    return arena_text(arena, path, MAX((size_t)(name - path) - 1, 1));
}

static char *resolve_mounted(struct arena *arena, struct mounted found)
{
    const char *within = found.length > 0 ? found.mount->members.items[found.first].path : "";
    char *path = arena_format(arena, "%s%s%.*s", found.mount->path, within[0] ? "/" : "", (int)found.length, within);
    mount_release(found.mount);
    return path;
}

char *path_resolve(struct arena *arena, const char *path)
{
    struct mounted found;
    if (mount_find(path, false, &found))
        return resolve_mounted(arena, found);
    char *resolved = realpath(path, NULL);
    arena->failed |= !resolved && errno == ENOMEM;
    char *copy = resolved ? arena_string(arena, resolved) : NULL;
    free(resolved);
    return copy;
}
