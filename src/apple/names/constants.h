/* Named values of Darwin's enumerations and flags. */
#ifndef APPLE_NAMES_CONSTANTS_H
#define APPLE_NAMES_CONSTANTS_H

#include <stddef.h>
#include <stdint.h>

struct kdebug_constant {
    int64_t value;
    const char *name;
};

struct kdebug_constants {
    const char *name;
    const struct kdebug_constant *members; /* an enumeration's are sorted by value */
    size_t count;
    const char *no_flags; /* what to print for 0; NULL in an enumeration */
};

/* These return NULL if there is none. */
const struct kdebug_constants *kdebug_constants_named(const char *name, size_t length);
const char *kdebug_constant_name(const struct kdebug_constants *set, int64_t value);

#endif
