/* A store: a folder in a bundle with rows of one table. Its schema names the columns, and its descriptor lays them out.
 */
#ifndef APPLE_INSTRUMENTS_STORE_H
#define APPLE_INSTRUMENTS_STORE_H

#include "apple/instruments/recording.h"

/* Where a column lies in a row. */
struct store_field {
    size_t column; /* in the table */
    uint32_t first_bit, bit_count;
};

enum { MAX_ROW_BYTES = 4096 };

struct store {
    const struct bundle_file *rows;
    bool has_row_count; /* without one, the rows end at the first that is all zero */
    uint64_t row_count;
    uint32_t row_bytes;
    size_t field_count;
    struct store_field fields[];
};

/* Adds the store to its table. One that cannot be used is left out, with a warning. */
void store_add(struct recording *recording, const char *folder);

#endif
