/* A page of a loader's table, filtered and sorted. Where that takes more than one slice of work, the reply says how
 * far it has come, and the same request again goes on from there. */
#include "query/queries.h"
#include "query/tables/order.h"
#include "query/tables/row.h"

enum { MAX_PAGE_ROWS = 500 };

/* Each tab has an order of its own for each table, so that no request undoes the work of another tab's. NULL when
 * memory runs out. */
static const struct table_order *advance_order(struct request *request, size_t index, struct table_wish wish)
{
    struct session_tab *tab = request->tab;
    while (tab->orders.count <= index)
        if (!ARRAY_PUSH(&tab->orders, NULL))
            return NULL;
    struct table_order **order = &tab->orders.items[index];
    if (!*order)
        *order = table_order_new();
    struct table_progress progress;
    if (!*order || !table_order_advance(*order, &request->model->tables.items[index], wish, &progress)) {
        table_order_free(*order);
        *order = NULL;
        return NULL;
    }
    if (progress.stage != TABLE_FINISHED) {
        jw_object(&request->json, "progress");
        jw_string(&request->json, "stage", progress.stage == TABLE_FILTERING ? "filtering" : "sorting");
        jw_double(&request->json, "share", progress.share);
        jw_end_object(&request->json);
    }
    return *order;
}

bool query_table(struct request *request)
{
    size_t index = request_index(request, "table", SIZE_MAX);
    if (index >= request->model->tables.count)
        return refuse_request(request);
    const struct model_table *table = &request->model->tables.items[index];
    size_t column = request_index(request, "sort", SIZE_MAX);
    struct table_only only = {request_index(request, "onlyColumn", SIZE_MAX), NULL};
    if (only.column < table->column_count)
        only.text = request_text(request, "onlyValue");
    struct table_wish wish = {request_text(request, "filter"), column < table->column_count ? column : SIZE_MAX,
                              request_flag(request, "descending"), only};
    const struct table_order *order = advance_order(request, index, wish);
    if (!order)
        return fail_memory(request->error);
    size_t count = table_order_count(order);
    size_t first = MIN(request_index(request, "offset", 0), count);
    size_t end = MIN(first + MIN(request_index(request, "count", 0), MAX_PAGE_ROWS), count);
    struct out scratch = {0};
    jw_u64(&request->json, "count", count);
    jw_array(&request->json, "rows");
    for (size_t i = first; i < end && table_order_has_places(order); i++)
        write_table_row(&request->json, table, table_order_row(order, i), &scratch);
    jw_end_array(&request->json);
    bool ok = !scratch.failed || fail_memory(request->error);
    out_free(&scratch);
    return ok;
}
