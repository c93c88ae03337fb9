/* The text of a source file that the trace names.
 *
 * A trace from a stranger can name any path, so a file is read only if it is
 * - a copy that was saved with the capture: a plain source_* file in its ui_output folder; or
 * - inside the opened folder or a folder that the user named, after all links are resolved, with nothing hidden on the
 *   way there, and with the ending of a source file.
 * The viewer and the tools ask by instruction, never by path. */
#ifndef GPU_VIEW_SOURCE_H
#define GPU_VIEW_SOURCE_H

#include "base/arena.h"
#include "family/request.h"

struct source_file {
    char *text; /* to be freed; NULL if it cannot be read */
    size_t length;
    const char *path, *origin;
};

/* `saved_in` is the trace's ui_output folder or NULL. */
struct source_file read_source(struct arena *arena, const struct source_roots *roots, const char *saved_in,
                               const char *path, tks_error *why_not);

#endif
