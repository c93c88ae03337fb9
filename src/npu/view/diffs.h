/* The analysis of either kind of NPU trace: its diffs with the baselines, or the reason why there are none. */
#ifndef NPU_VIEW_DIFFS_H
#define NPU_VIEW_DIFFS_H

#include "family/version_pages.h"
#include "family/viewer.h"

/* Fills a page for each of the wish's baselines, of which there is at least one. */
typedef bool npu_compare_fn(struct version_pages *pages, void *shown, const struct analysis_wish *wish,
                            tks_error *error);

/* For `run` and `free` of a struct family_analyses. `compare` gets `shown`. */
struct version_pages *npu_diffs_make(npu_compare_fn *compare, void *shown, struct model *model,
                                     const struct analysis_wish *wish);
void npu_diffs_free(void *analysis);

#endif
