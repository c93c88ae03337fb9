/* The named values of a viewer's request or of a tool's call. They arrive as JSON, which only the program parses. */
#ifndef FAMILY_MEMBERS_H
#define FAMILY_MEMBERS_H

#include <stdbool.h>
#include <stddef.h>

/* Each takes the object, which may be NULL, and the name of a member. */
struct member_reader {
    /* NULL unless the member is a text. */
    const char *(*text)(const void *object, const char *name);
    /* NaN unless the member is a number. */
    double (*number)(const void *object, const char *name);
    bool (*is_true)(const void *object, const char *name);
    /* 0 unless the member is a list. */
    size_t (*list_length)(const void *object, const char *name);
    /* NaN unless the member is a list with a number at that place. */
    double (*list_number)(const void *object, const char *name, size_t place);
};

struct members {
    const struct member_reader *reader;
    const void *object;
};

#endif
