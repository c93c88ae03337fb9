#include "base/map.h"

#include "base/bytes.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t hash = mix(seed, size), rest = 0;
    for (; size >= 8; at += 8, size -= 8)
        hash = mix(hash, load64(at));
    if (size)
        memcpy(&rest, at, size);
    return mix(mix(hash, rest), 0);
}

static struct map_entry *probe(const struct map *map, const void *key, size_t key_size, uint64_t hash)
{
    for (size_t i = (size_t)hash;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key ||
            (entry->hash == hash && entry->key_size == key_size && memcmp(entry->key, key, key_size) == 0))
            return entry;
    }
}

static bool grow(struct map *map)
{
    struct map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    map->entries = calloc(map->capacity, sizeof *map->entries);
    if (!map->entries) {
        *map = old;
        return false;
    }
    for (size_t i = 0; i < old.capacity; i++) {
        const struct map_entry *entry = &old.entries[i];
        if (entry->key)
            *probe(map, entry->key, entry->key_size, entry->hash) = *entry;
    }
    free(old.entries);
    return true;
}

void *map_get(const struct map *map, const void *key, size_t key_size)
{
    return map->count ? probe(map, key, key_size, hash_bytes(0, key, key_size))->value : NULL;
}

struct map_entry *map_put(struct map *map, const void *key, size_t key_size)
{
    if (map->count * 2 >= map->capacity && !grow(map))
        return NULL;
    uint64_t hash = hash_bytes(0, key, key_size);
    struct map_entry *entry = probe(map, key, key_size, hash);
    if (!entry->key) {
        *entry = (struct map_entry){.key = arena_text(&map->keys, key, key_size), .key_size = key_size, .hash = hash};
        if (!entry->key)
            return NULL;
        map->count++;
    }
    return entry;
}

uint32_t *map_index(struct map *map, const void *key, size_t key_size)
{
    struct map_entry *entry = map_put(map, key, key_size);
    if (entry && !entry->value)
        entry->value = arena_copy(&map->keys, &(uint32_t){UINT32_MAX}, sizeof(uint32_t));
    return entry ? entry->value : NULL;
}

void map_free(struct map *map)
{
    free(map->entries);
    arena_free(&map->keys);
    *map = (struct map){0};
}
