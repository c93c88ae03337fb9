/* A hash map from 64-bit numbers to pointers that are not NULL, fast enough to ask for every record. Zeroed is empty.
 */
#ifndef BASE_ID_MAP_H
#define BASE_ID_MAP_H

#include "base/arena.h"

struct id_entry {
    uint64_t key;
    void *value; /* NULL in an unused entry */
};

struct id_map {
    struct id_entry *entries;
    size_t count, capacity;
    uint64_t multiplier;
    unsigned shift;
};

static inline size_t id_map_home(const struct id_map *map, uint64_t key)
{
    return (size_t)(key * map->multiplier >> map->shift);
}

static inline struct id_entry *id_map_probe(const struct id_map *map, uint64_t key)
{
    size_t i = id_map_home(map, key);
    while (map->entries[i].value && map->entries[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->entries[i];
}

static inline void *id_map_get(const struct id_map *map, uint64_t key)
{
    return map->entries ? id_map_probe(map, key)->value : NULL;
}

/* False when memory runs out. */
bool id_map_set(struct id_map *map, uint64_t key, void *value);
/* The key's value, which is `size` zero bytes of `arena` at first. NULL when memory runs out. */
void *id_map_obtain(struct id_map *map, uint64_t key, struct arena *arena, size_t size);
void id_map_remove(struct id_map *map, uint64_t key);
/* The `count` values as a new array in `arena`, sorted by a comparison of pointers to them. */
void *id_map_sorted(const struct id_map *map, struct arena *arena, int (*compare)(const void *, const void *));
void id_map_free(struct id_map *map);

#endif
