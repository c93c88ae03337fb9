#include "api/destination.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/mount.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

struct input_search {
    const char *path;
    struct stat status;
    const char *found;
};

/* The trace may name a file in another way, or lie in the folder. */
static void compare_input(void *user, const char *path)
{
    struct input_search *search = user;
    struct stat status;
    if (!path || search->found || stat(path, &status) != 0)
        return;
    char *resolved = S_ISDIR(search->status.st_mode) ? realpath(path, NULL) : NULL;
    bool is_same_file = status.st_dev == search->status.st_dev && status.st_ino == search->status.st_ino;
    bool lies_inside = resolved && text_starts(resolved, search->path) && resolved[strlen(search->path)] == '/';
    if (is_same_file || lies_inside)
        search->found = path;
    free(resolved);
}

static bool matches_any(const char *const *patterns, const char *name)
{
    for (; patterns && *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

/* The search of a folder for anything that no export wrote. */
struct inspection {
    const struct export_format *format;
    struct arena *arena;
    tks_error *error;
};

static bool check_is_export(const struct inspection *inspection, const char *folder, bool is_top);

static bool check_entry(const struct inspection *inspection, const char *folder, const char *name, bool is_top)
{
    /* Finder adds the last two by itself. */
    static const char *const in_any_export[] = {EXPORT_MARKER_NAME, ".DS_Store", "._*", NULL};
    const struct export_format *format = inspection->format;
    const char *path = path_join(inspection->arena, folder, name);
    if (!path)
        return fail_memory(inspection->error);
    struct stat status;
    if (lstat(path, &status) != 0)
        return fail_errno(inspection->error, "open", path);
    if (is_top && S_ISDIR(status.st_mode) && matches_any(format->folder_patterns, name))
        return check_is_export(inspection, path, false);
    bool has_known_name = matches_any(in_any_export, name) || matches_any(format->file_patterns, name);
    if (S_ISREG(status.st_mode) && has_known_name)
        return true;
    return fail(inspection->error, TKS_ERROR_IO,
                "%s holds %s, which no export wrote, so it is not replaced. Move that away", folder, name);
}

/* An empty folder passes too. */
static bool check_is_export(const struct inspection *inspection, const char *folder, bool is_top)
{
    const char *marker = path_join(inspection->arena, folder, EXPORT_MARKER_NAME);
    if (!marker)
        return fail_memory(inspection->error);
    DIR *entries = opendir(folder);
    if (!entries)
        return fail_errno(inspection->error, "list", folder);
    bool is_marked = access(marker, F_OK) == 0;
    bool ok = true;
    for (const struct dirent *entry = readdir(entries); ok && entry; entry = readdir(entries)) {
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
            continue;
        if (is_marked)
            ok = check_entry(inspection, folder, entry->d_name, is_top);
        else
            ok = fail(inspection->error, TKS_ERROR_IO,
                      "%s is not an earlier export, so it is not replaced. Name a new folder", folder);
    }
    closedir(entries);
    return ok;
}

static bool find_new(struct destination *destination, const char *path, bool is_folder, struct arena *arena,
                     tks_error *error)
{
    size_t length = strlen(path);
    while (is_folder && length > 1 && path[length - 1] == '/')
        length--;
    destination->path = arena_text(arena, path, length);
    if (!destination->path)
        return fail_memory(error);
    struct stat link;
    return lstat(destination->path, &link) != 0 || fail(error, TKS_ERROR_IO, "%s is a link to nothing", path);
}

bool destination_find(struct destination *destination, const char *path, const struct export_format *format,
                      const tks_trace *trace, struct arena *arena, tks_error *error)
{
    bool is_folder = format->output == EXPORT_TO_FOLDER;
    *destination = (struct destination){path, DESTINATION_NEW};
    struct input_search search = {0};
    if (stat(path, &search.status) != 0)
        return errno == ENOENT ? find_new(destination, path, is_folder, arena, error)
                               : fail_errno(error, "write", path);
    if (S_ISDIR(search.status.st_mode) != is_folder)
        return fail(error, TKS_ERROR_IO, "%s is %s, and this format is %s. Give another name", path,
                    is_folder ? "a file" : "a folder", is_folder ? "a folder" : "a file");
    if (S_ISBLK(search.status.st_mode))
        return fail(error, TKS_ERROR_IO, "%s is a disk, not a file", path);
    destination->state = is_folder || S_ISREG(search.status.st_mode) ? DESTINATION_REPLACED : DESTINATION_STREAM;
    if (destination->state == DESTINATION_STREAM)
        return true;
    if (access(path, W_OK) != 0)
        return fail_errno(error, "write", path);
    destination->path = path_resolve(arena, path);
    if (!destination->path)
        return fail_errno(error, "write", path);
    search.path = destination->path;
    trace->family->list_files(trace->state, compare_input, &search);
    compare_input(&search, trace->mount ? trace->mount->path : NULL);
    if (search.found)
        return fail(error, TKS_ERROR_IO, "writing %s would replace %s, which is part of the input. Give another name",
                    path, search.found);
    return !is_folder || check_is_export(&(struct inspection){format, arena, error}, path, true);
}
