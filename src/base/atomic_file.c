#include "base/atomic_file.h"

#include "base/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAME_TRIES = 100 };

static bool write_all(void *user, const char *bytes, size_t length)
{
    struct atomic_file *file = user;
    while (length > 0 && !file->write_errno) {
        ssize_t written = write(file->descriptor, bytes, length);
        if (written < 0 && errno != EINTR)
            file->write_errno = errno;
        bytes += MAX(written, 0);
        length -= (size_t)MAX(written, 0);
    }
    return !file->write_errno;
}

bool atomic_file_open(struct atomic_file *file, const char *path, tks_error *error)
{
    static atomic_uint serial;
    size_t capacity = strlen(path) + 64;
    *file = (struct atomic_file){
        .out = {.write = write_all, .user = file}, .path = path, .temporary_path = malloc(capacity)};
    if (!file->temporary_path)
        return fail_memory(error);
    /* Not mkstemp(), which would ignore the user's umask. */
    for (int tries = 0; tries < MAX_NAME_TRIES; tries++) {
        snprintf(file->temporary_path, capacity, "%.*s.tickscope-%ld-%u.tmp", (int)(path_name(path) - path), path,
                 (long)getpid(), serial++);
        file->descriptor = open(file->temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0)
            return true;
        if (errno != EEXIST)
            break;
    }
    fail_errno(error, "write", path);
    free(file->temporary_path);
    return false;
}

static void release(struct atomic_file *file, bool removes)
{
    if (removes)
        unlink(file->temporary_path);
    free(file->temporary_path);
    out_free(&file->out);
}

bool atomic_file_commit(struct atomic_file *file, bool durable, tks_error *error)
{
    int problem = 0;
    if (!out_flush(&file->out))
        problem = file->write_errno ? file->write_errno : ENOMEM;
    else if (durable && fsync(file->descriptor) != 0)
        problem = errno;
    if (close(file->descriptor) != 0 && !problem)
        problem = errno;
    if (!problem && rename(file->temporary_path, file->path) != 0)
        problem = errno;
    release(file, problem != 0);
    errno = problem;
    return !problem || fail_errno(error, "write", file->path);
}

void atomic_file_abandon(struct atomic_file *file)
{
    close(file->descriptor);
    release(file, true);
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
        ok = path_is_folder(part) || mkdir(part, 0777) == 0 || (errno == EEXIST && path_is_folder(part)) ||
             fail_errno(error, "create the folder", part);
        part[i] = path[i];
    }
    free(part);
    return ok;
}
