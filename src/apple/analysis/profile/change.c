#include "apple/analysis/profile/change.h"

#include <math.h>

double change_of(struct weight_change change)
{
    return (double)change.after - (double)change.before;
}

double noise_of(struct weight_change change)
{
    return 1.96 * sqrt(change.variance);
}

bool is_beyond_noise(struct weight_change change)
{
    return fabs(change_of(change)) > noise_of(change);
}

struct weight_change profile_whole_change(const struct apple_profile *before, const struct apple_profile *after)
{
    double variance =
        (before->is_exact ? 0 : before->running_variance) + (after->is_exact ? 0 : after->running_variance);
    return (struct weight_change){before->weight - before->waiting_weight, after->weight - after->waiting_weight,
                                  variance};
}

/* NULL when memory runs out. */
static struct function_change *function_of(struct profile_change *change, const struct apple_frame *frame)
{
    struct out key = {0};
    if (frame)
        out_format(&key, "%d%s", frame->function->is_named,
                   frame->function->is_named ? frame->function->name : frame->function->image);
    struct map_entry *entry = out_string(&key) ? map_put(&change->by_name, key.text.items, key.text.count) : NULL;
    out_free(&key);
    if (entry && !entry->value) {
        struct function_change *function = arena_alloc(&change->arena, sizeof *function);
        if (!function || !ARRAY_PUSH(&change->functions, function))
            return NULL;
        function->frame = frame;
        entry->value = function;
    }
    return entry ? entry->value : NULL;
}

static void add_weight(struct weight_change *change, bool is_after, uint64_t weight, double variance)
{
    uint64_t *sum = is_after ? &change->after : &change->before;
    /* Several images can have a function of one name on one stack. */
    *sum = MIN(*sum + weight, INT64_MAX);
    change->variance += variance;
}

static bool add_side(struct profile_change *change, const struct apple_profile *profile, bool is_after)
{
    struct profile_scope running = WHOLE_PROFILE;
    running.states = SCOPE_RUNNING;
    struct weighed_stacks weighed;
    struct ranking ranking = {0};
    bool ok = profile_weigh(profile, running, &weighed) && profile_rank(&weighed, BY_FUNCTION, &ranking);
    double is_sampled = !profile->is_exact;
    for (size_t i = 0; ok && i < ranking.rows.count; i++) {
        const struct ranked_row *row = ranking.rows.items[i];
        struct function_change *function = function_of(change, row->frame);
        ok = function != NULL;
        if (!ok)
            break;
        /* Of the code without a name in an image, the first is the heaviest. */
        if (is_after && function->own.after == 0 && function->total.after == 0)
            function->frame = row->frame;
        add_weight(&function->own, is_after, row->own, is_sampled * row->own_variance);
        if (row->frame && row->frame->function->is_named)
            add_weight(&function->total, is_after, row->total, is_sampled * row->total_variance);
    }
    weighed_stacks_free(&weighed);
    ranking_free(&ranking);
    return ok;
}

static int largest_change_first(const void *left, const void *right)
{
    const struct function_change *a = *(void *const *)left, *b = *(void *const *)right;
    int order = COMPARE(fabs(change_of(b->own)), fabs(change_of(a->own)));
    order = order ? order : COMPARE(fabs(change_of(b->total)), fabs(change_of(a->total)));
    if (order || !a->frame || !b->frame)
        return order ? order : COMPARE(!a->frame, !b->frame);
    return strcmp(a->frame->function->name, b->frame->function->name);
}

static double common_share_of(const struct profile_change *change)
{
    bool is_after_smaller = change->whole.after < change->whole.before;
    double common = 0;
    for (size_t i = 0; i < change->functions.count; i++) {
        const struct function_change *function = change->functions.items[i];
        bool is_in_both =
            (function->own.before || function->total.before) && (function->own.after || function->total.after);
        if (is_in_both)
            common += (double)(is_after_smaller ? function->own.after : function->own.before);
    }
    return common / (double)MAX(MIN(change->whole.before, change->whole.after), 1);
}

bool profile_compare(const struct apple_profile *before, const struct apple_profile *after,
                     struct profile_change *change)
{
    *change = (struct profile_change){.whole = profile_whole_change(before, after)};
    if (!add_side(change, before, false) || !add_side(change, after, true))
        return false;
    ARRAY_SORT(&change->functions, largest_change_first);
    change->common_share = common_share_of(change);
    return true;
}

void profile_change_free(struct profile_change *change)
{
    free((void *)change->functions.items);
    map_free(&change->by_name);
    arena_free(&change->arena);
}
