/* The text of a source file that the trace names.
 *
 * A trace from a stranger can name any path, so a file is read only if it is
 * - a copy that was saved with the capture, which the family finds; or
 * - inside the opened folder or a folder that the user named, after all links are resolved, with nothing hidden on the
 *   way there, and with the ending of a source file.
 * The viewer and the tools ask by instruction or function, never by path. */
#ifndef FAMILY_SOURCE_FILE_H
#define FAMILY_SOURCE_FILE_H

#include "base/arena.h"
#include "family/request.h"

struct source_file {
    char *text; /* to be freed; NULL if it cannot be read */
    size_t length;
    const char *path, *origin;
};

/* The resolved path, if it lies in `root`, which is resolved already, and nothing between them is hidden. */
const char *resolve_within(struct arena *arena, const char *root, const char *path);

/* `saved_copy` is the path of the capture's own copy, or NULL. */
struct source_file read_source_file(struct arena *arena, const struct source_roots *roots, const char *saved_copy,
                                    const char *path, tks_error *why_not);
/* Answers with the file's text, or with why it is missing. False when memory runs out. */
bool write_source_file(struct request *request, const char *saved_copy, const char *path);

#endif
