/* What a family gives the viewer. */
#ifndef FAMILY_VIEWER_H
#define FAMILY_VIEWER_H

#include "family/family.h"
#include "model/model.h"

struct family_viewer {
    bool (*load)(void *state, size_t view, struct model *model, tks_error *error);
    size_t (*count_views)(void *state, size_t *first);
    bool (*name_view)(void *state, size_t view, bool reads, struct out *name);
};

#endif
