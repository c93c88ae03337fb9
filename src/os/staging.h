/* Where output waits until it is whole: beside its destination, with no name where the system allows, else under a
 * hidden one. Its descriptor holds a lock, which tells it from the remains of a killed process.
 *
 * On failure these leave the cause in errno. Names are the caller's to free. */
#ifndef OS_STAGING_H
#define OS_STAGING_H

#include <stdbool.h>

/* These return a descriptor, or -1. `*name` stays NULL for a file without a name. */
int staging_create_file(const char *destination, char **name);
int staging_create_folder(const char *destination, char **name);
/* A file that is gone once it is closed. */
int staging_create_scratch(const char *destination);
/* Gives a file without a name a hidden one. */
bool staging_name_file(int descriptor, const char *destination, char **name);

/* Removes a file, or a folder with all that is in it. Follows no link. */
void staging_remove(const char *name);
/* Removes what killed processes of this machine left beside `destination`. */
void staging_sweep(const char *destination);

#endif
