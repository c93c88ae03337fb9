/* A hash map from byte strings to pointers. Zeroed is empty. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/arena.h"

struct map_entry {
    const void *key; /* the map's own copy: aligned, followed by a zero byte, and in place until map_free() */
    size_t key_size;
    uint64_t hash;
    void *value;
};

struct map {
    struct map_entry *entries; /* those with a NULL key are unused */
    size_t count, capacity;
    struct arena keys;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const void *key, size_t key_size);
/* Finds the entry, or adds it with a NULL value. It moves at the next addition. NULL when memory runs out. */
struct map_entry *map_put(struct map *map, const void *key, size_t key_size);
/* For a map to indexes: the key's own, which stays in place and starts as UINT32_MAX. NULL when memory runs out. */
uint32_t *map_index(struct map *map, const void *key, size_t key_size);
void map_free(struct map *map);

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

#endif
