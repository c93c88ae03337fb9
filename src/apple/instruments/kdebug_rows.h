/* The rows of the table `kdebug`, as the records that they were. Their timestamps are nanoseconds. */
#ifndef APPLE_INSTRUMENTS_KDEBUG_ROWS_H
#define APPLE_INSTRUMENTS_KDEBUG_ROWS_H

#include "apple/instruments/rows.h"

struct kdebug_columns {
    size_t cpu, class, subclass, code, function, arguments[4];
};

struct kdebug_columns kdebug_columns_of(const struct recorded_table *table);
tks_kdebug_record kdebug_record_of(const struct recorded_row *row, const struct kdebug_columns *columns);

#endif
