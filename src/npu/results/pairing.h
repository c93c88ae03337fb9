/* Pairs runs with the scripts that may have made them, and with what the plugin's logs say. */
#ifndef NPU_RESULTS_PAIRING_H
#define NPU_RESULTS_PAIRING_H

#include "npu/results/inventory.h"

/* Call it once, after all inputs are added. It adds the starts that left no result, and sorts the runs.
 * `script_folder`, if not NULL, has the scripts in place of each result's own folder. False when memory runs out. */
bool aie_pair_runs(struct aie_inventory *inventory, const struct aie_folder *script_folder);

#endif
