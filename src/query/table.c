/* A page of a loader's table, filtered and sorted. */
#include "base/text.h"
#include "query/queries.h"
#include "query/table_row.h"

#include <math.h>

enum { MAX_PAGE_ROWS = 500 };

struct sort_key {
    size_t row;
    double number;
    const char *text; /* NULL in a column of numbers */
};

typedef ARRAY(struct sort_key) sort_keys;

static const char *cell_text(const struct model_table *table, size_t row, size_t column, struct out *scratch,
                             double *number)
{
    scratch->text.count = 0;
    *number = table->cell(table->context, row, column, scratch);
    const char *text = out_string(scratch);
    return text ? text : "";
}

/* Each word must be in some cell. */
static bool row_matches(const struct model_table *table, size_t row, const char *words, const char *words_end,
                        struct out *scratch)
{
    scratch->text.count = 0;
    for (size_t column = 0; column < table->column_count && words < words_end; column++) {
        table->cell(table->context, row, column, scratch);
        out_char(scratch, '\n');
    }
    const char *line = out_string(scratch);
    for (const char *word = words; line && word < words_end; word += strlen(word) + 1)
        if (!text_holds_any_case(line, word))
            return false;
    return true;
}

/* Cells without a number come last either way. */
static int by_key(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;
    int order = a->text ? (a->number < 0 ? strcmp(b->text, a->text) : strcmp(a->text, b->text))
                : isnan(a->number) || isnan(b->number) ? COMPARE(!!isnan(a->number), !!isnan(b->number))
                                                       : COMPARE(a->number, b->number);
    return order ? order : COMPARE(a->row, b->row);
}

static bool sort_rows(const struct model_table *table, size_t *rows, size_t count, size_t column, double direction)
{
    sort_keys keys = {0};
    struct map texts = {0};
    struct out scratch = {0};
    bool ok = ARRAY_RESERVE(&keys, count);
    for (size_t i = 0; ok && i < count; i++) {
        struct sort_key key = {.row = rows[i]};
        const char *text = cell_text(table, key.row, column, &scratch, &key.number);
        key.number *= direction;
        if (!table->columns[column].is_number) {
            const struct map_entry *entry = map_put(&texts, text, strlen(text));
            key = (struct sort_key){key.row, direction, (ok = entry != NULL) ? entry->key : ""};
        }
        keys.items[keys.count++] = key;
    }
    ARRAY_SORT(&keys, by_key);
    for (size_t i = 0; i < keys.count; i++)
        rows[i] = keys.items[i].row;
    free(keys.items);
    map_free(&texts);
    ok = ok && !scratch.failed;
    out_free(&scratch);
    return ok;
}

static bool order_rows(struct request *request, const struct model_table *table, struct memo *memo)
{
    const char *filter = request_text(request, "filter");
    char *words = strdup(filter);
    struct out scratch = {0};
    bool ok = words != NULL;
    for (size_t i = 0; ok && filter[i]; i++)
        if (filter[i] == ' ')
            words[i] = '\0';
    for (size_t row = 0; ok && row < table->row_count; row++)
        ok = !row_matches(table, row, words, words + strlen(filter), &scratch) ||
             ARRAY_APPEND(&memo->value, &row, sizeof row);
    size_t column = request_index(request, "sort", SIZE_MAX);
    if (ok && column < table->column_count)
        ok = sort_rows(table, (size_t *)memo->value.items, memo->value.count / sizeof(size_t), column,
                       request_flag(request, "descending") ? -1 : 1);
    free(words);
    ok = ok && !scratch.failed;
    out_free(&scratch);
    if (!ok)
        memo_forget(memo);
    return ok || fail_memory(request->error);
}

bool query_table(struct request *request)
{
    size_t index = request_index(request, "table", SIZE_MAX);
    if (index >= request->model->tables.count)
        return refuse_request(request);
    const struct model_table *table = &request->model->tables.items[index];
    struct memo *memo = &request->session->table_memo;
    bool is_plain =
        !request_text(request, "filter")[0] && request_index(request, "sort", SIZE_MAX) >= table->column_count;
    struct out scratch = {0};
    out_format(&scratch, "%zu %zu %d %s", index, request_index(request, "sort", SIZE_MAX),
               request_flag(request, "descending"), request_text(request, "filter"));
    bool ok = out_string(&scratch)
                  ? is_plain || memo_holds(request, memo, scratch.text.items) || order_rows(request, table, memo)
                  : fail_memory(request->error);
    size_t count = is_plain ? table->row_count : memo->value.count / sizeof(size_t);
    size_t first = MIN(request_index(request, "offset", 0), count);
    size_t end = MIN(first + MIN(request_index(request, "count", 0), MAX_PAGE_ROWS), count);
    jw_u64(&request->json, "count", count);
    jw_array(&request->json, "rows");
    for (size_t i = first; ok && i < end; i++)
        write_table_row(&request->json, table, is_plain ? i : ((const size_t *)memo->value.items)[i], &scratch);
    jw_end_array(&request->json);
    ok = ok && (!scratch.failed || fail_memory(request->error));
    out_free(&scratch);
    return ok;
}
