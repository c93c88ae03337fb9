/* One row of a loader's table, as the viewer gets it. */
#ifndef QUERY_TABLES_ROW_H
#define QUERY_TABLES_ROW_H

#include "family/reply.h"
#include "model/model.h"

/* `scratch` holds each cell's text in turn. Its `failed` says that memory ran out. */
void write_table_row(struct json_writer *json, const struct model_table *table, size_t row, struct out *scratch);

#endif
