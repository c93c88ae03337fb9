/* The executions of one instruction, in the whole trace, a range, a lane or a wave: as a list, and one by one. */
#include "base/text.h"
#include "family/reply.h"
#include "gpu/view/queries.h"
#include "model/occurrence_order.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_PAGE_ROWS = 500, STEPS_FOR_REQUEST = 4 };

static const char *const key_names[] = {
    [OCCURRENCE_BY_LANE] = "wave",         [OCCURRENCE_BY_SINCE_PREVIOUS] = "sincePrevious",
    [OCCURRENCE_BY_STALL] = "stall",       [OCCURRENCE_BY_RUNNING] = "running",
    [OCCURRENCE_BY_DURATION] = "duration", [OCCURRENCE_BY_STYLE] = "category",
};

/* The rows that a request is about. Descending, they are the same rows from the last to the first. */
struct list {
    struct occurrence_filter filter;
    size_t count;
    bool descending;
    const struct occurrence_order *order; /* NULL: by time */
    bool is_ready;                        /* if not, the reply says why */
};

static bool read_filter(struct request *request, struct occurrence_filter *filter)
{
    *filter = occurrences_of(request_index(request, "label", SIZE_MAX));
    filter->from = (int64_t)request_number(request, "from", -1e18);
    filter->to = (int64_t)request_number(request, "to", 1e18);
    filter->track = request_track(request);
    if (filter->label >= request->model->labels.count)
        return refuse_request(request);
    size_t wave = request_index(request, "wave", SIZE_MAX);
    if (wave == SIZE_MAX)
        return true;
    const struct model_track *lane = filter->track;
    if (!lane || lane->spec.kind != MODEL_LANE || wave >= model_series(lane, LANE_WAVES)->count)
        return refuse_request(request);
    model_wave_range(lane, wave, &filter->first_index, &filter->end_index);
    return true;
}

/* The order that earlier requests have begun, or a new one. NULL when memory runs out. */
static struct occurrence_order *find_order(struct request *request, const struct list *list, enum occurrence_key key)
{
    const struct occurrence_filter *filter = &list->filter;
    struct memo *memo = request->tab_memo;
    char name[200];
    snprintf(name, sizeof name, "%d %zu %" PRId64 " %" PRId64 " %zu %zu %zu", (int)key, filter->label, filter->from,
             filter->to, filter->track ? filter->track->id : SIZE_MAX, filter->first_index, filter->end_index);
    if (memo_holds(request, memo, name))
        return (struct occurrence_order *)memo->value.items;
    struct occurrence_order *order = memo->key ? malloc(occurrence_order_size(request->model, list->count)) : NULL;
    if (!order) {
        memo_forget(memo);
        return NULL;
    }
    occurrence_order_begin(order, request->model, list->count, key);
    memo->value.items = (char *)order;
    return order;
}

static bool advance_order(struct request *request, struct list *list, enum occurrence_key key)
{
    if (list->count > OCCURRENCE_ORDER_MAX_COUNT || request->model->tracks.count > OCCURRENCE_ORDER_MAX_TRACKS) {
        jw_u64(&request->json, "sortLimit", OCCURRENCE_ORDER_MAX_COUNT);
        list->is_ready = false;
        return true;
    }
    struct occurrence_order *order = find_order(request, list, key);
    if (!order)
        return fail_memory(request->error);
    for (int step = 0; step < STEPS_FOR_REQUEST; step++)
        if (!occurrence_order_step(order, request->model, &list->filter))
            return fail_memory(request->error);
    list->order = order;
    list->is_ready = occurrence_order_is_done(order);
    if (!list->is_ready) {
        jw_object(&request->json, "progress");
        jw_string(&request->json, "stage", "sorting");
        jw_double(&request->json, "share", occurrence_order_progress(order));
        jw_end_object(&request->json);
    }
    return true;
}

static bool open_list(struct request *request, struct list *list)
{
    *list = (struct list){.descending = request_flag(request, "descending"), .is_ready = true};
    if (!read_filter(request, &list->filter))
        return false;
    model_slices none = {0};
    if (!model_occurrences(request->model, &list->filter, 0, 0, &none, &list->count))
        return fail_memory(request->error);
    const char *sort = request_text(request, "sort");
    if (!sort[0] || text_equal(sort, "number") || text_equal(sort, "start"))
        return true;
    for (size_t key = 0; key < COUNT_OF(key_names); key++)
        if (text_equal(sort, key_names[key]))
            return advance_order(request, list, (enum occurrence_key)key);
    return refuse_request(request);
}

