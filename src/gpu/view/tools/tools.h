/* The MCP server's tools for thread traces. */
#ifndef GPU_VIEW_TOOLS_TOOLS_H
#define GPU_VIEW_TOOLS_TOOLS_H

#include "family/tools.h"

extern const struct family_tools gpu_tools;

#endif
