/* The map of a chip's tiles. It appears whole, so a reader never sees a part of it. */
#include "model/change.h"

static struct model_tile keep_tile(struct model *model, struct model_tile tile, size_t measure_count)
{
    tile.name = model_keep_text(model, tile.name);
    tile.verdict = model_keep_text(model, tile.verdict);
    for (size_t i = 0; i < measure_count; i++)
        tile.values[i].text = model_keep_text(model, tile.values[i].text);
    return tile;
}

void model_set_tile_map(struct model *model, const struct model_measure *measures, size_t measure_count,
                        const struct model_tile *tiles, size_t tile_count)
{
    struct model_tile_map *map = &model->tile_map;
    begin_change(model);
    /* After a lack of memory, a tile may have no track. */
    bool ok = !model->out_of_memory && ARRAY_RESERVE(&map->tiles, tile_count);
    if (ok) {
        map->measures = measures;
        map->measure_count = MIN(measure_count, MODEL_MAX_MEASURES);
        map->tiles.count = tile_count;
        for (size_t i = 0; i < tile_count; i++)
            map->tiles.items[i] = keep_tile(model, tiles[i], map->measure_count);
    }
    end_change(model, ok);
}
