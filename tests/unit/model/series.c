/* Seeded properties: a series gives back its items, and its zoom summary says what a plain scan says. */
#include "model/raster.h"

#include "model/support.h"

enum { SEEDS = 12, WIDTH = 400 };

/* Around the sizes of a group, a block and the nodes above. */
static size_t count_for(uint64_t *seed, size_t round)
{
    static const size_t edges[] = {1, 31, 32, 33, 255, 257, 2048, 16385};
    return round < COUNT_OF(edges) ? edges[round] : (size_t)random_below(seed, 40000) + 1;
}

static void items_of_every_width_come_back(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned width = 1; width <= 64; width++) {
        struct model *model = model_new();
        struct model_track *track = model_add_track(model, (struct model_track_spec){.kind = MODEL_SLICES});
        struct model_item items[600];
        size_t count = COUNT_OF(items) - width;
        for (size_t i = 0; i < count; i++) {
            uint64_t bits = (uint64_t)random_below(&seed, UINT64_MAX) >> (64 - width);
            int64_t time = (int64_t)(bits >> 11) - (INT64_C(1) << 40);
            items[i] = (struct model_item){time, (int64_t)(bits >> 12) - 5, random_below(&seed, 9) - 2,
                                           .style = (int64_t)(bits % MODEL_MAX_STYLES),
                                           .detail = (int64_t)(bits << (i / 256 * 7))};
            model_add(track, 0, items[i]);
        }
        model_finish(model);
        assert_int_equal(model_series(track, 0)->count, count);
        for (size_t i = 0; i < count; i++) {
            struct model_item item = series_item(model_series(track, 0), i);
            assert_memory_equal(&item, &items[i], sizeof item);
        }
        model_free(model);
    }
}

struct scan {
    int64_t start, end, low, high;
    double time[SAMPLE_STYLES], stall[SAMPLE_STYLES], channels[1 + MODEL_CHANNELS], busy;
};

static double overlap(int64_t start, int64_t end, double from, double to)
{
    return MAX(MIN((double)end, to) - MAX((double)start, from), 0);
}

/* Counts what the items have between two times. */
static struct scan scan(const struct sample *sample, size_t first, size_t end, double from, double to)
{
    const struct item_rules *rules = &sample->track->model->setup.rules;
    struct scan found = {.start = INT64_MAX, .end = INT64_MIN, .low = INT64_MAX};
    for (const struct model_item *item = sample->items + first; item < sample->items + end; item++) {
        int64_t stop = item->start + item->duration;
        int64_t issue = item->start + (item->style == SAMPLE_WAIT_STYLE ? 0 : item->stall);
        if ((double)stop < from || (double)item->start > to)
            continue;
        found.start = MIN(found.start, item->start);
        found.end = MAX(found.end, stop);
        found.low = MIN(found.low, item->detail);
        found.high = MAX(found.high, item->detail);
        found.time[item->style] += overlap(item->start, stop, from, to);
        found.stall[item->style] += overlap(item->start, issue, from, to);
        found.channels[rules->channels[item->style]] += overlap(issue, stop, from, to);
        found.busy += rules->channels[item->style] ? overlap(issue, stop, from, to) : 0;
    }
    return found;
}

static void assert_near(double value, double expected, double slack)
{
    if (!(value >= expected - slack && value <= expected + slack))
        print_error("%g is not within %g of %g\n", value, slack, expected);
    assert_true(value >= expected - slack && value <= expected + slack);
}

struct audit {
    struct series_walk walk;
    const struct sample *sample;
    size_t covered;
};

static bool audit_node(struct series_walk *walk, const struct summary_node *node, size_t first, size_t end)
{
    struct audit *audit = (struct audit *)walk;
    struct scan plain = scan(audit->sample, first, end, -1e18, 1e18);
    assert_true(node->start == plain.start && node->end == plain.end);
    if (audit->sample->track->spec.kind == MODEL_COUNTER) {
        assert_true(node->low == (float)plain.low && node->high == (float)plain.high);
        return true;
    }
    /* Shares are rounded to 255ths once on each level. */
    assert_near(node->busy, plain.busy, plain.busy / 50);
    for (size_t i = 0; i < MODEL_CHANNELS; i++)
        assert_near(node->busy * (float)node->shares[i] / UINT8_MAX, plain.channels[1 + i], plain.busy / 100);
    if (end - first > SERIES_GROUP_ITEMS)
        return true;
    assert_true(node->weight == (float)plain.time[node->style]);
    for (size_t style = 0; style < SAMPLE_STYLES; style++)
        assert_true(plain.time[style] <= node->weight);
    assert_near(node->weight * (float)node->stalled / UINT8_MAX, plain.stall[node->style], node->weight / 500);
    return true;
}

static bool audit_items(struct series_walk *walk, const struct series_group *group)
{
    struct audit *audit = (struct audit *)walk;
    assert_int_equal(group->first, audit->covered);
    for (size_t i = 0; i < group->count; i++) {
        struct model_item item = series_group_item(group, i);
        assert_memory_equal(&item, &audit->sample->items[audit->covered++], sizeof item);
    }
    return true;
}

