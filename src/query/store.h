/* A file of the user's own, which all viewers share. docs/viewer.md has the formats.
 *
 * A change is a request to add or remove one thing, applied to the file as it is now under a lock, so viewers that are
 * open at once lose nothing of each other's. What we do not understand in it is kept. */
#ifndef QUERY_STORE_H
#define QUERY_STORE_H

#include "query/json_members.h"
#include "query/queries.h"

struct store {
    const char *member; /* of the file's object; it holds the content */
    json_type type;
    /* Both get the file's whole object. */
    bool (*change)(const struct request *request, json_t *document);
    void (*write)(struct json_writer *json, json_t *document);
};

/* Replies with the content of the file `name`, after changing it if asked. */
bool store_answer(struct request *request, const struct store *store, const char *name, bool changes);

/* The whole object of the file `name`, to be released. NULL on failure. */
json_t *store_read(const struct store *store, const char *name, tks_error *error);
/* False if there is surely no file or folder of this name. */
bool store_may_hold(const char *name);

#endif
