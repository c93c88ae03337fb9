/* Gathers the trace units by their tiles. */
#include "npu/view/events/view.h"

static int by_place(const void *a, const void *b)
{
    const struct event_unit *first = (*(const struct unit_summary *const *)a)->unit;
    const struct event_unit *second = (*(const struct unit_summary *const *)b)->unit;
    int order = COMPARE(event_place_rank(first->place), event_place_rank(second->place));
    return order != 0 ? order : COMPARE(first->packet_type, second->packet_type);
}

static bool is_same_tile(struct event_place a, struct event_place b)
{
    return a.column == b.column && a.row == b.row;
}

bool event_find_tiles(struct event_view *view)
{
    size_t count = view->summary->capture->units.count;
    const struct unit_summary **units = (const struct unit_summary **)arena_alloc(&view->arena, count * sizeof *units);
    if (!units)
        return false;
    for (size_t i = 0; i < count; i++)
        units[i] = &view->summary->units[i];
    array_sort((void *)units, count, sizeof *units, by_place);
    for (size_t i = 0; i < count; i++) {
        struct shown_tile tile = {.place = units[i]->unit->place, .units = &units[i], .core = units[i]->core};
        bool is_new = view->tiles.count == 0 || !is_same_tile(ARRAY_LAST(&view->tiles)->place, tile.place);
        if (is_new && !ARRAY_PUSH(&view->tiles, tile))
            return false;
        ARRAY_LAST(&view->tiles)->unit_count++;
    }
    return true;
}

const char *event_tile_name(struct page *texts, const struct shown_tile *tile)
{
    static const char *const kinds[MODULE_COUNT] = {[MODULE_CORE] = "Tile",
                                                    [MODULE_MEMORY] = "Tile",
                                                    [MODULE_MEMORY_TILE] = "Memory tile",
                                                    [MODULE_INTERFACE] = "Interface tile"};
    return page_format(texts, "%s %s", kinds[tile->place.module], page_tile(texts, tile->place));
}
