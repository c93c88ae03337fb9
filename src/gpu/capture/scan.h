/* Finding the dispatches at a path, and the files that go with them. */
#ifndef GPU_CAPTURE_SCAN_H
#define GPU_CAPTURE_SCAN_H

#include "gpu/capture/inventory.h"

/* Whether `path` is, or holds, any file of a thread trace. */
bool att_recognises(const char *path, tks_error *error);
/* Also true for a folder where rocprofv3 ran and left no trace, so that scanning it can say so. */
bool att_holds_renamed(const char *folder, tks_error *error);
/* Fails if `path` holds no thread trace in any form. */
bool att_inventory_scan(struct att_inventory *inventory, const char *path, tks_error *error);
/* `path` is a folder of code objects, or one of them under any name. */
bool att_inventory_add_objects(struct att_inventory *inventory, const char *path, tks_error *error);

#endif
