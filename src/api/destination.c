#include "api/destination.h"

#include "base/text.h"
#include "os/folder.h"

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
    if ((status.st_dev == search->status.st_dev && status.st_ino == search->status.st_ino) ||
        (resolved && text_starts(resolved, search->path) && resolved[strlen(search->path)] == '/'))
        search->found = path;
    free(resolved);
}

static bool is_written_by_export(const char *name)
{
    static const char *const patterns[] = {EXPORT_MARKER_NAME, "code.json", "filenames.json", "occupancy.json",
                                           "realtime.json", "snapshots.json", "se*_sm*_sl*_wv*[0-9].json",
                                           "se*_perfcounter.json", "other_simd_se*_0.json", "shaderdata_*_0.json",
                                           "source_[0-9]*",
                                           /* Finder adds these by itself. */
                                           ".DS_Store", "._*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static bool check_is_export(const char *folder, bool is_top, struct arena *arena, tks_error *error);

static bool check_entry(const char *folder, const char *name, bool is_top, struct arena *arena, tks_error *error)
{
    const char *path = path_join(arena, folder, name);
    struct stat status;
    if (!path || lstat(path, &status) != 0)
        return path ? fail_errno(error, "open", path) : fail_memory(error);
    if (is_top && S_ISDIR(status.st_mode) && text_starts(name, "ui_output"))
        return check_is_export(path, false, arena, error);
    return (S_ISREG(status.st_mode) && is_written_by_export(name)) ||
           fail(error, TKS_ERROR_IO, "%s holds %s, which no export wrote, so it is not replaced. Move that away",
                folder, name);
}

/* An empty folder passes too. */
static bool check_is_export(const char *folder, bool is_top, struct arena *arena, tks_error *error)
{
    const char *marker = path_join(arena, folder, EXPORT_MARKER_NAME);
    DIR *entries = marker ? opendir(folder) : NULL;
    if (!entries)
        return marker ? fail_errno(error, "list", folder) : fail_memory(error);
    bool ok = true, is_marked = access(marker, F_OK) == 0;
    for (const struct dirent *entry; ok && (entry = readdir(entries));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            ok = is_marked ? check_entry(folder, entry->d_name, is_top, arena, error)
                           : fail(error, TKS_ERROR_IO,
                                  "%s is not an earlier export, so it is not replaced. Name a new folder", folder);
    closedir(entries);
    return ok;
}

static bool find_new(struct destination *destination, const char *path, bool is_folder, struct arena *arena,
                     tks_error *error)
{
    size_t length = strlen(path);
    while (is_folder && length > 1 && path[length - 1] == '/')
        length--;
    struct stat link;
    if (!(destination->path = arena_text(arena, path, length)))
        return fail_memory(error);
    return lstat(destination->path, &link) != 0 || fail(error, TKS_ERROR_IO, "%s is a link to nothing", path);
}

bool destination_find(struct destination *destination, const char *path, bool is_folder, const tks_trace *trace,
                      struct arena *arena, tks_error *error)
{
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
    if (access(path, W_OK) != 0 || !(destination->path = search.path = path_resolve(arena, path)))
        return fail_errno(error, "write", path);
    trace->reader->list_files(trace->state, compare_input, &search);
    if (search.found)
        return fail(error, TKS_ERROR_IO, "writing %s would replace %s, which is part of the input. Give another name",
                    path, search.found);
    return !is_folder || check_is_export(path, true, arena, error);
}
