#include "base/id_map.h"

#include "base/map.h"

/* The golden ratio spreads ids that count up evenly. Only ids that were chosen to collide stray this far with it. */
static const uint64_t GOLDEN_RATIO = UINT64_C(0x9e3779b97f4a7c15);
enum { FARTHEST_FROM_HOME = 128 };

static bool rebuild(struct id_map *map, size_t capacity, uint64_t multiplier)
{
    capacity = MAX(capacity, 16);
    struct id_map built = {calloc(capacity, sizeof *built.entries), map->count, capacity, multiplier,
                           (unsigned)__builtin_clzll(capacity) + 1};
    if (!built.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *id_map_probe(&built, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = built;
    return true;
}

bool id_map_set(struct id_map *map, uint64_t key, void *value)
{
    if ((!map->entries || map->count * 2 >= map->capacity) &&
        !rebuild(map, map->capacity * 2, map->entries ? map->multiplier : GOLDEN_RATIO))
        return false;
    struct id_entry *entry = id_map_probe(map, key);
    size_t distance = ((size_t)(entry - map->entries) - id_map_home(map, key)) & (map->capacity - 1);
    map->count += !entry->value;
    *entry = (struct id_entry){key, value};
    /* A file cannot know an address of ours. If memory is short, the map stays as it is, only slower. */
    if (distance > FARTHEST_FROM_HOME)
        rebuild(map, map->capacity, hash_bytes(map->multiplier, &map->entries, sizeof(void *)) | 1);
    return true;
}

void *id_map_obtain(struct id_map *map, uint64_t key, struct arena *arena, size_t size)
{
    void *value = id_map_get(map, key);
    if (value)
        return value;
    value = arena_alloc(arena, size);
    return value && id_map_set(map, key, value) ? value : NULL;
}

void id_map_remove(struct id_map *map, uint64_t key)
{
    if (!id_map_get(map, key))
        return;
    /* Later entries move up into the hole, unless that would put them before their home. */
    size_t mask = map->capacity - 1, hole = (size_t)(id_map_probe(map, key) - map->entries);
    for (size_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
        if (((i - id_map_home(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole].value = NULL;
    map->count--;
}

void *id_map_sorted(const struct id_map *map, struct arena *arena, int (*compare)(const void *, const void *))
{
    void **values = arena_alloc(arena, (map->count + 1) * sizeof *values);
    if (!values)
        return NULL;
    for (size_t i = 0, count = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            values[count++] = map->entries[i].value;
    array_sort(values, map->count, sizeof *values, compare);
    return values;
}

void id_map_free(struct id_map *map)
{
    free(map->entries);
    *map = (struct id_map){0};
}
