#include "base/id_map.h"

static bool grow(struct id_map *map)
{
    struct id_map grown = {.count = map->count, .capacity = MAX(map->capacity * 2, 16)};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *id_map_probe(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

bool id_map_set(struct id_map *map, uint64_t key, void *value)
{
    if ((!map->entries || map->count * 2 >= map->capacity) && !grow(map))
        return false;
    struct id_entry *entry = id_map_probe(map, key);
    map->count += !entry->value;
    *entry = (struct id_entry){key, value};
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
