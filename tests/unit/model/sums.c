/* Seeded properties: what is answered from checkpoints is what a plain scan gives. */
#include "model/occurrences.h"

#include "model/support.h"

enum { SEEDS = 4, TRACKS = 3, ROUNDS = 25 };

struct world {
    uint64_t seed;
    struct model *model;
    struct sample samples[TRACKS];
};

static void in_each_world(void (*check)(struct world *world))
{
    static const size_t label_counts[SEEDS] = {3, 256, 700, 3000};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct world world = {seed, sample_model(label_counts[seed]), {{0}}};
        for (size_t i = 0; i < TRACKS; i++) {
            world.samples[i] =
                sample_track(world.model, i < 2 ? MODEL_LANE : MODEL_SLICES, i ? 9000 : 70000, &world.seed);
            model_shift_track(world.samples[i].track, (int64_t)i * 777);
        }
        assert_true(model_level(world.samples[0].track, 0)->sums.checkpoints.count > 1);
        for (int round = 0; round < ROUNDS; round++)
            check(&world);
        for (size_t i = 0; i < TRACKS; i++)
            free(world.samples[i].items);
        model_free(world.model);
    }
}

static const struct model_item *any_item(struct world *world)
{
    return &world->samples[0].items[random_below(&world->seed, world->samples[0].count)];
}

struct adding {
    const struct model_level *level;
    tks_gpu_totals *totals;
    size_t label_count;
};

static void add_run(void *user, size_t first, size_t end)
{
    const struct adding *adding = user;
    sums_totals(&adding->level->sums, &adding->level->series, first, end, adding->totals, adding->label_count);
}

static void check_totals(struct world *world)
{
    const struct sample *sample = &world->samples[0];
    size_t count = world->model->labels.count;
    int64_t from = any_item(world)->start - 2000, to = from + (INT64_C(1) << random_below(&world->seed, 24));
    tks_gpu_totals *plain = calloc(count, sizeof *plain);
    struct adding adding = {model_level(sample->track, 0), calloc(count, sizeof *plain), count};
    for (const struct model_item *item = sample->items; item < sample->items + sample->count; item++) {
        tks_gpu_totals *sum = &plain[item->label];
        if (item->start >= from && item->start < to)
            *sum = (tks_gpu_totals){sum->hits + 1, sum->latency + item->duration, sum->stall + item->stall,
                                    sum->idle + item->detail};
    }
    series_runs(&adding.level->series, from, to, add_run, &adding);
    assert_memory_equal(adding.totals, plain, count * sizeof *plain);
    free(plain);
    free(adding.totals);
}

static model_slices list_plainly(const struct world *world, const struct label_set *labels,
                                 const struct model_track *only)
{
    model_slices all = {0};
    for (const struct sample *sample = world->samples; sample < world->samples + TRACKS; sample++)
        for (size_t i = 0; (!only || only == sample->track) && i < sample->count; i++)
            if (labels->has[sample->items[i].label])
                assert_true(ARRAY_PUSH(&all, (struct model_slice){sample->items[i].start + sample->track->shift,
                                                                  sample->track->id, 0, i}));
    ARRAY_SORT(&all, model_slice_compare);
    return all;
}

static const struct model_track *any_track_or_all(struct world *world)
{
    return random_below(&world->seed, 3) ? NULL : world->samples[random_below(&world->seed, TRACKS)].track;
}

static struct occurrence_filter any_filter(struct world *world, size_t label, const struct model_track *only)
{
    struct occurrence_filter filter = occurrences_of(label);
    filter.track = only;
    if (random_below(&world->seed, 2)) {
        filter.from = any_item(world)->start;
        filter.to = any_item(world)->start;
    }
    if (random_below(&world->seed, 3) == 0) {
        filter.first_index = (size_t)random_below(&world->seed, 9000);
        filter.end_index = (size_t)random_below(&world->seed, 70000);
    }
    return filter;
}

