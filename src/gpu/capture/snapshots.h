/* The copies of source files that rocprofv3 saves in a ui_output folder. */
#ifndef GPU_CAPTURE_SNAPSHOTS_H
#define GPU_CAPTURE_SNAPSHOTS_H

#include "base/arena.h"

#define ATT_SNAPSHOT_INDEX "snapshots.json"

/* The resolved path of the folder's copy of the source file `path`, or NULL. The folder may be NULL. A lack of memory
 * shows in the arena. */
const char *att_find_snapshot(struct arena *arena, const char *given_folder, const char *path);

#endif
