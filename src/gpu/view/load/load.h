/* Fills the viewer's model with one dispatch. */
#ifndef GPU_VIEW_LOAD_LOAD_H
#define GPU_VIEW_LOAD_LOAD_H

#include "gpu/read/reader.h"
#include "model/model.h"

bool gpu_load_dispatch(struct att_reader *reader, size_t dispatch, struct model *model, tks_error *error);

/* Appends what a list of dispatches calls this one. With `reads` that is by kernel, which takes a pass over it. */
bool gpu_name_dispatch(struct att_reader *reader, size_t dispatch, bool reads, struct out *name);

#endif
