/* The source files of a thread trace. Those that were saved with it are plain source_* files in its ui_output folder.
 */
#ifndef GPU_VIEW_SOURCE_H
#define GPU_VIEW_SOURCE_H

#include "family/source_file.h"

/* `saved_in` is the trace's ui_output folder or NULL. */
struct source_file read_source(struct arena *arena, const struct source_roots *roots, const char *saved_in,
                               const char *path, tks_error *why_not);

#endif
