/* Finding the kdebug trace that a path stands for. */
#ifndef APPLE_FILE_LOCATE_H
#define APPLE_FILE_LOCATE_H

#include "apple/file/source.h"
#include "base/arena.h"

/* A regular file by its first bytes or its name; a folder by the name of a file in it. */
bool kdebug_recognises(const char *path, tks_error *error);
bool kdebug_holds_renamed(const char *folder, tks_error *error);

/* Opens the file, the pipe, or the first trace in the folder, and sets the source's name and input. `descriptor` is -1
 * if it was not opened. */
bool kdebug_locate(struct kdebug_source *source, const char *path, struct arena *arena);

#endif
