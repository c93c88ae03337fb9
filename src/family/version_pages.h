/* The viewer's diffs of the shown trace: a page for each baseline. With several baselines, each page begins with the
 * table of all versions, whose rows choose among the pages. Zeroed is empty. */
#ifndef FAMILY_VERSION_PAGES_H
#define FAMILY_VERSION_PAGES_H

#include "family/page.h"
#include "family/request.h"

struct version_pages {
    struct page *items;
    size_t count;
};

/* There is one page even without a baseline. These two give false if memory ran out. */
bool version_pages_start(struct version_pages *pages, size_t baseline_count);
bool version_pages_finish(struct version_pages *pages);
void version_pages_free(struct version_pages *pages);

/* Adds a text to every page, such as the reason why there is no diff. */
void version_pages_say(struct version_pages *pages, const char *opening, const char *rest);
/* That of the request's "version", which counts from 1; else that of the last baseline. */
const struct page *version_page_asked(const struct version_pages *pages, const struct request *request);

/* For a page that ends with a row for each of `count` versions, and will compare the last with the one at `baseline`.
 * In the viewer, each row then leads to its own comparison. */
void page_offer_versions(struct page *page, size_t count, size_t baseline);

#endif
