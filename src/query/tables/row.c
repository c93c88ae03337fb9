#include "query/tables/row.h"

#include "base/text.h"
#include "model/row_details.h"
#include "query/queries.h"

/* Lasts until the next use of `scratch`. */
static const char *text_of_cell(const struct model_table *table, size_t row, size_t column, struct out *scratch)
{
    scratch->text.count = 0;
    table->cell(table->context, row, column, scratch);
    const char *text = out_string(scratch);
    return text ? text : "";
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
    jw_u64(json, "id", row);
    jw_array(json, "cells");
    for (size_t column = 0; column < table->column_count; column++)
        jw_string(json, NULL, text_of_cell(table, row, column, scratch));
    jw_end_array(json);
    if (table->is_total && table->is_total(table->context, row))
        jw_bool(json, "isTotal", true);
    if (table->place && table->place(table->context, row, &place))
        write_place(json, &place);
    jw_end_object(json);
}

static bool has_fact(const struct model_details *details, const char *name)
{
    for (size_t i = 0; i < details->facts.count; i++)
        if (text_equal(details->facts.items[i].name, name))
            return true;
    return false;
}

static void write_fact(struct json_writer *json, const char *name, const char *value)
{
    jw_strings(json, NULL, (const char *[]){name, value}, 2);
}

/* False when memory runs out. */
static bool write_facts(struct json_writer *json, const struct model_table *table, size_t row,
                        const struct model_details *more)
{
    struct out scratch = {0};
    jw_array(json, "facts");
    for (size_t column = 0; column < table->column_count; column++)
        if (!has_fact(more, table->columns[column].name))
            write_fact(json, table->columns[column].name, text_of_cell(table, row, column, &scratch));
    for (size_t i = 0; i < more->facts.count; i++)
        write_fact(json, more->facts.items[i].name, more->facts.items[i].value);
    jw_end_array(json);
    bool ok = !scratch.failed;
    out_free(&scratch);
    return ok;
}

static void write_leads(struct json_writer *json, const struct model_row_details *details)
{
    if (details->lead)
        jw_string(json, "lead", details->lead);
    if (details->has_place)
        write_place(json, &details->place);
    else if (details->place.track)
        jw_u64(json, "track", details->place.track->id);
    if (details->has_slice) {
        jw_object(json, "sliceId");
        jw_u64(json, "track", details->slice.track);
        jw_u64(json, "level", details->slice.level);
        jw_u64(json, "index", details->slice.index);
        jw_end_object(json);
    }
    jw_array(json, "links");
    for (size_t i = 0; i < details->link_count; i++) {
        const struct model_row_link *link = &details->links[i];
        jw_object(json, NULL);
        jw_string(json, "text", link->text);
        jw_string(json, "table", link->table);
        jw_u64(json, "column", link->column);
        jw_string(json, "value", link->value);
        if (link->is_sorted)
            jw_u64(json, "sort", link->sort);
        jw_end_object(json);
    }
    jw_end_array(json);
}

bool query_table_row(struct request *request)
{
    size_t index = request_index(request, "table", SIZE_MAX);
    if (index >= request->model->tables.count)
        return refuse_request(request);
    const struct model_table *table = &request->model->tables.items[index];
    size_t row = request_index(request, "row", SIZE_MAX);
    /* A bookmark may name a row that a smaller --max-events leaves out, so that is no error. */
    if (row >= table->row_count)
        return true;
    struct model_row_details details = model_describe_row(table, row);
    jw_object(&request->json, "row");
    bool ok = write_facts(&request->json, table, row, &details.more) && !details.more.arena.failed;
    write_leads(&request->json, &details);
    jw_end_object(&request->json);
    model_free_row_details(&details);
    return ok || fail_memory(request->error);
}
