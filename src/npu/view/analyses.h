/* The viewer's overview and Explain tab for NPU results. */
#ifndef NPU_VIEW_ANALYSES_H
#define NPU_VIEW_ANALYSES_H

#include "family/viewer.h"

extern const struct family_analyses aie_analyses;

#endif
