/* The viewer's Explain tab for an event trace, with links into the timeline. */
#ifndef NPU_VIEW_EVENTS_ANALYSES_H
#define NPU_VIEW_EVENTS_ANALYSES_H

#include "family/viewer.h"

extern const struct family_analyses event_analyses;

#endif
