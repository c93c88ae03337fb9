/* The explanation that the tools answer from. It is kept from one call to the next. */
#ifndef GPU_VIEW_TOOLS_EXPLANATION_H
#define GPU_VIEW_TOOLS_EXPLANATION_H

#include "family/tools.h"
#include "gpu/analysis/explanation.h"

/* Of the chosen dispatch. NULL if it has no waves, or on failure. */
const struct gpu_explanation *tool_explanation(struct tool_call *call);
/* The first executed instruction at or after the argument "address". */
bool tool_find_row(struct tool_call *call, const struct gpu_explanation *explanation, uint32_t *row);

#endif
