#include "os/atomic_file.h"

#include "os/file.h"
#include "os/staging.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_all(void *user, const char *bytes, size_t length)
{
    struct atomic_file *file = user;
    if (!file->write_errno && !file_write(file->descriptor, bytes, length))
        file->write_errno = errno;
    return !file->write_errno;
}

bool atomic_file_adopt(struct atomic_file *file, int descriptor, const char *path, tks_error *error)
{
    *file = (struct atomic_file){.out = {.write = write_all, .user = file}, .path = path, .descriptor = descriptor};
    return descriptor >= 0 || fail_errno(error, "write", path);
}

bool atomic_file_open(struct atomic_file *file, const char *path, tks_error *error)
{
    char *name;
    bool ok = atomic_file_adopt(file, staging_create_file(path, &name), path, error);
    file->is_staged = true;
    file->staged_name = name;
    return ok;
}

bool atomic_file_check(const struct atomic_file *file, tks_error *error)
{
    errno = file->write_errno ? file->write_errno : ENOMEM;
    return (!file->out.failed && !file->write_errno) || fail_errno(error, "write", file->path);
}

/* What comes before the file takes the old one's place. */
static bool complete(struct atomic_file *file, bool durable)
{
    struct stat old;
    if (file->is_staged && stat(file->path, &old) == 0 && S_ISREG(old.st_mode))
        fchmod(file->descriptor, old.st_mode & 0777);
    if (durable && fsync(file->descriptor) != 0)
        return false;
    bool lacks_name = file->is_staged && !file->staged_name;
    return !lacks_name || staging_name_file(file->descriptor, file->path, &file->staged_name);
}

static void release(struct atomic_file *file, bool removes)
{
    if (removes && file->staged_name)
        unlink(file->staged_name);
    free(file->staged_name);
    out_free(&file->out);
}

bool atomic_file_commit(struct atomic_file *file, bool durable, tks_error *error)
{
    if (out_flush(&file->out) && !file->write_errno && !complete(file, durable))
        file->write_errno = errno;
    if (close(file->descriptor) != 0 && !file->write_errno)
        file->write_errno = errno;
    bool ok = atomic_file_check(file, error) && (!file->is_staged || rename(file->staged_name, file->path) == 0 ||
                                                 fail_errno(error, "write", file->path));
    release(file, !ok);
    return ok;
}

void atomic_file_abandon(struct atomic_file *file)
{
    close(file->descriptor);
    release(file, true);
}

bool file_save(const char *path, const void *bytes, size_t size, tks_error *error)
{
    struct atomic_file file;
    if (!atomic_file_open(&file, path, error))
        return false;
    out_bytes(&file.out, bytes, size);
    return atomic_file_commit(&file, false, error);
}
