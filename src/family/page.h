/* A report for people, as blocks of text and tables. The terminal, the MCP server and the viewer all show these, so
 * they agree. Zeroed is empty. Lack of memory is remembered, and page_finish() tells of it. */
#ifndef FAMILY_PAGE_H
#define FAMILY_PAGE_H

#include "base/arena.h"
#include "base/out.h"

enum page_kind {
    PAGE_TITLE,
    PAGE_HEADING,
    PAGE_FINDING, /* a heading; `tone` is its severity */
    PAGE_TEXT,
    PAGE_CODE,  /* one line that is not wrapped */
    PAGE_TABLE, /* its text is the headings; rows follow it */
    PAGE_ROW,
    PAGE_VERBATIM, /* laid out already, with its own spaces and line ends. Consecutive ones run on */
};

/* How a stretch of verbatim text stands out, where there is colour. */
enum page_emphasis { PAGE_PLAIN, PAGE_STRONG, PAGE_FAINT, PAGE_ALARM };

/* How the viewer draws a table's rows, by their `bar`. The first cell of a row names it, the second is its figure, and
 * a third is a remark. A terminal always shows the table. */
enum page_chart {
    PAGE_NO_CHART,
    PAGE_SHARES, /* the rows are parts of a whole: one bar, with a key below it */
    PAGE_BARS,   /* a bar for each row, on one scale, which reaches at least to `high` */
};

/* Where a block leads in the viewer. Only the family knows what the members stand for: its viewer turns them into a
 * label and a stretch of a track. Either of the two may be missing. */
struct page_link {
    const void *subject; /* NULL: nowhere */
    uint32_t item;
    uint32_t lane;
    int64_t begin, end;
};

struct page_block {
    enum page_kind kind;
    const char *text;  /* tabs separate a row's cells */
    const char *sides; /* of a table: 'l' or 'r' for each column, or 'c' for code */
    const char *tone;  /* "low", "medium", "high", "better", "worse" or NULL */
    enum page_emphasis emphasis;
    unsigned indent;
    struct page_link link;
    double bar, low, high; /* of a row: a value to draw and its range, on one scale within the table */

    /* Only the viewer uses the rest. */
    enum page_chart chart; /* of a table */
    const char *style;     /* of a chart's row: the name of the model's style whose colour it has, or NULL */
    const char *section;   /* the key of a section of the Explain tab that a click opens, or NULL */
    const char *tab;       /* the title of a tab or a table that a click opens, or NULL */
    size_t version;        /* the baseline, from 1, that a click compares the shown trace with; or 0 */
    bool is_rest;          /* it stands for the rows that a table left out */
};

struct page {
    ARRAY(struct page_block) blocks;
    struct page_block spare; /* stands in for a block that could not be added */
    /* For text whose columns the family lays out itself. What is written here becomes a verbatim block. */
    struct out verbatim;
    enum page_emphasis emphasis; /* of that text */
    bool is_for_viewer;          /* long names have room there, and the flags of the command line mean nothing */
    /* What the viewer's timeline adds to the times of a link's lane, so that a text can name the same. May be NULL. */
    int64_t (*lane_shift)(const void *viewer, uint32_t lane);
    const void *viewer;
    struct arena arena;
    bool failed;
};

/* Each returns the new block, which moves when the next is added. */
PRINTF_LIKE(3) struct page_block *page_add(struct page *page, enum page_kind kind, const char *format, ...);
struct page_block *page_table(struct page *page, const char *sides, const char *headings);
/* Says how many rows a table left out, if any. */
void page_rest(struct page *page, size_t shown, size_t count);

/* Ends the verbatim text so far, and gives what follows this emphasis. */
void page_emphasise(struct page *page, enum page_emphasis emphasis);
/* Call this before the blocks are read. False if memory ran out at any time. */
bool page_finish(struct page *page);

/* Texts that last as long as the page. */
PRINTF_LIKE(2) const char *page_format(struct page *page, const char *format, ...);
const char *page_number(struct page *page, int64_t number);
const char *page_percent(struct page *page, double share); /* "-" for NaN */
/* "1 rank", "2,000 dispatches" */
const char *page_count(struct page *page, uint64_t count, const char *one, const char *many);
/* "+1.5" or "-1.5", and never "-0.0". */
const char *page_change(struct page *page, double change);

/* The indexes below `count` whose weight is above 0, heaviest first. Sets `*ranked` to how many there are. */
const uint32_t *page_rank(struct page *page, size_t count, double (*weight)(const void *items, size_t index),
                          const void *items, size_t *ranked);

void page_free(struct page *page);

#endif
