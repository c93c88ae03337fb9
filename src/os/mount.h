/* Archives that are read in place. While one is mounted, a path that leads through it, such as run.zip/rank0/a.att,
 * stands for its member or folder in os/input.h and os/folder.h. So every reader finds its files in an archive by the
 * rules that it has for a folder.
 *
 * The table of mounts is shared by all threads. It knows an archive by the identity of its file, so all spellings of a
 * path work, and two traces of one archive do not disturb each other. */
#ifndef OS_MOUNT_H
#define OS_MOUNT_H

#include "base/arena.h"
#include "os/input.h"

#include <sys/stat.h>

struct archive_member {
    const char *path;   /* within the archive, with forward slashes */
    struct input input; /* its name is the archive's, a slash and `path` */
    uint64_t stored_size;
};

typedef ARRAY(struct archive_member) archive_members;

struct mount {
    const char *path; /* of the archive, resolved */
    archive_members members;
    struct arena arena;

    struct stat identity;
    size_t users;
    struct mount *next;
};

/* Enters a mount whose first three members are set, which then belongs to the table. Whatever a member's path says,
 * it stays within the archive. False, with the mount freed, on failure. */
bool mount_enter(struct mount *mount, tks_error *error);
/* For one that was never entered. */
void mount_free(struct mount *mount);
/* Each use of a mount ends with this. Takes NULL. */
void mount_release(struct mount *mount);

/* The path within the archive of the deepest folder that holds all members, or of the only member. */
const char *mount_content(const struct mount *mount, struct arena *arena);

/* If the path, or its start, is a regular file: that many bytes of it, with the file's status. Otherwise 0. */
size_t path_leading_file(const char *path, struct stat *status);

struct mounted {
    struct mount *mount;                 /* release it */
    const struct archive_member *member; /* NULL for a folder */
    size_t first, end;                   /* the members at or below the path */
    size_t length;                       /* of its path within the archive */
};

/* False unless the path leads to something in a mounted archive. The archive's own path is its top folder only with
 * `as_folder`, or with a slash at its end. */
bool mount_find(const char *path, bool as_folder, struct mounted *found);
/* Whether the path leads to a member or a folder in a mounted archive. */
bool mount_holds(const char *path);

#endif
