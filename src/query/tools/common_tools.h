/* The tools that are not one family's own. */
#ifndef QUERY_TOOLS_COMMON_TOOLS_H
#define QUERY_TOOLS_COMMON_TOOLS_H

#include "family/tools.h"

extern const struct tool open_tool, current_tool, summary_tool, findings_tool, diff_tool;

/* Whether the family can answer the tool. */
bool family_has_tool(const struct trace_family *family, const struct tool *tool);
/* Opens the trace and picks the view that the arguments name, and fails unless its family can answer the tool. */
bool tool_prepare(struct tool_call *call, const struct tool *tool);

#endif
