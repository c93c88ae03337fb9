/* The files in a zip archive, as inputs. */
#ifndef OS_ZIP_H
#define OS_ZIP_H

#include "os/mount.h"

/* By its first bytes. If it cannot look, it says why. */
bool zip_is_archive(struct input input, tks_error *error);

/* Appends the members whose file names `wanted` accepts, but for the ._* files of macOS. They point into `arena`. Fails
 * if the archive is cut or damaged, or if such a member is encrypted or packed in another way than with deflate. */
bool zip_list(struct input archive, bool (*wanted)(const char *name), struct arena *arena, archive_members *members,
              tks_error *error);

/* Mounts the zip archive that the path is, or leads through. Sets `*mount` to NULL if there is none, which is no
 * failure. Returns the path to read: for the archive itself, that of its content. NULL on failure. */
const char *zip_mount(const char *path, struct mount **mount, struct arena *arena, tks_error *error);

#endif
