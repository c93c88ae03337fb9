/* Paths of this machine, and the names that they get in a page. Each gives NULL when memory runs out. */
#ifndef HTML_PATHS_H
#define HTML_PATHS_H

#include "base/arena.h"

/* Absolute, with no "." or "..", and no slash at its end, so the root is "". A link stays where it is, unless ".."
 * follows it. */
const char *plain_path(struct arena *arena, const char *path, tks_error *error);

/* These take plain paths. */

/* The rest of `path`, which is empty or starts with a slash. NULL unless it is `folder` or lies in it. */
const char *path_below(const char *folder, const char *path);
/* The name, unless it would tell who the user is. */
const char *harmless_name(const char *path);

/* `folder` followed by `rest`, with each byte that is not UTF-8 as %XX, since the page's names are JavaScript's. */
const char *place_join(struct arena *arena, const char *folder, const char *rest);

#endif
