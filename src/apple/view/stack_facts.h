/* A stack among the details of a slice or a row. */
#ifndef APPLE_VIEW_STACK_FACTS_H
#define APPLE_VIEW_STACK_FACTS_H

#include "apple/symbols/frame.h"
#include "model/model.h"

enum { ALL_FRAMES = APPLE_MAX_DEPTH };

/* A fact for each frame, from the innermost on. Only the first has the name. */
void describe_stack(const char *name, const struct apple_stack *stack, size_t most_frames,
                    struct model_details *details);

#endif
