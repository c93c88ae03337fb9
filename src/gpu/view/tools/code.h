/* The tools that show instructions and source lines with their cycles. */
#ifndef GPU_VIEW_TOOLS_CODE_H
#define GPU_VIEW_TOOLS_CODE_H

#include "family/tools.h"

tool_fn tool_listing, tool_source;

#endif
