/* A file that is written whole or not at all: until the commit, any old file stays as it is. */
#ifndef OS_ATOMIC_FILE_H
#define OS_ATOMIC_FILE_H

#include "base/out.h"

/* It must not move between open and commit, since `out` points back to it. */
struct atomic_file {
    struct out out; /* write here */
    const char *path;
    bool is_staged;
    char *staged_name; /* NULL while it has none */
    int descriptor;
    int write_errno;
};

/* `path` must outlive the file. End it with exactly one commit or abandon. */
bool atomic_file_open(struct atomic_file *file, const char *path, tks_error *error);
/* The same for what needs no staging: a pipe, or a file in a staged folder. `path` only names it. A `descriptor` of -1
 * fails with errno. */
bool atomic_file_adopt(struct atomic_file *file, int descriptor, const char *path, tks_error *error);
/* False, with an error, if a write has failed. */
bool atomic_file_check(const struct atomic_file *file, tks_error *error);
/* With `durable` the bytes reach the disk first, so that even a power cut leaves one version or the other. */
bool atomic_file_commit(struct atomic_file *file, bool durable, tks_error *error);
void atomic_file_abandon(struct atomic_file *file);

/* All of the above for bytes that are at hand. */
bool file_save(const char *path, const void *bytes, size_t size, tks_error *error);

#endif
