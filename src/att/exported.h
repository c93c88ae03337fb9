/* What a ui_output folder that Tickscope exported says of its dispatch, since the folder may have any name. */
#ifndef ATT_EXPORTED_H
#define ATT_EXPORTED_H

#include "base/arena.h"
#include "base/json_write.h"
#include "tickscope/gpu.h"

/* Writes members of the marker file. */
void att_exported_describe(struct json_writer *json, const tks_gpu_dispatch *dispatch);
/* Sets `number`, `agent`, `synthetic`, and `bytes` to the size of what was exported. False if it is no export. */
bool att_exported_read(const char *folder, struct arena *arena, tks_gpu_dispatch *dispatch);

#endif
