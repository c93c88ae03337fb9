/* Paths, and listing and making folders. A path that is only read may lead into a mounted archive (os/mount.h). */
#ifndef OS_FOLDER_H
#define OS_FOLDER_H

#include "base/arena.h"

struct folder_file {
    const char *path;
    const char *folder; /* one pointer for all files of a folder */
    const char *name;
    uint64_t size;
};

typedef ARRAY(struct folder_file) folder_files;

enum { FOLDER_ANY_DEPTH = 64 };

/* Lies in each folder that an export made. */
#define EXPORT_MARKER_NAME "tickscope_export.json"
/* Starts the names of output that is not yet whole. */
#define FOLDER_STAGING_PREFIX ".tickscope-"

/* Appends the regular files in `folder`, and down to `depth` folders below it, whose names `wanted` accepts, sorted
 * by name within each folder. Follows links, visits no folder twice, and leaves out staged output and the ._* files
 * of macOS. A sub-folder that cannot be read is a warning. */
bool folder_list(const char *folder, unsigned depth, bool (*wanted)(const char *name), struct arena *arena,
                 folder_files *files, struct warnings *warnings, tks_error *error);

/* Whether a file that `wanted` accepts lies anywhere below the folder. Stops at the first. If there is none,
 * `error` gets whatever kept a part of the folder from being searched. */
bool folder_holds(const char *folder, bool (*wanted)(const char *name), tks_error *error);

/* For renamed files. It tells by a file's content; if it cannot look, it says why. */
typedef bool folder_sniff_fn(const char *path, tks_error *error);
/* Opening a file is slow, and the folder may be any. */
enum { FOLDER_MAX_SNIFFED = 1000 };

/* As folder_list(), but by content, and at any depth. */
bool folder_list_sniffed(const char *folder, folder_sniff_fn *accepts, struct arena *arena, folder_files *files,
                         struct warnings *warnings, tks_error *error);
/* As folder_holds(), but by content, and only among the first FOLDER_MAX_SNIFFED files. */
bool folder_holds_sniffed(const char *folder, unsigned depth, folder_sniff_fn *accepts, tks_error *error);

/* Makes the folder and those above it, unless they exist. */
bool folder_create(const char *path, tks_error *error);

/* Whether there is a file or folder that may be read. If not, errno says why. */
bool path_is_readable(const char *path);
bool path_is_folder(const char *path);
/* What follows the last slash. */
const char *path_name(const char *path);
/* These return NULL when memory runs out. */
char *path_join(struct arena *arena, const char *folder, const char *name);
/* The folder that holds `path`, which may itself be "." or end in "..". */
char *path_parent(struct arena *arena, const char *path);
/* `path` made absolute, without links; also NULL if it does not exist. */
char *path_resolve(struct arena *arena, const char *path);

#endif
