/* The MCP tools that only Apple traces have. */
#ifndef APPLE_VIEW_TOOLS_H
#define APPLE_VIEW_TOOLS_H

#include "family/tools.h"

extern const struct family_tools apple_tools;

#endif
