/* Lets SQLite write a staged file, which has no name to open it by. The files that it sorts in lie beside that one,
 * since a temporary folder is often small or in memory. */
#ifndef FORMATS_SQLITE_FILES_H
#define FORMATS_SQLITE_FILES_H

#include "os/atomic_file.h"

#include <sqlite3.h>

struct database_files {
    sqlite3_vfs vfs; /* give its zName to sqlite3_open_v2() */
    char name[48];
    const struct atomic_file *file;
    int problem; /* the errno of a failure */
};

/* It must not move until it is closed. */
bool database_files_open(struct database_files *files, const struct atomic_file *file);
void database_files_close(struct database_files *files);

#endif
