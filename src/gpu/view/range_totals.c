#include "gpu/view/range_totals.h"

#include "gpu/analysis/totals.h"
#include "model/search.h"

struct adding {
    const struct model_track *lane;
    size_t first, end; /* the indexes that count */
    tks_gpu_totals *totals;
};

static void add_run(void *user, size_t first, size_t end)
{
    const struct adding *adding = user;
    const struct model_level *level = model_level(adding->lane, LANE_INSTRUCTIONS);
    first = MAX(first, adding->first);
    end = MIN(end, adding->end);
    if (first < end)
        sums_totals(&level->sums, &level->series, first, end, adding->totals, adding->lane->model->labels.count);
}

static void add_lane(const struct model_track *lane, struct range range, tks_gpu_totals *totals)
{
    struct adding adding = {lane, 0, range.wave == SIZE_MAX ? SIZE_MAX : 0, totals};
    if (range.wave < model_series(lane, LANE_WAVES)->count)
        model_wave_range(lane, range.wave, &adding.first, &adding.end);
    series_runs(model_series(lane, LANE_INSTRUCTIONS), range.from - lane->shift, range.to - lane->shift, add_run,
                &adding);
}

void range_totals(const struct model *model, struct range range, tks_gpu_totals *totals)
{
    for (size_t i = 0; i < model->totals.count; i++)
        totals_add(&totals[model->totals.items[i].label], model->totals.items[i].totals);
    for (size_t i = 0; i < model->tracks.count; i++) {
        const struct model_track *track = model->tracks.items[i];
        if (track->spec.kind == MODEL_LANE && (!range.lane || range.lane == track))
            add_lane(track, range, totals);
    }
    for (size_t label = 0; label < model->labels.count; label++)
        if (!model->labels.items[label].instruction)
            totals[label] = (tks_gpu_totals){0};
}
