/* Finding the results, scripts and logs that a path stands for. */
#ifndef NPU_RESULTS_LOCATE_H
#define NPU_RESULTS_LOCATE_H

#include "npu/results/inventory.h"

/* A regular file by its name or its first bytes; a folder by the name of a file in it. */
bool aie_recognises(const char *path, tks_error *error);
bool aie_holds_renamed(const char *folder, tks_error *error);

/* Adds one result, or all below a folder, with the scripts and logs beside each. */
bool aie_locate_results(struct aie_inventory *inventory, const char *path, tks_error *error);
/* Adds a folder with its scripts and logs, but not its results, unless the inventory has it. NULL on an error. */
struct aie_folder *aie_locate_folder(struct aie_inventory *inventory, const char *path, tks_error *error);

#endif
