/* The tools' answers about a whole run, and picking one of its dispatches. */
#ifndef GPU_VIEW_TOOLS_RUN_H
#define GPU_VIEW_TOOLS_RUN_H

#include "family/tools.h"

/* Whether the trace has many dispatches, and none has been chosen. */
bool tool_is_about_run(const struct tool_call *call);

tool_fn tool_pick_dispatch, tool_list_dispatches, tool_sum_up_run, tool_explain_run;

#endif
