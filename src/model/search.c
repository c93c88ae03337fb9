#include "model/search.h"

int model_slice_compare(const void *left, const void *right)
{
    const struct model_slice *a = left, *b = right;
    int order = COMPARE(a->start, b->start);
    order = order ? order : COMPARE(a->track, b->track);
    order = order ? order : COMPARE(a->level, b->level);
    return order ? order : COMPARE(a->index, b->index);
}

struct pointing {
    struct series_walk walk;
    double time, reach, best_distance;
    int64_t stack;
    struct model_slice *found;
    bool any;
};

static bool take_nearest(struct series_walk *walk, const struct series_group *group)
{
    struct pointing *pointing = (struct pointing *)walk;
    for (size_t i = 0; i < group->count; i++) {
        double before = (double)group->start[i] - pointing->time,
               after = pointing->time - (double)item_end(group->start[i], group->duration[i]);
        double distance = MAX(MAX(before, after), 0);
        if (distance > pointing->reach)
            continue;
        distance += group->stack[i] == pointing->stack ? 0 : pointing->reach / 2;
        /* On a tie the later wins: an item does not own the moment of its end. */
        if (!pointing->any || distance <= pointing->best_distance) {
            pointing->any = true;
            pointing->best_distance = distance;
            pointing->found->start = group->start[i];
            pointing->found->index = group->first + i;
        }
    }
    return true;
}

/* Far zoomed out, the reach holds millions of items; one near the pointer is enough. */
static void narrow_to_node(struct series_walk *walk, const struct summary_node *node)
{
    struct pointing *pointing = (struct pointing *)walk;
    double farthest = MAX((double)node->end - pointing->time, pointing->time - (double)node->start);
    pointing->reach = MIN(pointing->reach, farthest);
}

bool model_slice_at(const struct model_track *track, size_t level, double time, double reach, int64_t stack,
                    struct model_slice *found)
{
    const struct series *series = model_series(track, level);
    struct pointing pointing = {.time = time - (double)track->shift, .reach = reach, .stack = stack, .found = found};
    for (int pass = 0; pass < 2; pass++) {
        pointing.walk = (struct series_walk){.from = (int64_t)(pointing.time - pointing.reach) - 1,
                                             .to = (int64_t)(pointing.time + pointing.reach) + 1,
                                             .grain = pass ? 0 : (int64_t)(reach / 64),
                                             .node = narrow_to_node,
                                             .fields = READ_TIMES | READ_STACK,
                                             .items = pass ? take_nearest : NULL};
        series_walk(series, &pointing.walk);
    }
    if (pointing.any)
        *found = (struct model_slice){found->start + track->shift, track->id, level, found->index};
    return pointing.any;
}

struct search {
    struct series_walk walk;
    const struct label_set *labels;
    const struct model_track *track;
    size_t level;
    size_t match; /* an index that is known to have one of the labels */
    struct model_slice from, best;
    bool any;
};

/* A node that reaches out of the range may do so by far, and is not worth searching as a whole. */
static bool may_hold_match(struct series_walk *walk, const struct summary_node *node, size_t first, size_t end)
{
    struct search *search = (struct search *)walk;
    const struct model_level *level = model_level(search->track, search->level);
    bool reaches_outside = node->start < walk->from || node->end > walk->to;
    bool holds_last_match = search->match >= first && search->match < end;
    if (holds_last_match || (reaches_outside && end - first > SERIES_BLOCK_ITEMS))
        return true;
    size_t match;
    if (!sums_find(&level->sums, &level->series, first, end, search->labels, walk->backwards, &match))
        return false;
    search->match = match;
    return true;
}

static bool take_next(struct series_walk *walk, const struct series_group *group)
{
    struct search *search = (struct search *)walk;
    int sign = walk->backwards ? -1 : 1;
    for (size_t i = 0; i < group->count; i++) {
        struct model_slice slice = {group->start[i] + search->track->shift, search->track->id, search->level,
                                    group->first + i};
        if (!search->labels->has[group->label[i]] || sign * model_slice_compare(&slice, &search->from) <= 0 ||
            (search->any && sign * model_slice_compare(&slice, &search->best) >= 0))
            continue;
        search->best = slice;
        search->any = true;
        *(walk->backwards ? &walk->from : &walk->to) = group->start[i];
    }
    return true;
}

bool model_searches(const struct model_filter *filter, const struct model_track *track, size_t level)
{
    const struct series *series = model_series(track, level);
    if (series->count == 0 || !label_set_has_any(filter->labels, series->low_label, series->high_label))
        return false;
    if (filter->track)
        return track == filter->track && level == filter->level;
    return track->spec.kind != MODEL_COUNTER && (track->spec.kind != MODEL_LANE || level == LANE_INSTRUCTIONS);
}

