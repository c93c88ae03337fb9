/* The viewer's diffs of the shown trace: a page for each baseline. With several baselines, each page begins with the
 * table of all versions, whose rows choose among the pages. */
#ifndef FAMILY_VERSION_PAGES_H
#define FAMILY_VERSION_PAGES_H

#include "family/viewer.h"

struct version_pages {
    struct page *items;
    struct page *with_all_rows; /* the same, for a family whose pages leave rows out; else they stay empty */
    size_t count;               /* there is one page even without a baseline */
    tks_error refusal;          /* why the pages hold no comparison, though there are baselines */
};

/* Fills a page for each of the wish's baselines, of which there is at least one. */
typedef bool version_compare_fn(struct version_pages *pages, void *shown, const struct analysis_wish *wish,
                                tks_error *error);

/* The pages that `compare` makes with `shown`, or pages that say why there is no diff. NULL if the model was cancelled
 * or memory ran out. These three fit `run`, `free` and `why_no_diff` of a struct family_analyses. */
struct version_pages *version_pages_make(version_compare_fn *compare, void *shown, struct model *model,
                                         const struct analysis_wish *wish);
void version_pages_free(void *analysis);
const char *version_pages_refusal(const void *analysis);

/* That of the request's "version", which counts from 1; else that of the last baseline. It heeds "allRows". */
const struct page *version_page_asked(const struct version_pages *pages, const struct request *request);

/* For a page that ends with a row for each of `count` versions, and will compare the last with the one at `baseline`.
 * In the viewer, each row then leads to its own comparison. */
void page_offer_versions(struct page *page, size_t count, size_t baseline);

#endif
