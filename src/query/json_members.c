#include "query/json_members.h"

#include <math.h>

double number_of_json(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *read_text(const void *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static double read_number(const void *object, const char *name)
{
    return number_of_json(json_object_get(object, name));
}

static bool is_true(const void *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}

static size_t list_length(const void *object, const char *name)
{
    return json_array_size(json_object_get(object, name));
}

static double list_number(const void *object, const char *name, size_t place)
{
    const json_t *list = json_object_get(object, name);
    return number_of_json(json_array_get(list, place));
}

struct members members_of(const json_t *object)
{
    static const struct member_reader reader = {read_text, read_number, is_true, list_length, list_number};
    return (struct members){&reader, object};
}

struct members members_within(struct members members, const char *name)
{
    return members_of(json_object_get(members.object, name));
}
