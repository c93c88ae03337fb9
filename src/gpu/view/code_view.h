/* What is worked out once about the listing's functions, when a dispatch has loaded. It never changes afterwards. */
#ifndef GPU_VIEW_CODE_VIEW_H
#define GPU_VIEW_CODE_VIEW_H

#include "gpu/code/registers/liveness.h"
#include "gpu/code/resources.h"
#include "model/model.h"

struct viewed_function {
    size_t first_label;
    struct amdgpu_graph graph;
    struct amdgpu_liveness liveness;
    struct amdgpu_resources resources; /* zeroed without a descriptor */
};

struct code_view {
    struct viewed_function *functions; /* by label */
    size_t function_count;
    const struct amdgpu_chip *chip; /* NULL if it is not known */
    bool may_have_gaps;             /* a wave's records may leave out instructions that it ran */
    struct arena arena;
};

/* The model's `family_view`. NULL while it loads. */
static inline const struct code_view *code_view_of(const struct model *model)
{
    return model->family_view;
}

/* NULL if the label is no instruction, or there is no view. */
const struct viewed_function *viewed_function_of(const struct code_view *view, size_t label);

/* A model's `free_context`. */
void code_view_free(void *model);

#endif
