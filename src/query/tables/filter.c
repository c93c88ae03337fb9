#include "query/tables/filter.h"

#include "base/text.h"

#include <strings.h>

/* Reading one cell of a row takes this many words at once. */
enum { WORDS_AT_ONCE = 64, WORD_WORK = 15 };

static bool split_words(struct table_filter *filter, const char *text)
{
    filter->letters = strdup(text);
    if (!filter->letters)
        return false;
    char *rest = NULL;
    for (char *word = strtok_r(filter->letters, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (!ARRAY_PUSH(&filter->words, word))
            return false;
    return true;
}

/* Whether a row that passes `narrow` must pass `wide`: each word of that is within one of its own. */
static bool implies(const struct table_filter *narrow, const struct table_filter *wide)
{
    /* As someone types, the words keep their order. Looking only forward keeps this cheap for any number of them. */
    size_t place = 0;
    for (size_t i = 0; i < wide->words.count; i++) {
        while (place < narrow->words.count && !text_holds_any_case(narrow->words.items[place], wide->words.items[i]))
            place++;
        if (place == narrow->words.count)
            return false;
    }
    return true;
}

static bool has_same_words(const struct table_filter *a, const struct table_filter *b)
{
    if (a->words.count != b->words.count)
        return false;
    for (size_t i = 0; i < a->words.count; i++)
        if (strcasecmp(a->words.items[i], b->words.items[i]) != 0)
            return false;
    return true;
}

static bool has_same_only(const struct table_filter *a, const struct table_filter *b)
{
    if (!a->only_text || !b->only_text)
        return a->only_text == b->only_text;
    return a->only_column == b->only_column && text_equal(a->only_text, b->only_text);
}

static bool passes_all(const struct table_filter *filter)
{
    return filter->words.count == 0 && !filter->only_text;
}

/* What has passed `wide`, and what that had yet to try, is all that `narrow` has to try. */
static void inherit_candidates(struct table_filter *narrow, struct table_filter *wide)
{
    size_t untried = wide->rows.count - wide->next_candidate;
    if (untried > 0)
        memmove(wide->rows.items + wide->matches, wide->rows.items + wide->next_candidate, untried * sizeof(size_t));
    narrow->rows = wide->rows;
    narrow->rows.count = wide->matches + untried;
    narrow->next_row = wide->next_row;
    narrow->likely_column = wide->likely_column;
    wide->rows.items = NULL;
}

bool table_filter_set(struct table_filter *filter, const struct model_table *table, const char *text,
                      struct table_only only, bool *is_changed)
{
    struct table_filter next = {.only_column = only.column, .row_count = table->row_count};
    next.only_text = only.text ? strdup(only.text) : NULL;
    bool ok = split_words(&next, text) && (next.only_text || !only.text);
    *is_changed = ok && (!filter->letters || !has_same_words(filter, &next) || !has_same_only(filter, &next));
    if (!*is_changed) {
        table_filter_free(&next);
        return ok;
    }
    if (implies(&next, filter) && has_same_only(filter, &next))
        inherit_candidates(&next, filter);
    if (!passes_all(&next))
        next.to_try = next.rows.count + (next.row_count - next.next_row);
    table_filter_free(filter);
    *filter = next;
    return true;
}

/* Whether each of at most WORDS_AT_ONCE words is in some cell of the row. */
static bool row_holds(struct table_filter *filter, struct table_slice *slice, size_t row, const char *const *words,
                      size_t count)
{
    uint64_t found = 0;
    size_t missing = count;
    size_t column = filter->likely_column;
    for (size_t read = 0; read < slice->table->column_count && missing > 0; read++) {
        struct table_cell cell = table_slice_read(slice, row, column);
        slice->work_left -= (int64_t)(missing * (WORD_WORK + cell.length));
        for (size_t i = 0; i < count; i++) {
            if ((found >> i & 1) || !text_holds_any_case(cell.text, words[i]))
                continue;
            found |= UINT64_C(1) << i;
            missing--;
            filter->likely_column = column;
        }
        column = column + 1 < slice->table->column_count ? column + 1 : 0;
    }
    return missing == 0;
}

static bool row_passes(struct table_filter *filter, struct table_slice *slice, size_t row)
{
    if (filter->only_text && !text_equal(table_slice_read(slice, row, filter->only_column).text, filter->only_text))
        return false;
    for (size_t first = 0; first < filter->words.count; first += WORDS_AT_ONCE)
        if (!row_holds(filter, slice, row, filter->words.items + first,
                       MIN(filter->words.count - first, WORDS_AT_ONCE)))
            return false;
    return true;
}

bool table_filter_advance(struct table_filter *filter, struct table_slice *slice)
{
    for (; filter->tried < filter->to_try && slice->work_left > 0; filter->tried++) {
        bool is_candidate = filter->next_candidate < filter->rows.count;
        size_t row = is_candidate ? filter->rows.items[filter->next_candidate++] : filter->next_row++;
        if (!row_passes(filter, slice, row))
            continue;
        /* A match takes the place of a candidate that has been tried, while there is one. */
        if (filter->matches == filter->rows.count) {
            if (!ARRAY_PUSH(&filter->rows, row))
                return false;
            filter->next_candidate++;
        }
        filter->rows.items[filter->matches++] = row;
    }
    return true;
}

double table_filter_share(const struct table_filter *filter)
{
    return filter->tried == filter->to_try ? 1 : (double)filter->tried / (double)filter->to_try;
}

/* Where all rows pass, they need no list. */
size_t table_filter_count(const struct table_filter *filter)
{
    return passes_all(filter) ? filter->row_count : filter->matches;
}

size_t table_filter_row(const struct table_filter *filter, size_t place)
{
    return passes_all(filter) ? place : filter->rows.items[place];
}

void table_filter_free(struct table_filter *filter)
{
    free(filter->letters);
    free(filter->only_text);
    free((void *)filter->words.items);
    free(filter->rows.items);
    *filter = (struct table_filter){0};
}
