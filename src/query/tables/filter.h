/* Finds the rows of a table that hold some words, a slice at a time. */
#ifndef QUERY_TABLES_FILTER_H
#define QUERY_TABLES_FILTER_H

#include "query/tables/slice.h"

/* Lets only the rows pass whose cell in a column is exactly this text. Without a text, all pass. */
struct table_only {
    size_t column;
    const char *text;
};

/* Zeroed has not begun. */
struct table_filter {
    char *letters; /* which the words point into */
    ARRAY(const char *) words;
    size_t only_column;
    char *only_text; /* may be NULL */
    size_t row_count;

    /* The first `matches` of these have passed. Those from `next_candidate` on have passed an earlier, wider filter,
     * and are still to be tried, as are all of the table's rows from `next_row` on. */
    ARRAY(size_t) rows;
    size_t matches, next_candidate, next_row;
    size_t tried, to_try;
    size_t likely_column; /* where a word was found last */
};

/* Words that can only narrow the earlier ones are tried on what those have let through. `*is_changed` is set unless
 * they mean the same. This and the next return false when memory runs out. */
bool table_filter_set(struct table_filter *filter, const struct model_table *table, const char *text,
                      struct table_only only, bool *is_changed);
bool table_filter_advance(struct table_filter *filter, struct table_slice *slice);
/* Of the work; exactly 1 once it is done. */
double table_filter_share(const struct table_filter *filter);

/* The rows that have passed so far, in the table's order. */
size_t table_filter_count(const struct table_filter *filter);
size_t table_filter_row(const struct table_filter *filter, size_t place);

void table_filter_free(struct table_filter *filter);

#endif
