/* What the MCP server says of NPU results. An assistant reads their JSON and CSV better than the wide text. */
#ifndef NPU_VIEW_TOOLS_H
#define NPU_VIEW_TOOLS_H

#include "family/tools.h"

extern const struct family_tools npu_tools;

#endif
