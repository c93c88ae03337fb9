/* An extract is a table with only those functions of an image that have been found for an address, each with all its
 * inlined calls and lines. Its segments lie back to back from 0, so that an archive can hold it. */
#ifndef APPLE_SYMBOLS_EXTRACT_H
#define APPLE_SYMBOLS_EXTRACT_H

#include "apple/symbols/table.h"

/* These give false when memory runs out. */

/* Those of the image's segments that the extract does not have yet. */
bool extract_add_segments(struct symbol_table *extract, const struct symbol_table *image);
/* `image` has the segments that the addresses of `table` lie in. */
bool extract_add_found(struct symbol_table *extract, const struct symbol_table *table,
                       const struct symbol_table *image);

#endif
