/* The explanation and the overview that the tools answer from. They are kept from one call to the next. */
#ifndef GPU_VIEW_TOOLS_EXPLANATION_H
#define GPU_VIEW_TOOLS_EXPLANATION_H

#include "family/tools.h"
#include "gpu/analysis/survey/kernels.h"

/* What `kept` of the open trace points to. */
struct gpu_tool_memory {
    struct gpu_explanation *explanation; /* of the chosen dispatch, or NULL */
    struct gpu_overview *overview;       /* or NULL */
};

void tool_free_memory(void *kept);
/* Makes another dispatch the chosen one. */
void tool_change_view(struct tool_trace *open, size_t view);

/* NULL on failure. */
struct gpu_overview *tool_overview(struct tool_call *call);
/* Of the chosen dispatch. NULL if it has no waves, or on failure. */
const struct gpu_explanation *tool_explanation(struct tool_call *call);
/* The first executed instruction at or after the argument "address". */
bool tool_find_row(struct tool_call *call, const struct gpu_explanation *explanation, uint32_t *row);

#endif
