#include "npu/view/events/load.h"

bool event_load(const struct event_source *source, struct model *model, tks_error *error)
{
    (void)model;
    return fail(error, TKS_ERROR_INPUT, "%s is an event trace, which the viewer cannot show yet", source->name);
}
