/* Memory that is freed all at once. Zeroed is empty. Every function returns NULL when memory runs out. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"

struct arena {
    struct arena_block *newest;
    size_t free_bytes;
    bool failed; /* one of them has returned NULL */
};

/* Zeroed, and aligned for any integer or pointer. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* A terminated copy of `length` bytes. */
char *arena_text(struct arena *arena, const char *text, size_t length);
char *arena_string(struct arena *arena, const char *text);
PRINTF_LIKE(2) char *arena_format(struct arena *arena, const char *format, ...);
void arena_free(struct arena *arena);

#endif
