/* The files of a trace, for a copy that opens on another machine, where there is no LLVM, no elfutils and none of this
 * machine's other files. A family's walk names them, and the copy keeps them in the same places relative to each other.
 * Opened with the same options, the copy must give the same results. Options that name a path are the exception: the
 * copy has only those that the walk adds. */
#ifndef FAMILY_FILE_SINK_H
#define FAMILY_FILE_SINK_H

#include "base/out.h"
#include "os/input.h"

/* Writes all of a file, the same each time. It may stop once `out` has failed, which is no failure of its own. */
typedef bool file_maker_fn(const void *context, struct out *out, tks_error *error);

/* For a file that is too large to make in memory. `context` must last as long as the trace. */
struct file_maker {
    file_maker_fn *make;
    const void *context;
    uint64_t least_bytes; /* about */
};

/* Each function copies what it needs before it returns, but for the content of files, which must stay as they are. It
 * is false after it has filled `error`. A copy that is too large fails early, so name large files before slow work. */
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

    /* As add_file(). The maker is called now, and again later. */
    bool (*add_made_file)(void *user, const char *path, struct file_maker maker, tks_error *error);
    /* The copy is opened at its own place for this path, and not for the one that the user gave. */
    bool (*open_at)(void *user, const char *path, tks_error *error);
    /* The copy has only this view of the trace (family/viewer.h). */
    void (*keep_only_view)(void *user, size_t view);
    /* To load and analyse one view takes about this much memory. `what` says why: "dispatch 3 has 12 instructions". */
    bool (*need_memory)(void *user, uint64_t bytes, const char *what, tks_error *error);
    bool wants_sources;
};

#endif
