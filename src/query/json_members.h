/* A JSON object as the members of a request. */
#ifndef QUERY_JSON_MEMBERS_H
#define QUERY_JSON_MEMBERS_H

#include "family/members.h"

#include <jansson.h>

/* `object` may be NULL or another kind of value, and then has no members. */
struct members members_of(const json_t *object);
/* The member that is itself an object. Its `object` is NULL if it is absent. */
struct members members_within(struct members members, const char *name);

/* NaN unless the value is a number. It may be NULL. */
double number_of_json(const json_t *value);

#endif