/* From a row as it is shown to its place in the ascending order, and back. */
static size_t turn_row(const struct list *list, size_t row)
{
    return list->descending ? list->count - 1 - row : row;
}

static void write_place(struct request *request, struct model_slice slice)
{
    const struct model_track *track = request->model->tracks.items[slice.track];
    struct model_item item = series_item(model_series(track, slice.level), slice.index);
    size_t wave;
    write_slice_place(&request->json, track, slice.level, slice.index, &item);
    if (track->spec.kind == MODEL_LANE && model_wave_of(track, slice.index, &wave))
        jw_u64(&request->json, "wave", wave);
}

/* `previous` is the one before it in time; the first has none, and any will do. */
static void write_row(struct request *request, size_t number, struct model_slice slice, struct model_slice previous)
{
    jw_object(&request->json, NULL);
    write_place(request, slice);
    jw_u64(&request->json, "number", number);
    if (number > 0)
        jw_i64(&request->json, "sincePrevious", slice.start - previous.start);
    jw_end_object(&request->json);
}

static size_t number_before(size_t number)
{
    return number > 0 ? number - 1 : 0;
}

static void write_sorted_rows(struct request *request, const struct list *list, size_t first, size_t end)
{
    for (size_t row = first; row < end; row++) {
        size_t number = occurrence_order_number(list->order, turn_row(list, row));
        write_row(request, number, occurrence_order_slice(list->order, request->model, number),
                  occurrence_order_slice(list->order, request->model, number_before(number)));
    }
}

static bool write_rows_by_time(struct request *request, const struct list *list, size_t first, size_t end)
{
    size_t earliest = list->descending ? list->count - end : first;
    size_t base = number_before(earliest), total;
    model_slices slices = {0};
    bool ok = model_occurrences(request->model, &list->filter, base, earliest + (end - first), &slices, &total);
    for (size_t row = first; ok && row < end; row++) {
        size_t number = turn_row(list, row);
        write_row(request, number, slices.items[number - base], slices.items[number_before(number) - base]);
    }
    free(slices.items);
    return ok || fail_memory(request->error);
}

bool query_occurrences(struct request *request)
{
    struct list list;
    if (!open_list(request, &list))
        return false;
    size_t first = MIN(request_index(request, "offset", 0), list.count);
    size_t wanted = list.is_ready ? MIN(request_index(request, "count", 0), MAX_PAGE_ROWS) : 0;
    size_t end = MIN(first + wanted, list.count);
    bool ok = true;
    jw_u64(&request->json, "count", list.count);
    jw_array(&request->json, "rows");
    if (list.order)
        write_sorted_rows(request, &list, first, end);
    else if (first < end)
        ok = write_rows_by_time(request, &list, first, end);
    jw_end_array(&request->json);
    return ok;
}

/* With only a start, it comes after all slices that start then. */
static struct model_slice slice_in_request(const struct request *request, double otherwise)
{
    return (struct model_slice){(int64_t)request_number(request, "atStart", otherwise),
                                request_index(request, "atTrack", SIZE_MAX), request_index(request, "atLevel", 0),
                                request_index(request, "atIndex", 0)};
}

bool query_occurrence_row(struct request *request)
{
    struct list list;
    if (!open_list(request, &list))
        return false;
    size_t number;
    bool is_listed;
    if (!model_occurrences_before(request->model, &list.filter, slice_in_request(request, 0), &number, &is_listed))
        return fail_memory(request->error);
    if (is_listed && list.is_ready) {
        size_t ascending = list.order ? occurrence_order_row(list.order, request->model, number) : number;
        jw_u64(&request->json, "row", turn_row(&list, ascending));
    }
    return true;
}

bool query_next_occurrence(struct request *request)
{
    struct occurrence_filter filter;
    if (!read_filter(request, &filter))
        return false;
    bool backwards = request_flag(request, "backwards"), is_listed;
    size_t before, total;
    struct model_slice from = slice_in_request(request, backwards ? 1e18 : -1e18);
    if (!model_occurrences_before(request->model, &filter, from, &before, &is_listed))
        return fail_memory(request->error);
    if (backwards && before == 0)
        return true;
    size_t number = backwards ? before - 1 : before + is_listed;
    model_slices slices = {0};
    bool ok = model_occurrences(request->model, &filter, number, number + 1, &slices, &total);
    if (ok && slices.count > 0) {
        jw_object(&request->json, "place");
        write_place(request, slices.items[0]);
        jw_end_object(&request->json);
    }
    free(slices.items);
    return ok || fail_memory(request->error);
}
