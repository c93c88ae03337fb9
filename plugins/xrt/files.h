/* What the plugin leaves in the working folder, and what it tells the user. Safe on any thread. */
#ifndef XRT_FILES_H
#define XRT_FILES_H

#include "npu/setup/run_log.h"

/* Writes a run's script under a name that no file has yet. Returns its absolute path, in `arena`, or NULL. */
const char *plugin_save_script(const char *text, uint32_t slot, uint32_t uid, struct arena *arena, tks_error *error);

/* Adds a line to this process's log of runs. */
void plugin_record(const struct aie_log_entry *entry);

/* Through XRT's own log. */
PRINTF_LIKE(1) void plugin_warn(const char *format, ...);

#endif
