/* Fills the viewer's model: runs, each uC's layers, each column's bandwidth and stalls, and the tables. */
#ifndef NPU_VIEW_LOAD_H
#define NPU_VIEW_LOAD_H

#include "model/model.h"
#include "npu/results/reader.h"

bool aie_load(struct aie_reader *reader, struct model *model, tks_error *error);

#endif
