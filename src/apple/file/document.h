/* The property lists and JSON inside a trace, as one kind of tree. */
#ifndef APPLE_FILE_DOCUMENT_H
#define APPLE_FILE_DOCUMENT_H

#include "base/arena.h"

enum { KDEBUG_MAX_DOCUMENT_DEPTH = 256, KDEBUG_VALUE_COST = 128 };

struct kdebug_value {
    enum {
        VALUE_NULL,
        VALUE_BOOL,
        VALUE_UNSIGNED,
        VALUE_NEGATIVE, /* `number` is its two's complement */
        VALUE_UID,      /* `number` is the index of an object in a keyed archive */
        VALUE_REAL,
        VALUE_DATE, /* `number` is signed microseconds since 1970 */
        VALUE_TEXT,
        VALUE_BYTES,
        VALUE_LIST,
        VALUE_OBJECT,
    } kind;
    uint32_t size;   /* of `bytes`, which a zero byte follows */
    const char *key; /* in an object */
    struct kdebug_value *next;
    union {
        uint64_t number;
        double real;
        const char *bytes;
        struct kdebug_value *first;
    };
};

/* These put the tree in `arena`, and take KDEBUG_VALUE_COST for each value, and the bytes of its texts, from `*budget`.
 * On failure the message goes on from a subject: "is not ...". */

/* Tells a property list from JSON by its content. */
struct kdebug_value *kdebug_document_parse(const uint8_t *bytes, size_t size, struct arena *arena, uint64_t *budget,
                                           tks_error *error);
struct kdebug_value *kdebug_plist_parse(const uint8_t *bytes, size_t size, struct arena *arena, uint64_t *budget,
                                        tks_error *error);
/* Stops after one value, and sets `*used` to its length. */
struct kdebug_value *kdebug_json_parse(const uint8_t *bytes, size_t size, size_t *used, struct arena *arena,
                                       uint64_t *budget, tks_error *error);

/* All of these take NULL, and values of the wrong kind. */
struct kdebug_value *kdebug_first(const struct kdebug_value *list_or_object);
struct kdebug_value *kdebug_member(const struct kdebug_value *object, const char *key);
/* At any depth. */
const struct kdebug_value *kdebug_search(const struct kdebug_value *value, const char *key);
const char *kdebug_text(const struct kdebug_value *value, const char *otherwise);
uint64_t kdebug_number(const struct kdebug_value *value, uint64_t otherwise);

#endif
