/* A keyed archive: a property list whose objects refer to each other by their places in one list. The functions that
 * give a value follow such a reference. All take NULL and values of the wrong kind, and then find nothing. */
#ifndef APPLE_INSTRUMENTS_KEYED_H
#define APPLE_INSTRUMENTS_KEYED_H

#include "apple/instruments/content.h"

struct keyed {
    const struct kdebug_value *top;
    ARRAY(const struct kdebug_value *) objects;
    uint64_t steps_left; /* many references to one large object must not take quadratic time */
    struct arena arena;
};

/* False with a warning, or with an error in the source. `keyed` must be freed either way. */
bool keyed_read(struct keyed *keyed, struct kdebug_source *source, const struct bundle_file *file);
void keyed_free(struct keyed *keyed);

/* A member of an object, or the value of a dictionary for this text. */
const struct kdebug_value *keyed_member(struct keyed *keyed, const struct kdebug_value *object, const char *key);
/* The value of a dictionary for this number. */
const struct kdebug_value *keyed_numbered(struct keyed *keyed, const struct kdebug_value *dictionary, uint64_t number);

/* Walks an array or a dictionary: `for (struct keyed_item item = keyed_items(...); keyed_next(keyed, &item);)`. */
struct keyed_item {
    const struct kdebug_value *key, *value;
    const struct kdebug_value *next_key, *next_value;
};
struct keyed_item keyed_items(struct keyed *keyed, const struct kdebug_value *container);
bool keyed_next(struct keyed *keyed, struct keyed_item *item);

/* Sets `members` to those that are named $0, $1 and so on, with NULL for any gap. False when memory runs out. */
typedef ARRAY(const struct kdebug_value *) keyed_members;
bool keyed_unnamed(struct keyed *keyed, const struct kdebug_value *object, keyed_members *members);

/* These also unwrap a mutable string or data. */
const char *keyed_text(struct keyed *keyed, const struct kdebug_value *value);
const struct kdebug_value *keyed_data(struct keyed *keyed, const struct kdebug_value *value);

#endif
