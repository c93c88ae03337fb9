#include "api/families.h"

#define FAMILY(name) extern const struct trace_family name;
#include "api/families.def"
#undef FAMILY

static const struct trace_family *const families[] = {
#define FAMILY(name) &(name),
#include "api/families.def" /* NOLINT(readability-duplicate-include): once to declare each, once to list it */
    NULL,
};

size_t family_count(void)
{
    return COUNT_OF(families) - 1;
}

const struct trace_family *family_at(size_t index)
{
    return index < family_count() ? families[index] : NULL;
}
