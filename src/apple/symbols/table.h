/* The functions, inlined calls and source lines of an image, by address. Zeroed is empty. */
#ifndef APPLE_SYMBOLS_TABLE_H
#define APPLE_SYMBOLS_TABLE_H

#include "base/array.h"

#include <stdint.h>

/* Its texts belong to whoever filled the table. */
struct symbol_range {
    uint64_t start, end;
    const char *name; /* of a function, as it is stored */
    const char *file; /* of a line, or of the call that was inlined. May be NULL */
    uint32_t line;
    uint32_t order;    /* of two inlined calls with one range, the outer has the lower */
    const char *image; /* the path of a function's image, in a table that spans several; otherwise NULL */
    bool was_found;    /* a library has given this function for an address */
};

typedef ARRAY(struct symbol_range) symbol_ranges;

enum { SEGMENT_NAME_BYTES = 16 };

struct symbol_segment {
    char name[SEGMENT_NAME_BYTES + 1];
    uint64_t address, size;
};

struct symbol_table {
    ARRAY(struct symbol_segment) segments;
    symbol_ranges functions, inlined, lines;
};

/* Call it once the table is filled. */
void symbol_table_sort(struct symbol_table *table);
void symbol_table_free(struct symbol_table *table);

/* NULL if there is none of that name. */
const struct symbol_segment *symbol_table_segment(const struct symbol_table *table, const char *name);

enum { SYMBOL_MAX_INLINED = 128 };

/* What a table knows of one address. */
struct symbol_hit {
    const struct symbol_range *function;
    uint64_t offset;                                        /* from its start */
    const struct symbol_range *line;                        /* may be NULL */
    const struct symbol_range *inlined[SYMBOL_MAX_INLINED]; /* the innermost first */
    size_t inlined_count;
};

/* False if no function holds the address. */
bool symbol_table_find(const struct symbol_table *table, uint64_t address, struct symbol_hit *hit);

#endif
