/* The map of a chip's tiles. */
#include "query/queries.h"

static void write_tile(struct json_writer *json, const struct model_tile *tile, size_t measure_count)
{
    jw_object(json, NULL);
    jw_u64(json, "column", tile->column);
    jw_u64(json, "row", tile->row);
    jw_string(json, "name", tile->name);
    jw_string(json, "verdict", tile->verdict);
    jw_u64(json, "track", tile->track->id);
    jw_array(json, "values");
    for (size_t i = 0; i < measure_count; i++) {
        jw_object(json, NULL);
        jw_double(json, "share", tile->values[i].share);
        jw_string(json, "text", tile->values[i].text);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_end_object(json);
}

bool query_tile_map(struct request *request)
{
    const struct model_tile_map *map = &request->model->tile_map;
    struct json_writer *json = &request->json;
    jw_array(json, "measures");
    for (size_t i = 0; i < map->measure_count; i++) {
        jw_object(json, NULL);
        jw_string(json, "name", map->measures[i].name);
        jw_string(json, "meaning", map->measures[i].meaning);
        jw_string(json, "color", map->measures[i].color);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_array(json, "tiles");
    for (size_t i = 0; i < map->tiles.count; i++)
        write_tile(json, &map->tiles.items[i], map->measure_count);
    jw_end_array(json);
    return true;
}