bool model_slice_next(const struct model *model, const struct model_filter *filter, struct model_slice from,
                      bool backwards, struct model_slice *found)
{
    struct search search = {.walk = {.backwards = backwards,
                                     .opens = may_hold_match,
                                     .fields = READ_TIMES | READ_LABEL,
                                     .items = take_next},
                            .labels = filter->labels,
                            .from = from,
                            .best.start = backwards ? -MODEL_FOREVER : MODEL_FOREVER};
    for (size_t i = 0; i < model->tracks.count; i++) {
        const struct model_track *track = search.track = model->tracks.items[i];
        for (search.level = 0; search.level < track->levels.count; search.level++) {
            search.walk.from = (backwards ? search.best.start : from.start) - track->shift;
            search.walk.to = (backwards ? from.start : search.best.start) - track->shift;
            search.match = SIZE_MAX;
            if (model_searches(filter, track, search.level))
                series_walk(model_series(track, search.level), &search.walk);
        }
    }
    *found = search.best;
    return search.any;
}

struct gathering {
    struct series_walk walk;
    const struct model_track *track;
    size_t level, most;
    struct model_slice from, until;
    gathered_slices *slices; /* has room for twice `most` */
};

static int compare_backwards(const void *left, const void *right)
{
    return model_slice_compare(right, left);
}

static void aim_walk(struct gathering *gathering)
{
    struct series_walk *walk = &gathering->walk;
    walk->from = (walk->backwards ? gathering->until.start : gathering->from.start) - gathering->track->shift;
    walk->to = (walk->backwards ? gathering->from.start : gathering->until.start) - gathering->track->shift;
}

/* Keeps the first `most`. Nothing past them can count any more, so the walk need not go there. */
static void keep_first(struct gathering *gathering)
{
    gathered_slices *slices = gathering->slices;
    ARRAY_SORT(slices, gathering->walk.backwards ? compare_backwards : model_slice_compare);
    if (slices->count <= gathering->most)
        return;
    gathering->until = slices->items[gathering->most];
    slices->count = gathering->most;
}

static bool gather(struct series_walk *walk, const struct series_group *group)
{
    struct gathering *gathering = (struct gathering *)walk;
    gathered_slices *slices = gathering->slices;
    int sign = walk->backwards ? -1 : 1;
    for (size_t i = 0; i < group->count; i++) {
        struct model_slice slice = {group->start[i] + gathering->track->shift, gathering->track->id, gathering->level,
                                    group->first + i};
        if (sign * model_slice_compare(&slice, &gathering->from) <= 0 ||
            sign * model_slice_compare(&slice, &gathering->until) >= 0)
            continue;
        slices->items[slices->count++] = slice;
        if (slices->count < 2 * gathering->most)
            continue;
        keep_first(gathering);
        aim_walk(gathering);
    }
    return true;
}

bool model_slices_between(const struct model *model, bool (*takes)(const struct model_track *track),
                          struct model_slice from, struct model_slice until, bool backwards, size_t most,
                          gathered_slices *slices)
{
    struct gathering gathering = {.walk = {.backwards = backwards, .fields = READ_TIMES, .items = gather},
                                  .most = most,
                                  .from = from,
                                  .until = until,
                                  .slices = slices};
    for (size_t i = 0; i < model->tracks.count; i++) {
        const struct model_track *track = gathering.track = model->tracks.items[i];
        if (!takes(track))
            continue;
        if (!ARRAY_RESERVE(slices, 2 * most))
            return false;
        aim_walk(&gathering);
        for (gathering.level = 0; gathering.level < track->levels.count; gathering.level++)
            series_walk(model_series(track, gathering.level), &gathering.walk);
    }
    keep_first(&gathering);
    return true;
}

void model_wave_range(const struct model_track *lane, size_t wave, size_t *first, size_t *end)
{
    const struct series *waves = model_series(lane, LANE_WAVES);
    size_t count = model_series(lane, LANE_INSTRUCTIONS)->count;
    *first = MIN((size_t)series_item(waves, wave).detail, count);
    *end = wave + 1 < waves->count ? MIN((size_t)series_item(waves, wave + 1).detail, count) : count;
}

bool model_wave_of(const struct model_track *lane, size_t instruction, size_t *wave)
{
    const struct series *waves = model_series(lane, LANE_WAVES);
    PARTITION_POINT(*wave, waves->count, i, (size_t)series_item(waves, i).detail <= instruction);
    return (*wave)-- > 0;
}
