#include "apple/events/string_ids.h"

#include <string.h>

enum { GENERATION_BYTES = 4 << 20, ENTRY_BYTES = 64 };

static void free_generation(struct kdebug_generation *generation)
{
    id_map_free(&generation->by_id);
    arena_free(&generation->texts);
}

bool kdebug_strings_set(struct kdebug_strings *strings, uint64_t id, const char *text)
{
    if (strings->newer.bytes > GENERATION_BYTES) {
        free_generation(&strings->older);
        strings->older = strings->newer;
        strings->newer = (struct kdebug_generation){0};
    }
    size_t length = strlen(text);
    char *copy = arena_text(&strings->newer.texts, text, length);
    strings->newer.bytes += length + ENTRY_BYTES;
    return copy && id_map_set(&strings->newer.by_id, id, copy);
}

const char *kdebug_strings_get(const struct kdebug_strings *strings, uint64_t id)
{
    const char *text = id_map_get(&strings->newer.by_id, id);
    text = text ? text : id_map_get(&strings->older.by_id, id);
    return text && id ? text : "";
}

void kdebug_strings_free(struct kdebug_strings *strings)
{
    free_generation(&strings->newer);
    free_generation(&strings->older);
}
