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

static bool take_nearest(struct series_walk *walk, const struct model_item *items, size_t count, size_t first)
{
    struct pointing *pointing = (struct pointing *)walk;
    for (size_t i = 0; i < count; i++) {
        double before = (double)items[i].start - pointing->time,
               after = pointing->time - (double)model_item_end(&items[i]);
        double distance = MAX(MAX(before, after), 0);
        if (distance > pointing->reach)
            continue;
        distance += items[i].stack == pointing->stack ? 0 : pointing->reach / 2;
        /* On a tie the later wins: an item does not own the moment of its end. */
        if (!pointing->any || distance <= pointing->best_distance) {
            pointing->any = true;
            pointing->best_distance = distance;
            pointing->found->start = items[i].start;
            pointing->found->index = first + i;
        }
    }
    return true;
}

/* Far zoomed out, the reach holds millions of items; one near the pointer is enough. */
static void narrow_to_node(struct series_walk *walk, const struct series_node *node)
{
    struct pointing *pointing = (struct pointing *)walk;
    double farthest = MAX((double)node->end - pointing->time, pointing->time - (double)node->start);
    pointing->reach = MIN(pointing->reach, farthest);
}

static bool skip_items(struct series_walk *walk, const struct model_item *items, size_t count, size_t first)
{
    (void)walk, (void)items, (void)count, (void)first;
    return true;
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
                                             .items = pass ? take_nearest : skip_items};
        series_walk(series, &pointing.walk);
    }
    if (pointing.any)
        *found = (struct model_slice){found->start + track->shift, track->id, level, found->index};
    return pointing.any;
}

struct search {
    struct series_walk walk;
    const struct model_filter *filter;
    const struct model_track *track;
    size_t level;
    struct model_slice from, best;
    bool any;
    model_slices *all;
};

static bool take_next(struct series_walk *walk, const struct model_item *items, size_t count, size_t first)
{
    struct search *search = (struct search *)walk;
    int sign = walk->backwards ? -1 : 1;
    for (size_t i = 0; i < count; i++) {
        struct model_slice slice = {items[i].start + search->track->shift, search->track->id, search->level, first + i};
        if ((search->filter->labels && !search->filter->labels[items[i].label]) ||
            sign * model_slice_compare(&slice, &search->from) <= 0 ||
            (search->any && sign * model_slice_compare(&slice, &search->best) >= 0))
            continue;
        search->best = slice;
        search->any = true;
        *(walk->backwards ? &walk->from : &walk->to) = items[i].start;
    }
    return true;
}

static bool take_all(struct series_walk *walk, const struct model_item *items, size_t count, size_t first)
{
    struct search *search = (struct search *)walk;
    for (size_t i = 0; i < count; i++)
        if ((!search->filter->labels || search->filter->labels[items[i].label]) &&
            !ARRAY_PUSH(search->all, (struct model_slice){items[i].start + search->track->shift, search->track->id,
                                                          search->level, first + i}))
            return false;
    return true;
}

static bool is_searched(const struct model_filter *filter, const struct model_track *track, size_t level)
{
    if (filter->track)
        return track == filter->track && level == filter->level;
    return track->spec.kind != MODEL_COUNTER && (track->spec.kind != MODEL_LANE || level == LANE_INSTRUCTIONS);
}

static bool search_tracks(const struct model *model, struct search *search, int64_t from, int64_t to)
{
    for (size_t i = 0; i < model->tracks.count; i++) {
        const struct model_track *track = search->track = model->tracks.items[i];
        for (search->level = 0; search->level < track->levels.count; search->level++) {
            search->walk.from = (search->any && search->walk.backwards ? search->best.start : from) - track->shift;
            search->walk.to = (search->any && !search->walk.backwards ? search->best.start : to) - track->shift;
            if (is_searched(search->filter, track, search->level) &&
                !series_walk(model_series(track, search->level), &search->walk))
                return false;
        }
    }
    return true;
}

static const int64_t FOREVER = INT64_MAX / 2;

bool model_slice_next(const struct model *model, const struct model_filter *filter, struct model_slice from,
                      bool backwards, struct model_slice *found)
{
    struct search search = {.walk = {.backwards = backwards, .items = take_next}, .filter = filter, .from = from};
    search_tracks(model, &search, backwards ? -FOREVER : from.start, backwards ? from.start : FOREVER);
    *found = search.best;
    return search.any;
}

bool model_slices_all(const struct model *model, const struct model_filter *filter, model_slices *slices)
{
    struct search search = {.walk = {.items = take_all}, .filter = filter, .all = slices};
    slices->count = 0;
    bool ok = search_tracks(model, &search, -FOREVER, FOREVER);
    ARRAY_SORT(slices, model_slice_compare);
    return ok;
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
