/* What AMD's profilers leave that is no thread trace, so that the error can name it. */
#ifndef GPU_CAPTURE_NO_TRACE_H
#define GPU_CAPTURE_NO_TRACE_H

#include "gpu/capture/inventory.h"

/* Whether a file of this name shows that rocprofv3 ran. */
bool att_is_left_by_profiler(const char *name);

/* For an inventory of `path` that has no capture. Returns false. */
bool att_fail_no_trace(struct att_inventory *inventory, const char *path, bool is_folder, tks_error *error);

#endif
