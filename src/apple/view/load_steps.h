/* The steps of loading, in their order. Those that return bool give false when memory runs out. */
#ifndef APPLE_VIEW_LOAD_STEPS_H
#define APPLE_VIEW_LOAD_STEPS_H

#include "apple/view/loader.h"

/* Keeps what a walk gives. Its `user` is the loader, and an error stays in the pass's source. */
extern const struct kdebug_visitor loader_visitor;

bool loader_add_tracks(struct loader *loader);
void loader_add_tables(struct loader *loader);
bool loader_add_totals(struct loader *loader);
bool loader_add_cpu_trace(struct loader *loader);
/* The last part of that step. */
void loader_add_cpu_trace_tables(struct loader *loader);

/* For the model, which asks later what a slice of those tracks says. */
void loader_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                     struct model_details *details);

#endif
