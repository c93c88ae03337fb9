/* The source lines and inlined calls in the DWARF of a dSYM. */
#ifndef APPLE_SYMBOLS_DSYM_H
#define APPLE_SYMBOLS_DSYM_H

#include "apple/symbols/macho.h"

/* NULL, with an error, if the DWARF cannot be read, or if this build lacks libdw. */
struct dsym *dsym_open(const struct macho_image *image, const struct macho_contents *contents, tks_error *error);
/* Takes NULL. */
void dsym_close(struct dsym *dsym);

/* Sets `*table` to that of the unit that holds the address, or to NULL. False when memory runs out. */
bool dsym_table_at(struct dsym *dsym, uint64_t address, const struct symbol_table **table);
/* The table of each unit in turn, which is empty until an address has fallen into it. NULL past the last; takes NULL.
 */
const struct symbol_table *dsym_table_numbered(const struct dsym *dsym, size_t number);

#endif
