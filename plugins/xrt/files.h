/* What the plugin leaves in the working folder, and what it tells the user. Safe on any thread. */
#ifndef XRT_FILES_H
#define XRT_FILES_H

#include "npu/setup/run_log.h"

/* Whom a script is for: the run `number`, or with a `kernel` that inference of it. */
struct plugin_owner {
    uint32_t slot, number;
    const char *kernel;
};

/* Writes a script under a name that no file has yet. Returns its absolute path, in `arena`, or NULL. */
const char *plugin_save_script(const char *text, struct plugin_owner owner, struct arena *arena, tks_error *error);

/* Adds a line to this process's log of runs. */
void plugin_record(const struct aie_log_entry *entry);

/* Through XRT's own log. */
PRINTF_LIKE(1) void plugin_warn(const char *format, ...);

#endif
