/* A folder that is written whole or not at all: until the commit, any old one stays as it is. */
#ifndef OS_ATOMIC_FOLDER_H
#define OS_ATOMIC_FOLDER_H

#include "os/atomic_file.h"

struct atomic_folder {
    const char *path;
    char *staged_name;
    int descriptor;
};

/* `path` must outlive the folder, and not end in a slash. End it with exactly one commit or abandon. */
bool atomic_folder_open(struct atomic_folder *folder, const char *path, tks_error *error);
/* `name` is relative to the folder. */
bool atomic_folder_add_folder(struct atomic_folder *folder, const char *name, tks_error *error);
bool atomic_folder_add_file(struct atomic_folder *folder, const char *name, struct atomic_file *file, tks_error *error);
/* Removes any old folder with all that is in it. */
bool atomic_folder_commit(struct atomic_folder *folder, tks_error *error);
void atomic_folder_abandon(struct atomic_folder *folder);

#endif
