/* The rows of a table that pass a filter, in the order of a column. A table can have tens of millions of rows, so this
 * is worked out a slice at a time, and the wish may change between any two slices. */
#ifndef QUERY_TABLES_ORDER_H
#define QUERY_TABLES_ORDER_H

#include "query/tables/filter.h"

struct table_wish {
    const char *filter; /* words between spaces; each must be in some cell of a row */
    size_t column;      /* to sort by; SIZE_MAX is none */
    bool is_descending;
    struct table_only only;
};

struct table_progress {
    enum { TABLE_FILTERING, TABLE_SORTING, TABLE_FINISHED } stage;
    double share; /* of that stage, from 0 to 1 */
};

/* It must get the same table in each call, with the model locked. */
struct table_order;

/* NULL when memory runs out. */
struct table_order *table_order_new(void);
/* Takes NULL. */
void table_order_free(struct table_order *order);

/* Does one slice of what is left to do for this wish. Of the work for earlier wishes it keeps what still holds. False
 * when memory runs out, and then the order can only be freed. */
bool table_order_advance(struct table_order *order, const struct model_table *table, struct table_wish wish,
                         struct table_progress *progress);

/* Of the rows that have passed the filter so far. */
size_t table_order_count(const struct table_order *order);
/* Whether those have their places. They do unless a sort is still to finish. */
bool table_order_has_places(const struct table_order *order);
size_t table_order_row(const struct table_order *order, size_t place);

#endif
