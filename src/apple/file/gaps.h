/* Zeros and garbage where records or chunks should be: finding where they end, and telling the user. */
#ifndef APPLE_FILE_GAPS_H
#define APPLE_FILE_GAPS_H

#include "apple/file/container.h"

/* How many of the `count` records at `at` raise no doubt, up to the first that does. */
size_t kdebug_count_ordinary(const struct kdebug_container *container, const uint8_t *at, size_t count);

/* Looks closer at a doubtful record that is next in the source. If it is none, this goes to the next real one or to
 * the end of the records, warns, and returns true. */
bool kdebug_skip_gap(struct kdebug_container *container);

/* For zeros in place of a chunk's header, which is next in the source. Goes to the next header, but not past `end`. */
void kdebug_skip_to_chunk(struct kdebug_container *container, uint64_t end);

/* Counts a gap from `start` to `end`, and warns that it is left out. */
void kdebug_note_gap(struct kdebug_container *container, uint64_t start, uint64_t end, const char *what);

#define KDEBUG_ZEROS "are zeros, as an interrupted copy leaves them"

#endif
