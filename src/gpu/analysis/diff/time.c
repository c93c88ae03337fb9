/* The change in time. Elapsed cycles come from all CUs of the traced engines, and so are far steadier than anything
 * from the traced CUs. They compare only if both dispatches did the same job; otherwise the throughput does. */
#include "gpu/analysis/diff/diff.h"

#include <math.h>

/* One capture cannot show how runs vary. These are what real captures differ by without a real change, in percent;
 * docs/diff.md has the measurements. */
static const double same_engines_noise = 2.5, other_engines_noise = 5, traced_cu_noise = 7;
/* A short dispatch is at the mercy of a single cache miss. */
static const double least_noise_cycles = 200;

static const double same_job_tolerance = 0.02;
/* Lifetimes that scatter by more than this share of their mean come from unequal work. */
static const double uneven_scatter = 0.15;

/* What the compared engines of one side did. */
struct launch {
    int64_t longest;
    double engines, waves, life_sum, life_squares;
};

static const struct gpu_engine_time *engine_numbered(const struct gpu_explanation *explanation, unsigned number)
{
    const struct gpu_engine_time *engines = explanation->engines.items;
    size_t at;
    PARTITION_POINT(at, explanation->engines.count, i, engines[i].engine < number);
    return at < explanation->engines.count && engines[at].engine == number ? &engines[at] : NULL;
}

/* With `other`, only of the engines that are whole there too. */
static struct launch launch_of(const struct gpu_explanation *explanation, const struct gpu_explanation *other)
{
    struct launch launch = {0};
    for (size_t i = 0; i < explanation->engines.count; i++) {
        const struct gpu_engine_time *engine = &explanation->engines.items[i];
        const struct gpu_engine_time *twin = other ? engine_numbered(other, engine->engine) : engine;
        if (!engine->is_whole || !twin || !twin->is_whole)
            continue;
        launch.longest = MAX(launch.longest, engine->cycles);
        launch.engines++;
        launch.waves += (double)engine->waves;
        launch.life_sum += engine->life_sum;
        launch.life_squares += engine->life_squares;
    }
    return launch;
}

static bool note_missing_engines(struct gpu_diff *diff, enum gpu_side side)
{
    enum { MAX_NAMED = 8 };
    const struct gpu_explanation *other = diff->sides[side == BEFORE ? AFTER : BEFORE];
    const char *list = "";
    size_t count = 0;
    for (size_t i = 0; list && i < other->engines.count; i++) {
        unsigned number = other->engines.items[i].engine;
        if (!engine_numbered(diff->sides[side], number) && count++ < MAX_NAMED)
            list = arena_format(&diff->arena, "%s%s%u", list, count > 1 ? ", " : "", number);
    }
    if (count == 0 || !list)
        return list != NULL;
    return gpu_diff_note(
        diff,
        arena_format(&diff->arena,
                     "The capture %s lacks shader engine%s %s%s, which the other has, so the two trace different CUs.",
                     side == BEFORE ? "before" : "after", count > 1 ? "s" : "", list,
                     count > MAX_NAMED ? " and more" : ""));
}

static double traced_groups(const struct gpu_explanation *explanation)
{
    double count = 0;
    for (size_t i = 0; i < explanation->waves.count; i++)
        count += explanation->waves.items[i].group == i;
    return count;
}

/* How far the mean work of the traced waves may be from that of all, as a share. */
static double sampling_error(const struct gpu_explanation *explanation, struct launch launch)
{
    double mean = launch.life_sum / launch.waves;
    double scatter = mean > 0 ? sqrt(MAX(launch.life_squares / launch.waves - mean * mean, 0)) / mean : 0;
    double untraced = MAX(1 - (double)explanation->waves.count / launch.waves, 0);
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t i = 0; i < explanation->waves.count; i++) {
        fewest = MIN(fewest, explanation->waves.items[i].step_count);
        most = MAX(most, explanation->waves.items[i].step_count);
    }
    bool is_uneven = scatter > uneven_scatter || gpu_differs((double)most / (double)fewest, same_job_tolerance);
    return is_uneven ? scatter * sqrt(untraced / traced_groups(explanation)) : 0;
}

/* The ratio of what one wave does after to what it does before, by several measures. NaN where one does not apply. */
struct wave_work {
    double matrix, bytes, trips, instructions;
};

static double ratio_of_sides(double before, double after)
{
    return before > 0 && after > 0 ? after / before : NAN;
}

static struct wave_work compare_waves(const struct gpu_diff *diff)
{
    const struct gpu_explanation *before = diff->sides[BEFORE], *after = diff->sides[AFTER];
    const struct gpu_demand *was = &before->bound.demand, *is = &after->bound.demand;
    struct wave_work work = {ratio_of_sides(was->matrix_flops, is->matrix_flops),
                             ratio_of_sides(was->loaded + was->stored, is->loaded + is->stored), .trips = 1,
                             ratio_of_sides(ratio((int64_t)before->summary.records, (int64_t)before->waves.count),
                                            ratio((int64_t)after->summary.records, (int64_t)after->waves.count))};
    if (diff->per_iteration)
        work.trips =
            diff->work * ratio_of_sides(ratio(gpu_diff_loop(diff, BEFORE)->iterations, (int64_t)before->waves.count),
                                        ratio(gpu_diff_loop(diff, AFTER)->iterations, (int64_t)after->waves.count));
    return work;
}

