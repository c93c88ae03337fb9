/* Some of a model's labels. */
#ifndef MODEL_LABEL_SET_H
#define MODEL_LABEL_SET_H

#include "base/array.h"

#include <stdint.h>

struct label_set {
    bool *has; /* for each of the model's */
    ARRAY(size_t) sorted;
};

/* Both return false when memory runs out; the set must be freed either way. Add labels in rising order. */
static inline bool label_set_begin(struct label_set *set, size_t label_count)
{
    *set = (struct label_set){.has = calloc(label_count, sizeof *set->has)};
    return set->has != NULL;
}

static inline bool label_set_add(struct label_set *set, size_t label)
{
    return (set->has[label] = ARRAY_PUSH(&set->sorted, label));
}

static inline void label_set_free(struct label_set *set)
{
    free(set->has);
    free(set->sorted.items);
}

/* The place in `sorted` of the first label from `low` on. */
static inline size_t label_set_place(const struct label_set *set, size_t low)
{
    size_t place;
    PARTITION_POINT(place, set->sorted.count, i, set->sorted.items[i] < low);
    return place;
}

static inline bool label_set_has_any(const struct label_set *set, int64_t low, int64_t high)
{
    size_t place = label_set_place(set, (size_t)low);
    return place < set->sorted.count && set->sorted.items[place] <= (size_t)high;
}

#endif
