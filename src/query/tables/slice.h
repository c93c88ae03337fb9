/* The work that one request may do on a table. It is counted and not timed, so that the slices are the same on every
 * machine. A unit is about a nanosecond. */
#ifndef QUERY_TABLES_SLICE_H
#define QUERY_TABLES_SLICE_H

#include "model/model.h"

enum { SLICE_WORK = 10000000, CELL_WORK = 50, LETTER_WORK = 2 };

struct table_slice {
    const struct model_table *table;
    int64_t work_left;
    struct out text; /* of the cell that was read last */
};

struct table_cell {
    const char *text; /* until the next cell is read; empty once memory has run out */
    size_t length;
    double number;
};

static inline struct table_cell table_slice_read(struct table_slice *slice, size_t row, size_t column)
{
    slice->text.text.count = 0;
    double number = slice->table->cell(slice->table->context, row, column, &slice->text);
    size_t length = slice->text.text.count;
    out_char(&slice->text, '\0');
    slice->work_left -= CELL_WORK + LETTER_WORK * (int64_t)length;
    if (slice->text.failed)
        return (struct table_cell){"", 0, number};
    return (struct table_cell){slice->text.text.items, length, number};
}

#endif
