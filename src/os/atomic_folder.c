#define _GNU_SOURCE /* renameat2 */

#include "os/atomic_folder.h"

#include "base/arena.h"
#include "os/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool atomic_folder_open(struct atomic_folder *folder, const char *path, tks_error *error)
{
    folder->path = path;
    folder->descriptor = staging_create_folder(path, &folder->staged_name);
    return folder->descriptor >= 0 || fail_errno(error, "write", path);
}

bool atomic_folder_add_folder(struct atomic_folder *folder, const char *name, tks_error *error)
{
    return mkdirat(folder->descriptor, name, 0777) == 0 || fail_errno(error, "write", folder->path);
}

bool atomic_folder_add_file(struct atomic_folder *folder, const char *name, struct atomic_file *file, tks_error *error)
{
    int descriptor = openat(folder->descriptor, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return atomic_file_adopt(file, descriptor, folder->path, error);
}

/* Leaves the old folder under the staged name. */
static bool exchange(const struct atomic_folder *folder)
{
#ifdef RENAME_EXCHANGE
    if (renameat2(AT_FDCWD, folder->staged_name, AT_FDCWD, folder->path, RENAME_EXCHANGE) == 0)
        return true;
#elif defined __APPLE__
    if (renamex_np(folder->staged_name, folder->path, RENAME_SWAP) == 0)
        return true;
#endif
    /* Some file systems need steps. A kill between them leaves the old folder under a name that no sweep takes. */
    struct arena arena = {0};
    const char *aside = arena_format(&arena, "%s.old", folder->staged_name);
    bool is_aside = aside && rename(folder->path, aside) == 0;
    bool ok = is_aside && rename(folder->staged_name, folder->path) == 0;
    int problem = errno;
    if (is_aside)
        rename(aside, ok ? folder->staged_name : folder->path);
    arena_free(&arena);
    errno = problem;
    return ok;
}

bool atomic_folder_commit(struct atomic_folder *folder, tks_error *error)
{
    struct stat old;
    if (stat(folder->path, &old) == 0)
        fchmod(folder->descriptor, old.st_mode & 07777);
    bool ok = rename(folder->staged_name, folder->path) == 0;
    if (!ok && (errno == ENOTEMPTY || errno == EEXIST))
        ok = exchange(folder);
    if (!ok)
        fail_errno(error, "write", folder->path);
    atomic_folder_abandon(folder);
    return ok;
}

void atomic_folder_abandon(struct atomic_folder *folder)
{
    staging_remove(folder->staged_name);
    close(folder->descriptor);
    free(folder->staged_name);
}