static void keep_passing(model_slices *slices, const struct occurrence_filter *filter)
{
    size_t kept = 0;
    for (size_t i = 0; i < slices->count; i++) {
        struct model_slice slice = slices->items[i];
        if (slice.start >= filter->from && slice.start < filter->to && slice.index >= filter->first_index &&
            slice.index < filter->end_index)
            slices->items[kept++] = slice;
    }
    slices->count = kept;
}

static void check_counts_before(struct world *world, const struct occurrence_filter *filter, const model_slices *all)
{
    for (int round = 0; round < 4; round++) {
        struct model_slice slice = {any_item(world)->start, SIZE_MAX, 0, 0};
        bool is_listed = round % 2 && all->count > 0, is_one;
        if (is_listed)
            slice = all->items[random_below(&world->seed, all->count)];
        size_t expected, count;
        PARTITION_POINT(expected, all->count, i, model_slice_compare(&all->items[i], &slice) < 0);
        assert_true(model_occurrences_before(world->model, filter, slice, &count, &is_one));
        assert_int_equal(count, expected);
        assert_int_equal(is_one, is_listed);
    }
}

static void check_occurrences(struct world *world)
{
    size_t label = (size_t)any_item(world)->label, total;
    const struct model_track *only = any_track_or_all(world);
    struct label_set labels;
    assert_true(label_set_begin(&labels, world->model->labels.count) && label_set_add(&labels, label));
    struct occurrence_filter filter = any_filter(world, label, only);
    model_slices all = list_plainly(world, &labels, only), page = {0};
    keep_passing(&all, &filter);
    check_counts_before(world, &filter, &all);
    for (int round = 0; round < 4; round++) {
        size_t first = round ? (size_t)random_below(&world->seed, all.count + 2) : 0;
        size_t end = first + (size_t)random_below(&world->seed, 300);
        assert_true(model_occurrences(world->model, &filter, first, end, &page, &total));
        assert_int_equal(total, all.count);
        assert_int_equal(page.count, MIN(end, total) - MIN(first, total));
        if (page.count > 0)
            assert_memory_equal(page.items, all.items + first, page.count * sizeof *page.items);
    }
    free(all.items);
    free(page.items);
    label_set_free(&labels);
}

static void check_next(struct world *world)
{
    struct label_set labels;
    size_t count = world->model->labels.count;
    assert_true(label_set_begin(&labels, count));
    for (size_t label = (size_t)random_below(&world->seed, count); label < count;
         label += 1 + (size_t)random_below(&world->seed, count))
        assert_true(label_set_add(&labels, label));
    struct model_filter filter = {&labels, any_track_or_all(world), 0};
    model_slices all = list_plainly(world, &labels, filter.track);
    struct model_slice found;
    for (int round = 0; round < 10; round++) {
        struct model_slice from = {any_item(world)->start, SIZE_MAX, 0, 0};
        if (round % 2 && all.count > 0)
            from = all.items[random_below(&world->seed, all.count)];
        size_t before, after;
        PARTITION_POINT(before, all.count, i, model_slice_compare(&all.items[i], &from) < 0);
        PARTITION_POINT(after, all.count, i, model_slice_compare(&all.items[i], &from) <= 0);
        assert_int_equal(model_slice_next(world->model, &filter, from, false, &found), after < all.count);
        if (after < all.count)
            assert_memory_equal(&found, &all.items[after], sizeof found);
        assert_int_equal(model_slice_next(world->model, &filter, from, true, &found), before > 0);
        if (before > 0)
            assert_memory_equal(&found, &all.items[before - 1], sizeof found);
    }
    free(all.items);
    label_set_free(&labels);
}

static void totals_of_any_range(void **state)
{
    (void)state;
    in_each_world(check_totals);
}

static void any_page_of_occurrences(void **state)
{
    (void)state;
    in_each_world(check_occurrences);
}

static void the_next_and_the_previous_slice(void **state)
{
    (void)state;
    in_each_world(check_next);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_of_any_range),
        cmocka_unit_test(any_page_of_occurrences),
        cmocka_unit_test(the_next_and_the_previous_slice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
