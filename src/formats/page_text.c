#include "formats/page_text.h"

#include "text/layout.h"

#include <string.h>

enum { TITLE_WIDTH = 160, TEXT_INDENT = 2, INDENT_STEP = 3 };

/* Returns the length of the cell at `*at`, and moves on to the next. */
static size_t take_cell(const char **at)
{
    size_t length = strcspn(*at, "\t");
    *at += length;
    if (**at == '\t')
        ++*at;
    return length;
}

/* Returns the block after its rows. A column that no row fills is left out. */
static const struct page_block *out_table(struct out *out, const struct page_block *table, const struct page_block *end)
{
    const struct page_block *after = table + 1;
    size_t columns = strlen(table->sides), kept = 0;
    bool is_filled[GRID_MAX_COLUMNS] = {0};
    char sides[GRID_MAX_COLUMNS + 1] = "";
    for (; after != end && after->kind == PAGE_ROW; after++) {
        const char *at = after->text;
        for (size_t column = 0; column < columns; column++)
            is_filled[column] |= take_cell(&at) > 0;
    }
    for (size_t column = 0; column < columns; column++)
        if (is_filled[column])
            sides[kept++] = table->sides[column];
    struct grid grid = {.sides = sides};
    for (const struct page_block *row = table; row != after; row++) {
        const char *at = row->text;
        for (size_t column = 0; column < columns; column++) {
            const char *cell = at;
            size_t length = take_cell(&at);
            if (is_filled[column])
                grid_cell(&grid, "%.*s", (int)length, cell);
        }
    }
    out_grid(out, &grid, TEXT_INDENT);
    return after;
}

static void out_verbatim(struct out *out, const struct page_block *block, bool has_colour)
{
    static const char *const codes[] = {[PAGE_STRONG] = "\033[1m", [PAGE_FAINT] = "\033[2m", [PAGE_ALARM] = "\033[31m"};
    bool stands_out = has_colour && block->emphasis != PAGE_PLAIN;
    if (stands_out)
        out_text(out, codes[block->emphasis]);
    out_text(out, block->text);
    if (stands_out)
        out_text(out, "\033[0m");
}

static void out_line(struct out *out, const struct page_block *block)
{
    size_t indent = block->kind <= PAGE_HEADING ? 0 : TEXT_INDENT + INDENT_STEP * (size_t)block->indent;
    out_repeat(out, ' ', indent);
    if (block->kind == PAGE_TEXT || block->kind == PAGE_FINDING) {
        out_wrapped(out, block->text, indent);
    } else {
        out_clipped(out, block->text, TITLE_WIDTH);
        out_char(out, '\n');
    }
}

static bool has_gap_between(enum page_kind before, enum page_kind after)
{
    if (after == PAGE_TABLE)
        return before == PAGE_ROW || before == PAGE_TEXT;
    return after <= PAGE_FINDING && before != PAGE_HEADING;
}

void out_page(struct out *out, const struct page *page, bool has_colour)
{
    const struct page_block *first = page->blocks.items, *end = first ? first + page->blocks.count : NULL;
    for (const struct page_block *block = first; block != end;) {
        if (block != first && has_gap_between(block[-1].kind, block->kind))
            out_char(out, '\n');
        if (block->kind == PAGE_TABLE) {
            block = out_table(out, block, end);
            continue;
        }
        if (block->kind == PAGE_VERBATIM)
            out_verbatim(out, block, has_colour);
        else
            out_line(out, block);
        block++;
    }
}

static bool write_page(void *user, const struct page *page)
{
    struct text_pages *pages = user;
    if (pages->count > 0)
        out_char(pages->out, '\n');
    pages->count++;
    out_page(pages->out, page, pages->has_colour);
    return out_flush(pages->out);
}

struct report_sink text_pages_sink(struct text_pages *pages)
{
    return (struct report_sink){.take_page = write_page, .user = pages, .out = pages->out};
}
