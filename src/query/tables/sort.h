/* Sorts the rows of a filter by a column, a slice at a time. qsort() cannot pause, so this is a merge sort that keeps
 * its place. Equal cells stay in the table's order, and cells without a number come last in either direction. */
#ifndef QUERY_TABLES_SORT_H
#define QUERY_TABLES_SORT_H

#include "query/tables/filter.h"

struct sort_key {
    union {
        double number;
        const char *text;
    };
    size_t row;
};

/* Zeroed has not begun. */
struct table_sort {
    struct sort_key *keys; /* in order, once it is done */
    size_t count, keys_read;
    bool is_by_text, is_descending;
    bool is_shuffled; /* some key that has been read belongs before an earlier one */
    struct arena texts;
    const char **recent_texts; /* by their hash, so that most equal texts share one copy */

    /* A pass merges each two runs of `run_length` keys into `merged`. */
    struct sort_key *merged;
    size_t run_length, passes_done;
    size_t written;
    size_t left, left_end, right, right_end; /* what remains of the two runs at hand */
};

/* The filter must be done, and all but the slice must be the same in each call. False when memory runs out. */
bool table_sort_advance(struct table_sort *sort, const struct table_filter *filter, size_t column, bool is_descending,
                        struct table_slice *slice);
/* Of the work; exactly 1 once it is done. */
double table_sort_share(const struct table_sort *sort);
void table_sort_free(struct table_sort *sort);

#endif
