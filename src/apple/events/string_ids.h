/* The strings that a trace names by id. Zeroed is empty.
 *
 * dyld retires an id before the event that uses it ends, and some ids are never retired. So strings are dropped by age
 * instead: the newest 4 MiB and more are kept. */
#ifndef APPLE_EVENTS_STRING_IDS_H
#define APPLE_EVENTS_STRING_IDS_H

#include "base/id_map.h"

struct kdebug_strings {
    struct kdebug_generation {
        struct id_map by_id;
        struct arena texts;
        size_t bytes;
    } newer, older;
};

/* False when memory runs out. */
bool kdebug_strings_set(struct kdebug_strings *strings, uint64_t id, const char *text);
/* "" if unknown. */
const char *kdebug_strings_get(const struct kdebug_strings *strings, uint64_t id);
void kdebug_strings_free(struct kdebug_strings *strings);

#endif
