#include "query/table_row.h"

static void write_cells(struct json_writer *json, const struct model_table *table, size_t row, struct out *scratch)
{
    jw_array(json, "cells");
    for (size_t column = 0; column < table->column_count; column++) {
        scratch->text.count = 0;
        table->cell(table->context, row, column, scratch);
        const char *text = out_string(scratch);
        jw_string(json, NULL, text ? text : "");
    }
    jw_end_array(json);
}

static void write_place(struct json_writer *json, const struct model_place *place)
{
    jw_object(json, "place");
    if (place->track)
        jw_u64(json, "track", place->track->id);
    jw_i64(json, "start", place->start + (place->track ? place->track->shift : 0));
    jw_i64(json, "duration", place->end - place->start);
    jw_end_object(json);
}

void write_table_row(struct json_writer *json, const struct model_table *table, size_t row, struct out *scratch)
{
    struct model_place place = {0};
    jw_object(json, NULL);
    write_cells(json, table, row, scratch);
    if (table->place && table->place(table->context, row, &place))
        write_place(json, &place);
    jw_end_object(json);
}
