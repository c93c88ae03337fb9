#include "gpu/capture/recall.h"

bool att_recall(const struct att_code *code, struct att_answer *answer)
{
    const struct att_answers *answers = code->search.capture->answers;
    const struct att_answer *kept = answers ? att_answers_find(answers, answer->question) : NULL;
    if (kept)
        *answer = *kept;
    return answers != NULL;
}

void att_record(struct att_code *code, const struct att_answer *answer)
{
    if (!code->record)
        return;
    struct map_entry *entry = map_put(&code->recorded, &answer->question, sizeof answer->question);
    if (entry && entry->value)
        return;
    if (entry && ARRAY_PUSH(&code->record->list, *answer))
        entry->value = code;
    else
        code->search.out_of_memory = true;
}

static void replace_warnings(struct warnings *to, const struct warnings *from)
{
    bool out_of_memory = to->out_of_memory;
    warnings_free(to);
    to->out_of_memory = out_of_memory;
    warnings_copy(to, from);
}

/* These two are false when memory runs out. */
static bool recall_outcome(struct att_code *code, const struct att_answers *answers)
{
    code->load_guessed = answers->load_guessed;
    code->code_missing = answers->code_missing;
    replace_warnings(&code->warnings, &answers->warnings);
    code->files_used.count = 0;
    return ARRAY_APPEND(&code->files_used, answers->files_used.items, answers->files_used.count);
}

static bool record_outcome(const struct att_code *code, struct att_answers *record)
{
    record->load_guessed = code->load_guessed;
    record->code_missing = code->code_missing;
    replace_warnings(&record->warnings, &code->warnings);
    att_answers_sort(record);
    record->files_used.count = 0;
    for (size_t i = 0; i < code->files_used.count; i++) {
        /* The name of a code object inside a library ends with the search that found it. */
        const char *name = arena_string(&record->arena, code->files_used.items[i]);
        if (!name || !ARRAY_PUSH(&record->files_used, name))
            return false;
    }
    const struct att_listing *own = &code->search.own_listing;
    size_t listed_count = code->search.capture->info.form == TKS_GPU_RAW ? 0 : own->functions.count;
    record->listed.count = 0;
    return ARRAY_APPEND(&record->listed, own->functions.items, listed_count) && !record->warnings.out_of_memory;
}

void att_conclude(struct att_code *code)
{
    const struct att_answers *answers = code->search.capture->answers;
    if (answers && !recall_outcome(code, answers))
        code->warnings.out_of_memory = true;
    if (code->record && !record_outcome(code, code->record))
        code->warnings.out_of_memory = true;
}
