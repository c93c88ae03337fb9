/* The files of a trace, for a copy that opens on another machine, where there is no LLVM, no elfutils and none of this
 * machine's other files. A family's walk names them, and the copy keeps them in the same places relative to each other.
 * Opened with the same options, the copy must give the same results. */
#ifndef FAMILY_FILE_SINK_H
#define FAMILY_FILE_SINK_H

#include "os/input.h"

/* Each function copies what it needs before it returns, and is false after it has filled `error`. */
struct file_sink {
    void *user;
    /* The copy has `content` at `path`. That is the file's own content, or one that the family has made in its place.
     * A path that comes again is ignored. */
    bool (*add_file)(void *user, const char *path, struct input content, tks_error *error);
    /* The copy is opened with this flag too, whose value is the copy's own place for `path`. */
    bool (*add_path_flag)(void *user, const char *flag, const char *path, tks_error *error);
    /* A source file that the trace refers to, by the name that the trace gives it. It is copied only on request. */
    bool (*add_source)(void *user, const char *name, tks_error *error);
    /* A whole sentence for the reader of the copy: what it holds, or what was left out. */
    bool (*add_note)(void *user, const char *sentence, tks_error *error);
};

#endif
