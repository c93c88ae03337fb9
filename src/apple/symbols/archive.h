/* The .symbolsarchive files of an Instruments bundle. Each has the sampled functions of one image. */
#ifndef APPLE_SYMBOLS_ARCHIVE_H
#define APPLE_SYMBOLS_ARCHIVE_H

#include "apple/symbols/table.h"
#include "base/out.h"

/* The table points into `bytes`, which a zero byte must follow. On failure the message goes on from a subject. */
bool symbol_archive_parse(const uint8_t *bytes, size_t size, struct symbol_table *table, tks_error *error);

/* Writes an archive that the function above reads as this table. Its addresses must have 32 bits. */
void symbol_archive_write(struct out *out, const struct symbol_table *table);

#endif
