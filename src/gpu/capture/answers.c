#include "gpu/capture/answers.h"

static int compare_questions(const struct att_question *a, const struct att_question *b)
{
    int order = COMPARE(a->topic, b->topic);
    order = order ? order : COMPARE(a->pc.object, b->pc.object);
    order = order ? order : COMPARE(a->pc.address, b->pc.address);
    return order ? order : COMPARE(a->manner, b->manner);
}

static int by_question(const void *left, const void *right)
{
    const struct att_answer *a = left, *b = right;
    return compare_questions(&a->question, &b->question);
}

void att_answers_sort(struct att_answers *answers)
{
    ARRAY_SORT(&answers->list, by_question);
    struct att_answer *items = answers->list.items;
    size_t kept = 0;
    for (size_t i = 0; i < answers->list.count; i++)
        if (kept == 0 || by_question(&items[kept - 1], &items[i]) != 0)
            items[kept++] = items[i];
    answers->list.count = kept;
}

const struct att_answer *att_answers_find(const struct att_answers *answers, struct att_question question)
{
    const struct att_answer *items = answers->list.items;
    size_t at;
    PARTITION_POINT(at, answers->list.count, i, compare_questions(&items[i].question, &question) < 0);
    return at < answers->list.count && compare_questions(&items[at].question, &question) == 0 ? &items[at] : NULL;
}

void att_answers_free(struct att_answers *answers)
{
    free(answers->list.items);
    free(answers->files_used.items);
    free(answers->listed.items);
    warnings_free(&answers->warnings);
    arena_free(&answers->arena);
}
