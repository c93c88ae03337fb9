/* The markers that the user has set in a trace. The page adds them to its own store, since the key under which they are
 * kept comes from the content of files, which the copy may have changed. */
#ifndef HTML_MARKERS_H
#define HTML_MARKERS_H

#include "family/family.h"
#include "html/cargo.h"

/* Those of `only_view`, which becomes view 0, or with SIZE_MAX those of all views.
 */
bool carry_markers(struct cargo *cargo, tks_trace *trace, size_t only_view, tks_error *error);

#endif
