/* The viewer's Explain tab for Apple traces. */
#ifndef APPLE_VIEW_ANALYSES_H
#define APPLE_VIEW_ANALYSES_H

#include "apple/opening/trace.h"
#include "family/viewer.h"

extern const struct family_analyses apple_analyses;

/* A bundle has a view for each run. This is 0 for a trace that has just one. */
uint32_t run_of_view(const struct apple_trace *trace, size_t view);

#endif
