#include "query/tables/sort.h"

#include "base/text.h"

#include <math.h>

enum { MAX_RECENT_TEXTS = 1 << 16, KEY_WORK = 30, MERGE_WORK = 8, TEXT_COMPARISON_WORK = 60 };

/* Of the whole work, roughly. */
static const double share_of_reading = 0.4;

static size_t recent_text_count(const struct table_sort *sort)
{
    return MIN(sort->count + 1, MAX_RECENT_TEXTS);
}

static bool begin(struct table_sort *sort, size_t count, bool is_by_text, bool is_descending)
{
    *sort = (struct table_sort){.count = count, .is_by_text = is_by_text, .is_descending = is_descending};
    sort->run_length = 1;
    sort->keys = calloc(count + 1, sizeof *sort->keys);
    sort->merged = calloc(count + 1, sizeof *sort->merged);
    sort->recent_texts = (const char **)calloc(recent_text_count(sort), sizeof *sort->recent_texts);
    return sort->keys && sort->merged && sort->recent_texts;
}

static bool comes_before(const struct table_sort *sort, struct sort_key a, struct sort_key b, int64_t *work_left)
{
    if (!sort->is_by_text)
        return a.number < b.number || (isnan(b.number) && !isnan(a.number));
    if (a.text == b.text)
        return false;
    *work_left -= TEXT_COMPARISON_WORK;
    int order = strcmp(a.text, b.text);
    return sort->is_descending ? order > 0 : order < 0;
}

/* NULL when memory runs out. */
static const char *keep_text(struct table_sort *sort, struct table_cell cell)
{
    const char **recent = &sort->recent_texts[hash_bytes(0, cell.text, cell.length) % recent_text_count(sort)];
    if (!*recent || !text_equal(*recent, cell.text))
        *recent = arena_text(&sort->texts, cell.text, cell.length);
    return *recent;
}

static bool read_keys(struct table_sort *sort, const struct table_filter *filter, size_t column,
                      struct table_slice *slice)
{
    for (; sort->keys_read < sort->count && slice->work_left > 0; sort->keys_read++) {
        struct sort_key *key = &sort->keys[sort->keys_read];
        key->row = table_filter_row(filter, sort->keys_read);
        struct table_cell cell = table_slice_read(slice, key->row, column);
        slice->work_left -= KEY_WORK;
        if (sort->is_by_text) {
            key->text = keep_text(sort, cell);
            if (!key->text)
                return false;
        } else {
            key->number = sort->is_descending ? -cell.number : cell.number;
        }
        if (sort->keys_read > 0 && !sort->is_shuffled)
            sort->is_shuffled = comes_before(sort, key[0], key[-1], &slice->work_left);
    }
    return true;
}

static bool is_done(const struct table_sort *sort)
{
    return sort->keys_read == sort->count && (!sort->is_shuffled || sort->run_length >= sort->count);
}

static void take_next_runs(struct table_sort *sort)
{
    sort->left = sort->written;
    sort->left_end = MIN(sort->left + sort->run_length, sort->count);
    sort->right = sort->left_end;
    sort->right_end = MIN(sort->right + sort->run_length, sort->count);
}

static void merge_runs(struct table_sort *sort, int64_t *work_left)
{
    while (sort->written<sort->right_end && * work_left> 0) {
        bool takes_right = sort->left == sort->left_end;
        if (!takes_right && sort->right < sort->right_end)
            takes_right = comes_before(sort, sort->keys[sort->right], sort->keys[sort->left], work_left);
        size_t taken = takes_right ? sort->right++ : sort->left++;
        sort->merged[sort->written++] = sort->keys[taken];
        *work_left -= MERGE_WORK;
    }
}

static void end_pass(struct table_sort *sort)
{
    struct sort_key *merged = sort->merged;
    sort->merged = sort->keys;
    sort->keys = merged;
    sort->run_length *= 2;
    sort->passes_done++;
    sort->written = 0;
    sort->right_end = 0;
}

/* Only the rows of the keys are needed from here on. */
static void free_working_memory(struct table_sort *sort)
{
    free(sort->merged);
    free((void *)sort->recent_texts);
    arena_free(&sort->texts);
    sort->merged = NULL;
    sort->recent_texts = NULL;
}

bool table_sort_advance(struct table_sort *sort, const struct table_filter *filter, size_t column, bool is_descending,
                        struct table_slice *slice)
{
    bool is_by_text = !slice->table->columns[column].is_number;
    if (!sort->keys && !begin(sort, table_filter_count(filter), is_by_text, is_descending))
        return false;
    if (!read_keys(sort, filter, column, slice))
        return false;
    while (!is_done(sort) && slice->work_left > 0) {
        if (sort->written == sort->right_end)
            take_next_runs(sort);
        merge_runs(sort, &slice->work_left);
        if (sort->written == sort->count)
            end_pass(sort);
    }
    if (is_done(sort))
        free_working_memory(sort);
    return true;
}

double table_sort_share(const struct table_sort *sort)
{
    if (is_done(sort))
        return 1;
    double count = (double)sort->count;
    double read = (double)sort->keys_read / count;
    double passes = (double)sort->passes_done + (double)sort->written / count;
    double merged = passes > 0 ? passes / ceil(log2(count)) : 0;
    return share_of_reading * read + (1 - share_of_reading) * merged;
}

void table_sort_free(struct table_sort *sort)
{
    free_working_memory(sort);
    free(sort->keys);
    *sort = (struct table_sort){0};
}
