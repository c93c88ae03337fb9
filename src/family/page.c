#include "family/page.h"

#include "text/layout.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_TEXT_BYTES = 4096 };

static const char *format_list(struct page *page, const char *format, va_list arguments)
{
    char text[MAX_TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    const char *kept = arena_string(&page->arena, text);
    page->failed |= !kept;
    return kept ? kept : "";
}

const char *page_format(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(page, format, arguments);
    va_end(arguments);
    return text;
}

static void end_verbatim(struct page *page)
{
    page->failed |= page->verbatim.failed;
    if (page->verbatim.text.count == 0)
        return;
    const char *text = out_string(&page->verbatim);
    struct page_block block = {PAGE_VERBATIM, .emphasis = page->emphasis};
    block.text = text ? arena_string(&page->arena, text) : NULL;
    page->failed |= !block.text || !ARRAY_PUSH(&page->blocks, block);
    page->verbatim.text.count = 0;
}

void page_emphasise(struct page *page, enum page_emphasis emphasis)
{
    if (emphasis != page->emphasis)
        end_verbatim(page);
    page->emphasis = emphasis;
}

bool page_finish(struct page *page)
{
    end_verbatim(page);
    return !page->failed;
}

struct page_block *page_add(struct page *page, enum page_kind kind, const char *format, ...)
{
    end_verbatim(page);
    va_list arguments;
    va_start(arguments, format);
    struct page_block block = {kind, .text = format_list(page, format, arguments)};
    va_end(arguments);
    page->failed |= !ARRAY_PUSH(&page->blocks, block);
    return page->failed ? &page->spare : ARRAY_LAST(&page->blocks);
}

struct page_block *page_table(struct page *page, const char *sides, const char *headings)
{
    struct page_block *table = page_add(page, PAGE_TABLE, "%s", headings);
    table->sides = sides;
    return table;
}

void page_rest(struct page *page, size_t shown, size_t count)
{
    if (shown < count)
        page_add(page, PAGE_TEXT, "and %s more", page_number(page, (int64_t)(count - shown)))->is_rest = true;
}

const char *page_number(struct page *page, int64_t number)
{
    return page_format(page, "%s", grouped(number).text);
}

const char *page_percent(struct page *page, double share)
{
    return isnan(share) ? "-" : page_format(page, "%.1f%%", 100 * share);
}

const char *page_count(struct page *page, uint64_t count, const char *one, const char *many)
{
    return page_format(page, "%s %s", grouped_count(count).text, count == 1 ? one : many);
}

const char *page_change(struct page *page, double change)
{
    return page_format(page, "%+.1f", fabs(change) < 0.05 ? 0 : change);
}

struct weighed {
    double weight;
    uint32_t index;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct weighed *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->index, b->index);
}

const uint32_t *page_rank(struct page *page, size_t count, double (*weight)(const void *items, size_t index),
                          const void *items, size_t *ranked)
{
    struct weighed *all = calloc(count + 1, sizeof *all);
    uint32_t *order = all ? arena_alloc(&page->arena, (count + 1) * sizeof *order) : NULL;
    *ranked = 0;
    page->failed |= !order;
    for (uint32_t i = 0; order && i < count; i++) {
        all[*ranked] = (struct weighed){weight(items, i), i};
        *ranked += all[*ranked].weight > 0;
    }
    array_sort(all, *ranked, sizeof *all, heaviest_first);
    for (size_t i = 0; i < *ranked; i++)
        order[i] = all[i].index;
    free(all);
    return order;
}

void page_free(struct page *page)
{
    free(page->blocks.items);
    out_free(&page->verbatim);
    arena_free(&page->arena);
    *page = (struct page){0};
}
