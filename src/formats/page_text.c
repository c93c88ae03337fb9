#include "formats/page_text.h"

#include "text/layout.h"

#include <string.h>

enum { TITLE_WIDTH = 160 };

/* Returns the block after its rows. A column that no row fills is left out. */
static const struct page_block *out_table(struct out *out, const struct page_block *table, const struct page_block *end)
{
    const struct page_block *after = table + 1;
    size_t columns = strlen(table->sides), kept = 0;
    bool is_filled[GRID_MAX_COLUMNS] = {0};
    char sides[GRID_MAX_COLUMNS + 1] = "";
    for (; after != end && after->kind == PAGE_ROW; after++) {
        const char *cell = after->text;
        for (size_t column = 0, length; column < columns; column++, cell += length + (cell[length] == '\t'))
            is_filled[column] |= (length = strcspn(cell, "\t")) > 0;
    }
    for (size_t column = 0; column < columns; column++)
        if (is_filled[column])
            sides[kept++] = table->sides[column];
    struct grid grid = {.sides = sides};
    for (const struct page_block *row = table; row != after; row++) {
        const char *cell = row->text;
        for (size_t column = 0, length; column < columns; column++, cell += length + (cell[length] == '\t')) {
            length = strcspn(cell, "\t");
            if (is_filled[column])
                grid_cell(&grid, "%.*s", (int)length, cell);
        }
    }
    out_grid(out, &grid, 2);
    return after;
}

void out_page(struct out *out, const struct page *page)
{
    const struct page_block *first = page->blocks.items, *end = first ? first + page->blocks.count : NULL;
    for (const struct page_block *block = first; block != end;) {
        bool follows_table = block != first && block[-1].kind == PAGE_ROW;
        bool heads = block->kind <= PAGE_FINDING && block != first && block[-1].kind != PAGE_HEADING;
        if (heads || (block->kind == PAGE_TABLE && (follows_table || (block != first && block[-1].kind == PAGE_TEXT))))
            out_char(out, '\n');
        if (block->kind == PAGE_TABLE) {
            block = out_table(out, block, end);
            continue;
        }
        size_t indent = block->kind <= PAGE_HEADING ? 0 : 2 + 3 * (size_t)block->indent;
        out_repeat(out, ' ', indent);
        if (block->kind == PAGE_TEXT || block->kind == PAGE_FINDING) {
            out_wrapped(out, block->text, indent);
        } else {
            out_clipped(out, block->text, TITLE_WIDTH);
            out_char(out, '\n');
        }
        block++;
    }
}
