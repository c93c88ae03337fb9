/* The files in a zip archive, as inputs. */
#ifndef OS_ZIP_H
#define OS_ZIP_H

#include "base/arena.h"
#include "os/input.h"

struct zip_member {
    const char *path;   /* within the archive, with forward slashes */
    struct input input; /* its name is the archive's, a slash and `path` */
    uint64_t stored_size;
};

typedef ARRAY(struct zip_member) zip_members;

/* By its first bytes. If it cannot look, it says why. */
bool zip_is_archive(struct input input, tks_error *error);

/* Appends the members whose file names `wanted` accepts, but for the ._* files of macOS. They point into `arena`. Fails
 * if the archive is cut or damaged, or if such a member is encrypted or packed in another way than with deflate. */
bool zip_list(struct input archive, bool (*wanted)(const char *name), struct arena *arena, zip_members *members,
              tks_error *error);

#endif
