/* The files that have symbols, by the UUID of their image. Each is read when it is first needed. */
#ifndef APPLE_SYMBOLS_LIBRARY_H
#define APPLE_SYMBOLS_LIBRARY_H

#include "apple/file/source.h"
#include "apple/symbols/table.h"
#include "base/map.h"

/* Zeroed but for `source`, which takes its errors and warnings, is empty. */
struct symbol_library {
    struct kdebug_source *source;
    struct map by_uuid; /* to the best file, which leads to the others */
    struct arena arena;
    size_t given_count, given_used; /* of the images in the user's files */
};

#define SYMBOL_ARCHIVE_ENDING ".symbolsarchive"
/* Of an archive that an HTML page carries for a trace that is no bundle. */
#define SYMBOL_EXTRACT_ENDING ".symbolsextract"

/* Whether the name is a UUID with this ending. */
bool symbol_file_name_has_uuid(const char *name, const char *ending, uint8_t uuid[16]);

/* Adds the Mach-O file, or those and the extracts at any depth in the folder. */
bool symbol_library_add_path(struct symbol_library *library, const char *path);
/* What `archive` points to must outlive the library. */
bool symbol_library_add_archive(struct symbol_library *library, const uint8_t uuid[16], struct input archive);

/* Looks up the place `offset` bytes into a segment of an image. False if it has no name, or with an error. */
bool symbol_library_find(struct symbol_library *library, const uint8_t uuid[16], const char *segment, uint64_t offset,
                         struct symbol_hit *hit);

/* 0 if no file has that segment of the image. */
uint64_t symbol_library_segment_size(struct symbol_library *library, const uint8_t uuid[16], const char *segment);

/* Fills the empty table with the functions of the image that have been found so far (extract.h). It has no segments if
 * the image has not been asked for. Its texts are the library's. False when memory runs out. */
bool symbol_library_extract(const struct symbol_library *library, const uint8_t uuid[16], struct symbol_table *extract);

void symbol_library_free(struct symbol_library *library);

#endif
