#include "model/raster.h"
#include "model/search.h"

#include "unit.h"

enum { COUNT = 50000, WIDTH = 500 };

static struct model_item items[COUNT];

/* Phases of one style each, with gaps, stalls, and values of every width. */
static struct model_track *fill(struct model *model)
{
    struct model_track *track = model_add_track(model, (struct model_track_spec){MODEL_SLICES, "t", .pool = 1});
    uint64_t seed = 7;
    int64_t time = -1000;
    for (size_t i = 0; i < COUNT; i++) {
        int64_t duration = 1 + unit_random(&seed) % 40;
        items[i] = (struct model_item){time,
                                       duration,
                                       duration / 4,
                                       unit_random(&seed) % 3,
                                       (int64_t)(i / 5000 % 3),
                                       0,
                                       (int64_t)((uint64_t)unit_random(&seed) << (i / 256 % 32))};
        model_add(track, 0, items[i]);
        time += duration + (i % 10000 == 9999 ? 30000 : unit_random(&seed) % 3);
    }
    model_finish(model);
    return track;
}

static void items_come_back_as_they_went_in(void **state)
{
    const struct series *series = model_series(fill(*state), 0);
    assert_int_equal(series->count, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        struct model_item item = series_item(series, i);
        assert_memory_equal(&item, &items[i], sizeof item);
    }
}

/* The time that each style runs, and the time that it stalls, in one pixel. */
static void scan(double from, double to, double running[3], double stalled[3])
{
    for (const struct model_item *item = items; item < items + COUNT; item++) {
        double start = (double)item->start, issue = start + (double)item->stall, end = start + (double)item->duration;
        stalled[item->style] += MAX(MIN(issue, to) - MAX(start, from), 0);
        running[item->style] += MAX(MIN(end, to) - MAX(issue, from), 0);
    }
}

static void pixels_agree_with_a_plain_scan_at_every_zoom(void **state)
{
    struct model *model = *state;
    model_set_up(model, (struct model_setup){.rules.channels = {1, 0, 0}});
    const struct model_track *track = fill(model);
    static float scratch[RASTER_SCRATCH_ROWS * WIDTH];
    for (int64_t span = 3000; span < 4000000; span *= 6) {
        struct raster raster = {100000 - (double)span / 4, 100000 + 3 * (double)span / 4, WIDTH, scratch};
        uint8_t styles[WIDTH], loads[MODEL_CHANNELS * WIDTH];
        raster_styles(&raster, track, 0, styles);
        raster_loads(&raster, model, 1, loads);
        double step = (double)span / WIDTH, load = 0, expected_load = 0;
        size_t differences = 0;
        for (size_t x = 0; x < WIDTH; x++) {
            double running[3] = {0}, stalled[3] = {0}, most = 0;
            scan(raster.from + (double)x * step, raster.from + (double)(x + 1) * step, running, stalled);
            int best = 0;
            for (int style = 0; style < 3; style++) {
                best = running[style] + stalled[style] > most ? style + 1 : best;
                most = MAX(most, running[style] + stalled[style]);
            }
            differences += styles[x] % RASTER_STALLED != best;
            load += loads[x] / 255.0 * step;
            expected_load += running[0];
        }
        /* Only a pixel at the edge of a phase may go to its neighbour. */
        assert_in_range(differences, 0, 8);
        assert_in_range((uint64_t)load, (uint64_t)(expected_load * 0.98), (uint64_t)(expected_load * 1.02));
    }
}

static void searches_agree_with_a_plain_scan(void **state)
{
    struct model *model = *state;
    const struct model_track *track = fill(model);
    struct model_filter filter = {.labels = (bool[]){false, false, true}};
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        size_t index = 100 + unit_random(&seed) % (COUNT - 200), next = index + 1, previous = index - 1;
        struct model_slice found, from = {items[index].start, 0, 0, index};
        assert_true(model_slice_at(track, 0, (double)items[index].start + 0.5, round % 2 ? 1e5 : 0, 0, &found));
        assert_int_equal(found.index, index);
        while (items[next].label != 2)
            next++;
        while (items[previous].label != 2)
            previous--;
        assert_true(model_slice_next(model, &filter, from, false, &found) && found.index == next);
        assert_true(model_slice_next(model, &filter, from, true, &found) && found.index == previous);
    }
    struct model_slice found;
    assert_false(model_slice_at(track, 0, (double)items[10000].start - 15000, 100, 0, &found));
}

static int set_up(void **state)
{
    return (*state = model_new()) ? 0 : -1;
}

static int tear_down(void **state)
{
    model_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(items_come_back_as_they_went_in, set_up, tear_down),
        cmocka_unit_test_setup_teardown(pixels_agree_with_a_plain_scan_at_every_zoom, set_up, tear_down),
        cmocka_unit_test_setup_teardown(searches_agree_with_a_plain_scan, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
