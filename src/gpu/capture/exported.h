/* What a ui_output folder that Tickscope exported says of its dispatch, since the folder may have any name. */
#ifndef GPU_CAPTURE_EXPORTED_H
#define GPU_CAPTURE_EXPORTED_H

#include "base/arena.h"
#include "text/json_write.h"
#include "tickscope/gpu.h"

/* Writes members of the marker file. */
void att_exported_describe(struct json_writer *json, const tks_gpu_dispatch *dispatch);
/* Sets `*marker` to the path of the folder's marker file, or to NULL if it is no export. False when memory runs out. */
bool att_exported_find(const char *folder, struct arena *arena, const char **marker);
/* Sets `number`, `agent`, `synthetic`, and `bytes` to the size of what was exported. */
void att_exported_read(const char *marker, tks_gpu_dispatch *dispatch, struct warnings *warnings);

#endif
