/* Finding the kdebug trace that a path stands for. */
#ifndef APPLE_FILE_LOCATE_H
#define APPLE_FILE_LOCATE_H

#include "apple/file/source.h"
#include "base/arena.h"

/* By its first bytes or its name. */
bool kdebug_is_trace(struct input input, tks_error *error);
/* A regular file by its first bytes or its name; a folder by the name of a file in it. */
bool kdebug_recognises(const char *path, tks_error *error);
bool kdebug_folder_holds_trace(const char *folder, tks_error *error);
bool kdebug_holds_renamed(const char *folder, tks_error *error);

/* What a source reads from, while that is open. Zeroed is closed. */
struct kdebug_opened {
    struct input_reader input;
    bool is_pipe;
    int pipe;
    struct mount *mount; /* of the zip archive that holds the trace, or NULL */
};

/* These set the source's name, and its input or stream. `opened` must outlive the source, and stay in place. */

/* Opens the file, the pipe, or the first trace in the folder or zip archive. */
bool kdebug_locate(struct kdebug_source *source, struct kdebug_opened *opened, const char *path, struct arena *arena);
bool kdebug_open_input(struct kdebug_source *source, struct kdebug_opened *opened, struct input input);
void kdebug_close_opened(struct kdebug_opened *opened);

#endif
