/* Streams a JSON file of any size through a callback, which sees each value with the path that leads to it. */
#ifndef TEXT_JSON_READ_H
#define TEXT_JSON_READ_H

#include "os/input.h"

enum { JSON_MAX_DEPTH = 96, JSON_MAX_KEY = 255, JSON_MAX_ROW = 16, JSON_MAX_TOKEN_MIB = 4 };

enum json_kind {
    JSON_IS_NULL,
    JSON_IS_BOOL,
    JSON_IS_INTEGER,
    JSON_IS_REAL, /* its value is not read */
    JSON_IS_STRING,
    JSON_IS_OBJECT, /* before its members */
    JSON_IS_ARRAY,
    JSON_IS_END, /* after the members of either, with the same path */
    JSON_IS_ROW, /* see JSON_ROWS */
};

struct json_level {
    char key[JSON_MAX_KEY + 1]; /* "" in an array; a longer key is cut */
    size_t index;
};

struct json_item {
    enum json_kind kind;
    unsigned depth; /* 0 for the top value */
    struct json_level path[JSON_MAX_DEPTH];
    uint64_t offset;  /* of an array's bracket in the file */
    int64_t integer;  /* also a bool's value. One above INT64_MAX wraps, so a cast to uint64_t gives it back */
    const char *text; /* a string, terminated */
    int64_t row[JSON_MAX_ROW];
    size_t row_length; /* further numbers are dropped */
};

enum json_verdict {
    JSON_GO_ON,
    JSON_ROWS, /* for an array: its members are arrays of integers; give each as one JSON_IS_ROW, quickly */
    JSON_SKIP, /* for an array: its members are of no use; those made of arrays and integers may be passed over */
    JSON_DONE,
    JSON_FAILED, /* the callback has filled the error */
};

typedef enum json_verdict json_visit_fn(void *user, const struct json_item *item, tks_error *error);

/* Visits the value that starts at `offset`; 0 is the whole file. Strings may hold invalid UTF-8. On bad syntax all
 * before it has been visited, and the error names the file and the offset. */
bool json_read(struct input input, uint64_t offset, json_visit_fn *visit, void *user, tks_error *error);

/* Whether the item's path is `pattern`: keys joined by '/', with '*' for any key or array index. */
bool json_at(const struct json_item *item, const char *pattern);

#endif
