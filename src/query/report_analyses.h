/* The Explain tab of a family that has no analyses of its own for the viewer: the pages of its `explain` and `diff`. */
#ifndef QUERY_REPORT_ANALYSES_H
#define QUERY_REPORT_ANALYSES_H

#include "family/viewer.h"

extern const struct family_analyses report_analyses;

#endif