static void every_node_agrees_with_a_plain_scan(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 2 * SEEDS; round++) {
        uint64_t seed = round;
        struct model *model = sample_model(100);
        struct sample sample =
            sample_track(model, round % 2 ? MODEL_COUNTER : MODEL_SLICES, count_for(&seed, round / 2), &seed);
        struct audit audit = {
            {-MODEL_FOREVER, MODEL_FOREVER, .opens = audit_node, .fields = READ_ALL, .items = audit_items}, &sample, 0};
        series_walk(model_series(sample.track, 0), &audit.walk);
        assert_int_equal(audit.covered, sample.count);
        free(sample.items);
        model_free(model);
    }
}

/* The style that has nearly all of the time, or -1. */
static int clear_leader(const struct scan *plain)
{
    double all = 0;
    for (int style = 0; style < SAMPLE_STYLES; style++)
        all += plain->time[style];
    for (int style = 0; style < SAMPLE_STYLES; style++)
        if (plain->time[style] > 0.8 * all)
            return style;
    return -1;
}

/* A pixel may show what lies up to 3 pixels from it. Returns in how many one style was sure to win. */
static size_t check_pixels(const struct sample *sample, double from, double span)
{
    static float scratch[RASTER_SCRATCH_ROWS * WIDTH];
    struct raster raster = {from, from + span, WIDTH, scratch};
    uint8_t styles[WIDTH], loads[MODEL_CHANNELS * WIDTH];
    raster_styles(&raster, sample->track, 0, styles);
    raster_loads(&raster, sample->track->model, 1, loads);
    double step = span / WIDTH, surplus = 0;
    int leaders[WIDTH];
    size_t first = 0, end = 0, sure = 0;
    for (size_t x = 0; x < WIDTH; x++) {
        double left = from + (double)x * step;
        while (first < sample->count && (double)sample->items[first].start < left - 3 * step - 1000)
            first++;
        while (end < sample->count && (double)sample->items[end].start < left + 4 * step + 1000)
            end++;
        struct scan own = scan(sample, first, end, left, left + step);
        struct scan around = scan(sample, first, end, left - 3 * step, left + 4 * step);
        leaders[x] = clear_leader(&own);
        if (around.start > around.end)
            assert_int_equal(styles[x], 0);
        if (leaders[x] >= 0 && own.time[leaders[x]] > step / 2)
            assert_int_not_equal(styles[x], 0);
        surplus += loads[x] / (double)UINT8_MAX * step - MIN(own.channels[1], step);
    }
    for (size_t x = 3; x + 3 < WIDTH; x++) {
        bool is_sure = leaders[x] >= 0;
        for (size_t near = x - 3; near <= x + 3; near++)
            is_sure &= leaders[near] == leaders[x];
        if (is_sure)
            assert_int_equal(styles[x] % RASTER_STALLED, leaders[x] + 1);
        sure += is_sure;
    }
    assert_near(surplus, 0, span / 100);
    return sure;
}

static void pixels_agree_with_a_plain_scan_at_every_zoom(void **state)
{
    (void)state;
    size_t sure = 0, all = 0;
    for (uint64_t round = 0; round < SEEDS; round++) {
        uint64_t seed = round;
        struct model *model = sample_model(100);
        struct sample sample = sample_track(model, MODEL_SLICES, 30000, &seed);
        for (int64_t span = 100; span < 8000000; span *= 4, all += WIDTH) {
            int64_t middle = sample.items[random_below(&seed, sample.count)].start;
            sure += check_pixels(&sample, (double)middle - (double)span / 2 + 0.25, (double)span);
        }
        free(sample.items);
        model_free(model);
    }
    assert_in_range(sure, all / 5, all);
}

static void the_slice_under_the_pointer_is_the_nearest(void **state)
{
    (void)state;
    uint64_t seed = 3;
    struct model *model = sample_model(100);
    struct sample sample = sample_track(model, MODEL_SLICES, 20000, &seed);
    for (int round = 0; round < 300; round++) {
        double time = (double)random_below(&seed, (uint64_t)model_series(sample.track, 0)->end) + 0.5;
        double reach = round % 2 ? 3 : 0, nearest = 1e18;
        for (const struct model_item *item = sample.items; item < sample.items + sample.count; item++)
            nearest = MIN(nearest, MAX(MAX((double)item->start - time, time - (double)model_item_end(item)), 0));
        struct model_slice found;
        assert_int_equal(model_slice_at(sample.track, 0, time, reach, -1, &found), nearest <= reach);
        if (nearest <= reach)
            assert_true((double)found.start <= time + nearest &&
                        (double)model_item_end(&sample.items[found.index]) >= time - nearest);
    }
    free(sample.items);
    model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_of_every_width_come_back),
        cmocka_unit_test(every_node_agrees_with_a_plain_scan),
        cmocka_unit_test(pixels_agree_with_a_plain_scan_at_every_zoom),
        cmocka_unit_test(the_slice_under_the_pointer_is_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
