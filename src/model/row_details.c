#include "model/row_details.h"

enum slice_test { ANY_SLICE, SAME_DETAIL, SAME_DURATION };

struct slice_search {
    struct series_walk walk;
    enum slice_test test;
    int64_t wanted;
    size_t index;
};

static bool take_until_found(struct series_walk *walk, const struct series_group *group)
{
    struct slice_search *search = (struct slice_search *)walk;
    const int64_t *tested = search->test == SAME_DETAIL ? group->detail : group->duration;
    for (size_t i = 0; i < group->count; i++) {
        if (group->start[i] == walk->from && (search->test == ANY_SLICE || tested[i] == search->wanted)) {
            search->index = group->first + i;
            return false;
        }
    }
    return true;
}

static void find_slice(struct model_row_details *details, enum slice_test test, int64_t wanted)
{
    const struct model_track *track = details->has_place ? details->place.track : NULL;
    int64_t start = details->place.start;
    for (size_t level = 0; track && level < track->levels.count; level++) {
        struct slice_search search = {
            .walk = {.from = start, .to = start, .fields = READ_TIMES | READ_DETAIL, .items = take_until_found},
            .test = test,
            .wanted = wanted};
        if (series_walk(model_series(track, level), &search.walk))
            continue;
        details->has_slice = true;
        details->slice = (struct model_slice){start + track->shift, track->id, level, search.index};
        return;
    }
}

void model_find_row_slice(struct model_row_details *details, int64_t detail)
{
    find_slice(details, SAME_DETAIL, detail);
}

void model_find_any_row_slice(struct model_row_details *details)
{
    find_slice(details, ANY_SLICE, 0);
}

void model_add_row_link(struct model_row_details *details, struct model_row_link link)
{
    /* A text is missing when memory has run out, which the arena remembers. */
    if (link.text && link.value && details->link_count < MODEL_MAX_ROW_LINKS)
        details->links[details->link_count++] = link;
}

struct model_row_details model_describe_row(const struct model_table *table, size_t row)
{
    struct model_row_details details = {0};
    details.has_place = table->place && table->place(table->context, row, &details.place);
    if (table->describe) {
        table->describe(table->context, row, &details);
        return details;
    }
    find_slice(&details, SAME_DURATION, details.place.end - details.place.start);
    details.lead = details.has_place ? "On the timeline" : NULL;
    return details;
}

void model_free_row_details(struct model_row_details *details)
{
    free(details->more.facts.items);
    arena_free(&details->more.arena);
}
