/* There can be millions, so they are never all listed. Counting those before a time is cheap: a search over times finds
 * a short range that holds the page, and only that is listed and sorted. */
#include "model/occurrences.h"

/* A bound may leave this many outside the page. */
enum { SLACK = 100 };

struct source {
    const struct model_track *track;
    size_t level;
};

struct census {
    const struct occurrence_filter *filter;
    struct label_set labels;
    ARRAY(struct source) sources; /* the series in which the label occurs */
    struct source current;
    size_t count;
    model_slices *slices;
    bool failed;
};

/* `count` occurrences start before `time`. */
struct bound {
    int64_t time;
    size_t count;
};

/* False if the filter leaves nothing of the run. */
static bool clip_run(const struct occurrence_filter *filter, size_t *first, size_t *end)
{
    *first = MAX(*first, filter->first_index);
    *end = MIN(*end, filter->end_index);
    return *first < *end;
}

static void count_run(void *user, size_t first, size_t end)
{
    struct census *census = user;
    if (!clip_run(census->filter, &first, &end))
        return;
    const struct model_level *level = model_level(census->current.track, census->current.level);
    census->count += sums_count(&level->sums, &level->series, first, end, (int64_t)census->labels.sorted.items[0]);
}

static void list_run(void *user, size_t first, size_t end)
{
    struct census *census = user;
    if (!clip_run(census->filter, &first, &end))
        return;
    const struct model_track *track = census->current.track;
    const struct model_level *level = model_level(track, census->current.level);
    struct series_group group;
    for (size_t index;
         !census->failed && sums_find(&level->sums, &level->series, first, end, &census->labels, false, &index);
         first = index + 1) {
        series_read_group(&level->series, index, READ_TIMES, &group);
        census->failed =
            !ARRAY_PUSH(census->slices, (struct model_slice){group.start[index - group.first] + track->shift, track->id,
                                                             census->current.level, index});
    }
}

static void visit_runs(struct census *census, int64_t from, int64_t to, void (*take)(void *, size_t, size_t))
{
    from = MAX(from, census->filter->from);
    to = MIN(to, census->filter->to);
    for (size_t i = 0; from < to && i < census->sources.count; i++) {
        const struct source *source = &census->sources.items[i];
        census->current = *source;
        series_runs(model_series(source->track, source->level), from - source->track->shift, to - source->track->shift,
                    take, census);
    }
}

static size_t count_between(struct census *census, int64_t from, int64_t to)
{
    census->count = 0;
    visit_runs(census, from, to, count_run);
    return census->count;
}

/* Finds the sources, and bounds around their occurrences at any time. */
static bool find_sources(struct census *census, const struct model *model, struct bound *low, struct bound *high)
{
    struct model_filter filter = {.labels = &census->labels, .track = census->filter->track};
    *low = (struct bound){MODEL_FOREVER, 0};
    *high = (struct bound){-MODEL_FOREVER, 0};
    for (size_t i = 0; i < model->tracks.count; i++) {
        const struct model_track *track = model->tracks.items[i];
        for (size_t level = 0; level < track->levels.count; level++) {
            const struct series *series = model_series(track, level);
            census->current = (struct source){track, level};
            if (model_searches(&filter, track, level))
                count_run(census, 0, series->count);
            if (census->count == high->count)
                continue;
            low->time = MIN(low->time, series->start + track->shift);
            *high = (struct bound){MAX(high->time, series->end + track->shift + 1), census->count};
            if (!ARRAY_PUSH(&census->sources, census->current))
                return false;
        }
    }
    return true;
}

/* Narrows the bounds, keeping occurrence number `wanted` between them, until one of them is near it. Guesses take the
 * occurrences to be evenly spread; where two in a row do not halve the range, the next one does. */
static void narrow(struct census *census, size_t wanted, bool is_upper, struct bound *low, struct bound *high)
{
    int64_t earlier_span = 0;
    for (unsigned step = 0; (is_upper ? high->count - wanted : wanted - low->count) > SLACK; step++) {
        int64_t span = high->time - low->time;
        if (span <= 1)
            return;
        double aim = (double)(wanted - low->count) + (double)(is_upper ? SLACK : -SLACK) / 2;
        bool halves = step % 3 == 2 && span > earlier_span / 2;
        int64_t offset = halves ? span / 2 : (int64_t)((double)span * aim / (double)(high->count - low->count));
        earlier_span = step % 3 == 0 ? span : earlier_span;
        struct bound guess = {low->time + MAX(MIN(offset, span - 1), 1), 0};
        guess.count = low->count + count_between(census, low->time, guess.time);
        *(guess.count <= wanted ? low : high) = guess;
    }
}

static bool list_page(struct census *census, size_t first, size_t end, struct bound low, struct bound high)
{
    struct bound after_first = high;
    narrow(census, first, false, &low, &after_first);
    struct bound before_last = after_first.count < end ? after_first : low;
    high = after_first.count < end ? high : after_first;
    narrow(census, end - 1, true, &before_last, &high);
    visit_runs(census, low.time, high.time, list_run);
    if (census->failed)
        return false;
    ARRAY_SORT(census->slices, model_slice_compare);
    census->slices->count = end - low.count;
    ARRAY_DROP_FRONT(census->slices, first - low.count);
    return true;
}

/* Gives bounds around all occurrences. End the census also after a failure. */
static bool begin_census(struct census *census, const struct model *model, struct bound *low, struct bound *high)
{
    const struct occurrence_filter *filter = census->filter;
    if (!label_set_begin(&census->labels, model->labels.count) || !label_set_add(&census->labels, filter->label))
        return false;
    if (!find_sources(census, model, low, high))
        return false;
    if (filter->from > low->time || filter->to < high->time) {
        low->time = MAX(low->time, filter->from);
        high->time = MIN(high->time, filter->to);
        high->count = count_between(census, low->time, high->time);
    }
    return true;
}

static void end_census(struct census *census)
{
    label_set_free(&census->labels);
    free(census->sources.items);
}

bool model_occurrences(const struct model *model, const struct occurrence_filter *filter, size_t first, size_t end,
                       model_slices *slices, size_t *total)
{
    struct census census = {.filter = filter, .slices = slices};
    struct bound low, high = {0};
    slices->count = 0;
    bool ok = begin_census(&census, model, &low, &high);
    end = MIN(end, high.count);
    if (ok && first < end)
        ok = list_page(&census, first, end, low, high);
    *total = high.count;
    end_census(&census);
    return ok;
}

bool model_occurrences_before(const struct model *model, const struct occurrence_filter *filter,
                              struct model_slice slice, size_t *count, bool *is_one)
{
    model_slices simultaneous = {0};
    struct census census = {.filter = filter, .slices = &simultaneous};
    struct bound low, high;
    bool ok = begin_census(&census, model, &low, &high);
    *count = ok ? count_between(&census, low.time, slice.start) : 0;
    *is_one = false;
    if (ok)
        visit_runs(&census, slice.start, slice.start + 1, list_run);
    for (size_t i = 0; i < simultaneous.count; i++) {
        int order = model_slice_compare(&simultaneous.items[i], &slice);
        *count += order < 0;
        *is_one |= order == 0;
    }
    free(simultaneous.items);
    end_census(&census);
    return ok && !census.failed;
}
