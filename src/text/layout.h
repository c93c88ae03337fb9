/* Numbers, paragraphs and tables for people. */
#ifndef TEXT_LAYOUT_H
#define TEXT_LAYOUT_H

#include "base/out.h"

/* Room for a 64-bit number with its sign and commas. */
struct grouped {
    char text[28];
};

/* "1,234,567" */
struct grouped grouped(int64_t value);
struct grouped grouped_count(uint64_t count);

/* Writes at most `width` characters, ending a longer text in "..."; 0 is no limit. Returns how many it wrote. */
size_t out_clipped(struct out *out, const char *text, size_t width);
/* Writes a paragraph, broken at spaces, with each further line indented. */
void out_wrapped(struct out *out, const char *text, size_t indent);

enum { GRID_MAX_COLUMNS = 16 };

/* A table, filled cell by cell and row by row. Set `sides` and zero the rest. */
struct grid {
    const char *sides; /* a letter for each column: 'l' or 'r' */
    struct out cells;
};

PRINTF_LIKE(2) void grid_cell(struct grid *grid, const char *format, ...);
/* '|' separates them. */
void grid_headings(struct grid *grid, const char *headings);
/* Writes the table and frees it. Long texts are cut, except in the last column. */
void out_grid(struct out *out, struct grid *grid, size_t indent);

#endif