/* How many times the work before the dispatch after did; 1 where any measure says that it is the same job. */
static double compare_jobs(const struct gpu_diff *diff, const struct launch launches[SIDES])
{
    double waves =
        (launches[AFTER].waves / launches[AFTER].engines) / (launches[BEFORE].waves / launches[BEFORE].engines);
    double error = hypot(sampling_error(diff->sides[BEFORE], launches[BEFORE]),
                         sampling_error(diff->sides[AFTER], launches[AFTER]));
    double tolerance = same_job_tolerance + 2 * error;
    struct wave_work work = compare_waves(diff);
    if (!isnan(work.matrix))
        return gpu_differs(waves * work.matrix, tolerance) ? waves * work.matrix : 1;
    bool moves_the_same = !isnan(work.bytes) && !gpu_differs(waves * work.bytes, tolerance);
    /* Fewer waves that each run more, or the reverse, are taken for the same job split in another way. */
    bool is_split_anew =
        gpu_differs(waves, 0.25) && gpu_differs(work.instructions, 0.25) && (waves > 1) != (work.instructions > 1);
    if (moves_the_same || is_split_anew || !gpu_differs(waves * work.trips, tolerance))
        return 1;
    return waves * work.trips;
}

/* A synthetic trace is the same in every run. */
static bool is_real(const struct gpu_diff *diff)
{
    return !diff->sides[BEFORE]->summary.dispatch->synthetic || !diff->sides[AFTER]->summary.dispatch->synthetic;
}

static bool traces_all_waves(const struct gpu_explanation *explanation)
{
    return (double)explanation->waves.count >= launch_of(explanation, NULL).waves;
}

/* The scatter among the traced waves adds to `least_noise` where it says something about the measure. */
static void settle(struct gpu_diff *diff, double least_noise)
{
    struct gpu_time_change *time = &diff->time;
    bool has_only_traced = traces_all_waves(diff->sides[BEFORE]) && traces_all_waves(diff->sides[AFTER]);
    bool uses_scatter = has_only_traced || (time->measure == MEASURE_THROUGHPUT && diff->has_enough_samples);
    time->change = 100 * (time->cycles[AFTER] - time->cycles[BEFORE]) / MAX(time->cycles[BEFORE], 1);
    time->noise = fmax(is_real(diff) ? least_noise : NAN, uses_scatter ? diff->noise : NAN);
}

static void compare_throughput(struct gpu_diff *diff)
{
    double matrix = compare_waves(diff).matrix;
    diff->time.measure = MEASURE_THROUGHPUT;
    for (enum gpu_side side = 0; side < SIDES; side++) {
        int64_t cycles = diff->per_iteration ? gpu_diff_loop(diff, side)->simd_cycles : diff->sides[side]->simd_cycles;
        diff->time.cycles[side] = (double)cycles / gpu_diff_units(diff, side);
    }
    if (!diff->per_iteration && !isnan(matrix))
        diff->time.cycles[AFTER] /= matrix;
    settle(diff, traced_cu_noise);
}

static bool note_other_job(struct gpu_diff *diff, double work)
{
    const int64_t *elapsed = diff->time.elapsed;
    return gpu_diff_note(diff, arena_format(&diff->arena,
                                            "The dispatch after did about %.3g times the work in %.3g times the time, "
                                            "so the verdict is about the throughput of the traced SIMDs.",
                                            work, ratio(elapsed[AFTER], elapsed[BEFORE])));
}

/* Returns whether they are of the same engines. */
static bool find_launches(const struct gpu_diff *diff, struct launch launches[SIDES])
{
    launches[BEFORE] = launch_of(diff->sides[BEFORE], diff->sides[AFTER]);
    launches[AFTER] = launch_of(diff->sides[AFTER], diff->sides[BEFORE]);
    if (launches[BEFORE].longest > 0 && launches[AFTER].longest > 0)
        return true;
    for (enum gpu_side side = 0; side < SIDES; side++)
        launches[side] = launch_of(diff->sides[side], NULL);
    return false;
}

/* NULL if the elapsed cycles of both sides are those of their kernels. */
static const char *why_not_elapsed(const struct gpu_diff *diff, const struct launch launches[SIDES])
{
    if (launches[BEFORE].longest == 0 || launches[AFTER].longest == 0)
        return "A capture lacks the starts or ends of some waves, so the verdict is about the throughput of the traced "
               "SIMDs.";
    if (diff->sides[BEFORE]->summary.kernel_count > 1 || diff->sides[AFTER]->summary.kernel_count > 1)
        return "Several kernels ran in one capture, so the verdict is about the throughput of the traced SIMDs.";
    return NULL;
}

bool gpu_compare_time(struct gpu_diff *diff)
{
    if (!note_missing_engines(diff, BEFORE) || !note_missing_engines(diff, AFTER))
        return false;
    struct launch launches[SIDES];
    bool has_same_engines = find_launches(diff, launches);
    const char *obstacle = why_not_elapsed(diff, launches);
    if (obstacle) {
        compare_throughput(diff);
        return gpu_diff_note(diff, obstacle);
    }
    for (enum gpu_side side = 0; side < SIDES; side++) {
        diff->time.elapsed[side] = launches[side].longest;
        diff->time.cycles[side] = (double)launches[side].longest;
    }
    double work = compare_jobs(diff, launches);
    if (work != 1) {
        compare_throughput(diff);
        return note_other_job(diff, work);
    }
    double noise = has_same_engines ? same_engines_noise : other_engines_noise;
    settle(diff, noise + 100 * least_noise_cycles / diff->time.cycles[BEFORE]);
    size_t engines = MAX(diff->sides[BEFORE]->engines.count, diff->sides[AFTER]->engines.count);
    if (!has_same_engines || launches[BEFORE].engines == (double)engines)
        return true;
    return gpu_diff_note(diff, "The time is that of the engines that both captures have in whole.");
}
