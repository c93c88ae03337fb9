#include "apple/analysis/profile/ranking.h"

struct ranker {
    enum profile_grouping grouping;
    struct ranking *ranking;
    struct id_map rows_by_frame;
    struct map rows_by_key;
};

/* NULL when memory runs out. */
static struct ranked_row *row_of(struct ranker *ranker, const struct apple_frame *frame)
{
    struct ranked_row *row = id_map_get(&ranker->rows_by_frame, (uintptr_t)frame);
    if (row)
        return row;
    uintptr_t key[2] = {0};
    if (frame && ranker->grouping == BY_LINE && frame->file) {
        key[0] = (uintptr_t)frame->file;
        key[1] = frame->line;
    } else if (frame) {
        key[0] = ranker->grouping == BY_IMAGE ? (uintptr_t)frame->function->image : (uintptr_t)frame->function;
    }
    struct map_entry *entry = map_put(&ranker->rows_by_key, key, sizeof key);
    if (entry && !entry->value) {
        row = arena_copy(&ranker->ranking->arena, &(struct ranked_row){frame, .last_stack = SIZE_MAX}, sizeof *row);
        entry->value = row && ARRAY_PUSH(&ranker->ranking->rows, row) ? row : NULL;
    }
    row = entry ? entry->value : NULL;
    return row && id_map_set(&ranker->rows_by_frame, (uintptr_t)frame, row) ? row : NULL;
}

static bool add_stack(struct ranker *ranker, const struct weighed_stack *weighed, size_t index)
{
    const struct apple_stack *stack = weighed->stack;
    double variance = variance_of(weighed);
    for (size_t depth = 0; depth < MAX(stack->depth, 1); depth++) {
        struct ranked_row *row = row_of(ranker, stack->depth > 0 ? stack->frames[depth] : NULL);
        if (!row)
            return false;
        if (depth == 0) {
            row->own += weighed->weight;
            row->own_variance += variance;
        }
        if (row->last_stack != index) {
            row->total += weighed->weight;
            row->total_variance += variance;
        }
        row->last_stack = index;
    }
    return true;
}

static int by_name(const struct apple_frame *a, const struct apple_frame *b)
{
    if (!a || !b)
        return COMPARE(!a, !b);
    int order = strcmp(a->function->name, b->function->name);
    order = order ? order : strcmp(a->function->image, b->function->image);
    order = order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : COMPARE(a->line, b->line);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct ranked_row *a = *(struct ranked_row *const *)left, *b = *(struct ranked_row *const *)right;
    if (a->own != b->own)
        return COMPARE(b->own, a->own);
    return a->total != b->total ? COMPARE(b->total, a->total) : by_name(a->frame, b->frame);
}

bool profile_rank(const struct weighed_stacks *weighed, enum profile_grouping grouping, struct ranking *ranking)
{
    *ranking = (struct ranking){0};
    struct ranker ranker = {.grouping = grouping, .ranking = ranking};
    bool ok = true;
    for (size_t i = 0; ok && i < weighed->stacks.count; i++)
        ok = add_stack(&ranker, &weighed->stacks.items[i], i);
    id_map_free(&ranker.rows_by_frame);
    map_free(&ranker.rows_by_key);
    ARRAY_SORT(&ranking->rows, heaviest_first);
    return ok;
}

void ranking_free(struct ranking *ranking)
{
    free((void *)ranking->rows.items);
    arena_free(&ranking->arena);
    *ranking = (struct ranking){0};
}
