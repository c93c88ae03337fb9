/* Reads xrt.ini as its author meant it, and warns wherever XRT reads it otherwise. Finding those places is the job,
 * and an INI library would hide them. */
#ifndef NPU_SETUP_INI_H
#define NPU_SETUP_INI_H

#include "npu/setup/settings.h"
#include "os/input.h"

/* The values go in `arena`. */
bool aie_ini_read(struct input input, struct aie_settings *settings, struct arena *arena, struct warnings *warnings,
                  tks_error *error);

#endif
