#include "analysis/gpu_range.h"

#include "analysis/gpu_totals.h"
#include "model/search.h"

struct bounds {
    struct series_walk walk;
    size_t index;
};

static bool note_first_group(struct series_walk *walk, const struct model_item *items, size_t count, size_t first)
{
    (void)items;
    ((struct bounds *)walk)->index = walk->backwards ? first + count : first;
    return false;
}

/* A bound on the indexes of the items that touch the range. Those before it have all ended, so they add no idle time
 * that the last of them does not. */
static size_t index_bound(const struct series *series, int64_t from, int64_t to, bool is_upper)
{
    struct bounds bounds = {{.from = from, .to = to, .backwards = is_upper, .items = note_first_group},
                            is_upper ? 0 : series->count};
    series_walk(series, &bounds.walk);
    return is_upper ? bounds.index : bounds.index - MIN(bounds.index, SERIES_BLOCK_ITEMS);
}

static void add_item(struct range_totals *totals, const struct model_item *item, int64_t idle)
{
    totals_add(&totals->sums, (tks_gpu_totals){1, item->duration, item->stall, idle});
    totals->style = totals->majority ? totals->style : (uint8_t)item->style;
    totals->majority += totals->style == item->style ? 1 : UINT32_MAX;
}

static void add_wave(const struct model_track *lane, size_t at, size_t end, int64_t busy, struct range range,
                     struct range_totals *totals)
{
    const struct model_label *labels = lane->model->labels.items;
    struct model_item items[SERIES_BLOCK_ITEMS];
    for (size_t count; at < end; at += count) {
        count = series_read(model_series(lane, LANE_INSTRUCTIONS), at, end - at, items);
        for (const struct model_item *item = items; item < items + count; item++) {
            if (!labels[item->label].instruction)
                continue;
            if (item->start >= range.from && item->start < range.to)
                add_item(&totals[item->label], item, MAX(item->start, busy) - busy);
            busy = MAX(busy, item->start + item->duration);
        }
    }
}

static void add_lane(const struct model_track *lane, struct range range, struct range_totals *totals)
{
    const struct series *instructions = model_series(lane, LANE_INSTRUCTIONS), *waves = model_series(lane, LANE_WAVES);
    range.from -= lane->shift;
    range.to -= lane->shift;
    size_t low = index_bound(instructions, range.from, range.to, false),
           high = index_bound(instructions, range.from, range.to, true);
    for (size_t wave = 0; wave < waves->count; wave++) {
        size_t first, end;
        model_wave_range(lane, wave, &first, &end);
        if (range.wave == SIZE_MAX || range.wave == wave)
            add_wave(lane, MAX(first, low), MIN(end, high), series_item(waves, wave).start, range, totals);
    }
}

void range_add_totals(const struct model *model, struct range range, struct range_totals *totals)
{
    for (size_t i = 0; i < model->totals.count; i++)
        totals_add(&totals[model->totals.items[i].label].sums, model->totals.items[i].totals);
    for (size_t i = 0; i < model->tracks.count; i++) {
        const struct model_track *track = model->tracks.items[i];
        if (track->spec.kind == MODEL_LANE && (!range.lane || range.lane == track))
            add_lane(track, range, totals);
    }
}
