/* A JSON file that lists counters which something else has set up, and perhaps the array's geometry. */
#ifndef NPU_SETUP_COUNTER_FILE_H
#define NPU_SETUP_COUNTER_FILE_H

#include "npu/setup/counters.h"
#include "os/input.h"
#include "tickscope/aie_script.h"

/* Adds its `counters`, if any, to `setup`. The dialects disagree on the direction that a set's name implies. */
bool aie_counter_file_read(struct input input, tks_aie_dialect dialect, struct aie_geometry *geometry,
                           struct aie_setup *setup, tks_error *error);

#endif
