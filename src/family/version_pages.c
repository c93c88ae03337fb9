#include "family/version_pages.h"

static struct version_pages *new_pages(size_t count)
{
    struct version_pages *pages = calloc(1, sizeof *pages);
    struct page *both = calloc(2 * count, sizeof *both);
    if (!pages || !both) {
        free(pages);
        free(both);
        return NULL;
    }
    for (size_t i = 0; i < 2 * count; i++)
        both[i].is_for_viewer = true;
    *pages = (struct version_pages){.items = both, .with_all_rows = both + count, .count = count};
    return pages;
}

static void fill(struct version_pages *pages, version_compare_fn *compare, void *shown,
                 const struct analysis_wish *wish)
{
    tks_error failure = {0};
    if (wish->baseline_failure)
        pages->refusal = *wish->baseline_failure;
    else if (wish->baseline_count == 0)
        page_add(pages->items, PAGE_TEXT, BASELINE_MISSING);
    else if (!compare(pages, shown, wish, &failure))
        pages->refusal = failure;
    for (size_t i = 0; pages->refusal.status && i < pages->count; i++)
        page_add(&pages->items[i], PAGE_TEXT, BASELINE_UNUSABLE "%s", pages->refusal.message);
}

static bool finish(struct version_pages *pages)
{
    bool ok = true;
    for (size_t i = 0; i < pages->count; i++) {
        ok &= page_finish(&pages->items[i]);
        ok &= page_finish(&pages->with_all_rows[i]);
    }
    return ok;
}

struct version_pages *version_pages_make(version_compare_fn *compare, void *shown, struct model *model,
                                         const struct analysis_wish *wish)
{
    struct version_pages *pages = new_pages(MAX(wish->baseline_count, 1));
    if (pages)
        fill(pages, compare, shown, wish);
    if (!pages || !finish(pages))
        model->out_of_memory = true;
    if (!model->out_of_memory && !model->cancelled)
        return pages;
    version_pages_free(pages);
    return NULL;
}

void version_pages_free(void *analysis)
{
    struct version_pages *pages = analysis;
    if (!pages)
        return;
    for (size_t i = 0; i < pages->count; i++) {
        page_free(&pages->items[i]);
        page_free(&pages->with_all_rows[i]);
    }
    free(pages->items);
    free(pages);
}

const char *version_pages_refusal(const void *analysis)
{
    const struct version_pages *pages = analysis;
    return pages->refusal.status ? pages->refusal.message : NULL;
}

const struct page *version_page_asked(const struct version_pages *pages, const struct request *request)
{
    size_t version = request_index(request, "version", 0);
    bool is_known = version >= 1 && version <= pages->count;
    size_t index = is_known ? version - 1 : pages->count - 1;
    const struct page *whole = &pages->with_all_rows[index];
    return request_flag(request, "allRows") && whole->blocks.count > 0 ? whole : &pages->items[index];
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
