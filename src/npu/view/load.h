/* Fills the viewer's model: runs, each uC's layers, each column's bandwidth and stalls, and the tables. */
#ifndef NPU_VIEW_LOAD_H
#define NPU_VIEW_LOAD_H

#include "model/model.h"
#include "npu/results/reader.h"

bool aie_load(struct aie_reader *reader, struct model *model, tks_error *error);

struct aie_layer_row {
    const tks_aie_program *program;
    size_t index;
    struct model_place place;
};

/* Where things are on the timeline. The report and both arrays last as long as the model. */
struct aie_tables {
    tks_aie_report *report;
    ARRAY(struct model_place) runs;
    ARRAY(struct aie_layer_row) layers;
};

void aie_add_tables(struct model *model, struct aie_tables *tables);

#endif
