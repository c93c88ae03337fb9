/* Fills the viewer's model with an event trace. */
#ifndef NPU_VIEW_EVENTS_LOAD_H
#define NPU_VIEW_EVENTS_LOAD_H

#include "model/model.h"
#include "npu/events/source.h"

bool event_load(const struct event_source *source, struct model *model, tks_error *error);

#endif
