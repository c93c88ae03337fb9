/* The user's markers, for those who read them without a session. */
#ifndef QUERY_MARKERS_H
#define QUERY_MARKERS_H

#include "model/model.h"

/* False if no trace has any, which is much quicker to learn than which view has. */
bool markers_may_exist(void);

/* `name` may be NULL. False when memory runs out. */
typedef bool marker_fn(void *user, int64_t time, const char *name);
/* Those of the view whose loader has set up this model. It need not have loaded anything. */
bool markers_visit(struct model *model, marker_fn *visit, void *user, tks_error *error);

#endif
