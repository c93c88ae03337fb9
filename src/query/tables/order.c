#include "query/tables/order.h"

#include "query/tables/filter.h"
#include "query/tables/sort.h"

struct table_order {
    struct table_filter filter;
    struct table_sort sort; /* of the filter's rows, once it has them all */
    size_t column;
    bool is_descending;
    bool is_finished;
};

struct table_order *table_order_new(void)
{
    return calloc(1, sizeof(struct table_order));
}

void table_order_free(struct table_order *order)
{
    if (!order)
        return;
    table_filter_free(&order->filter);
    table_sort_free(&order->sort);
    free(order);
}

static bool take_wish(struct table_order *order, const struct model_table *table, struct table_wish wish)
{
    bool has_other_rows = false;
    if (!table_filter_set(&order->filter, table, wish.filter, wish.only, &has_other_rows))
        return false;
    if (has_other_rows || wish.column != order->column || wish.is_descending != order->is_descending)
        table_sort_free(&order->sort);
    order->column = wish.column;
    order->is_descending = wish.is_descending;
    return true;
}

bool table_order_advance(struct table_order *order, const struct model_table *table, struct table_wish wish,
                         struct table_progress *progress)
{
    struct table_slice slice = {table, .work_left = SLICE_WORK};
    bool ok = take_wish(order, table, wish) && table_filter_advance(&order->filter, &slice);
    *progress = (struct table_progress){TABLE_FILTERING, table_filter_share(&order->filter)};
    if (ok && progress->share == 1 && wish.column != SIZE_MAX) {
        ok = table_sort_advance(&order->sort, &order->filter, wish.column, wish.is_descending, &slice);
        *progress = (struct table_progress){TABLE_SORTING, table_sort_share(&order->sort)};
    }
    order->is_finished = progress->share == 1;
    if (order->is_finished)
        progress->stage = TABLE_FINISHED;
    ok = ok && !slice.text.failed;
    out_free(&slice.text);
    return ok;
}

size_t table_order_count(const struct table_order *order)
{
    return table_filter_count(&order->filter);
}

bool table_order_has_places(const struct table_order *order)
{
    return order->column == SIZE_MAX || order->is_finished;
}

size_t table_order_row(const struct table_order *order, size_t place)
{
    return order->column == SIZE_MAX ? table_filter_row(&order->filter, place) : order->sort.keys[place].row;
}
