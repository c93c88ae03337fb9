#include "family/version_pages.h"

bool version_pages_start(struct version_pages *pages, size_t baseline_count)
{
    size_t count = MAX(baseline_count, 1);
    pages->items = calloc(count, sizeof *pages->items);
    pages->count = pages->items ? count : 0;
    for (size_t i = 0; i < pages->count; i++)
        pages->items[i].is_for_viewer = true;
    return pages->items != NULL;
}

bool version_pages_finish(struct version_pages *pages)
{
    bool ok = true;
    for (size_t i = 0; i < pages->count; i++)
        ok &= page_finish(&pages->items[i]);
    return ok;
}

void version_pages_free(struct version_pages *pages)
{
    for (size_t i = 0; i < pages->count; i++)
        page_free(&pages->items[i]);
    free(pages->items);
}

void version_pages_say(struct version_pages *pages, const char *opening, const char *rest)
{
    for (size_t i = 0; i < pages->count; i++)
        page_add(&pages->items[i], PAGE_TEXT, "%s%s", opening, rest);
}

const struct page *version_page_asked(const struct version_pages *pages, const struct request *request)
{
    size_t version = request_index(request, "version", 0);
    bool is_known = version >= 1 && version <= pages->count;
    return &pages->items[is_known ? version - 1 : pages->count - 1];
}

void page_offer_versions(struct page *page, size_t count, size_t baseline)
{
    if (!page->is_for_viewer || page->failed)
        return;
    struct page_block *rows = page->blocks.items + page->blocks.count - count;
    /* The last version's own comparison is that with the one before it. */
    for (size_t i = 0; i < count; i++)
        rows[i].version = MIN(i + 1, count - 1);
    page_add(page, PAGE_TEXT,
             "Below, version %zu is compared with version %zu. Click a row to compare it with another.", count,
             baseline + 1);
}
