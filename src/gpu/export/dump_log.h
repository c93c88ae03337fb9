/* Rows of numbers that wait for their turn to be written. Each is kept as its difference from the row before, in as few
 * bytes as that needs: for most, one. */
#ifndef GPU_EXPORT_DUMP_LOG_H
#define GPU_EXPORT_DUMP_LOG_H

#include "base/array.h"

#include <stdint.h>

enum { DUMP_LOG_COLUMNS = 8 };

/* Zeroed is empty. free(log.bytes.items) ends it. */
struct dump_log {
    ARRAY(char) bytes;
    uint64_t last[DUMP_LOG_COLUMNS];
};

/* Zeroed, but for `log`, stands before the first row. */
struct dump_log_reader {
    const struct dump_log *log;
    size_t at;
    uint64_t row[DUMP_LOG_COLUMNS];
};

/* All rows of a log have the same number of columns. False when memory runs out. */
bool dump_log_add(struct dump_log *log, const uint64_t *row, size_t columns);
/* False after the last row. */
bool dump_log_next(struct dump_log_reader *reader, size_t columns);

#endif
