/* The NAME_ui folder of rocprofv2 has the file names of rocprofv3's ui_output folder, and other rows in them. Read as
 * that, it would give wrong numbers. */
#ifndef GPU_CAPTURE_ROCPROFV2_H
#define GPU_CAPTURE_ROCPROFV2_H

#include "gpu/capture/inventory.h"

/* Completes "PATH is ". */
#define ATT_ROCPROFV2_OUTPUT                                                                                           \
    "decoded output of rocprofv2, which Tickscope does not read. It does read rocprofv2's raw NAME_se0.att files"

/* A file that cannot be read tells nothing here. Its reader reports that. */
bool att_rocprofv2_wrote_folder(const struct att_capture *decoded, const char *folder_name);
bool att_rocprofv2_wrote_listing(struct input code_json);

#endif
