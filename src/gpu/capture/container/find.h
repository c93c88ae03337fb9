/* Finding containers in the file system. */
#ifndef GPU_CAPTURE_CONTAINER_FIND_H
#define GPU_CAPTURE_CONTAINER_FIND_H

#include "gpu/capture/inventory.h"

/* Whether a container lies anywhere below the folder, under its usual name or another. */
bool att_folder_holds_container(const char *folder, tks_error *error);

/* These add the containers below the folder: those that have a usual name, or those that have another. */
bool att_add_named_containers(struct att_inventory *inventory, const char *folder, tks_error *error);
bool att_add_renamed_containers(struct att_inventory *inventory, const char *folder, tks_error *error);

#endif
