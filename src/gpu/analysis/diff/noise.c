/* How far the cycles per iteration, or per wave, could differ by chance. */
#include "gpu/analysis/diff/diff.h"

#include <math.h>

enum { ENOUGH_WAVES = 8 };

/* The variance of a mean, and the degrees of freedom that it was found with. */
struct uncertainty {
    double variance, freedom;
};

/* Waves that barriers tie together are one sample. */
struct sample {
    double cycles, units;
};

struct samples {
    struct sample *of_group; /* by the group's first wave */
    struct sample sum;
    double count;
    size_t waves;
};

static void add_wave(struct samples *samples, const struct gpu_wave *wave, int64_t cycles, int64_t units)
{
    struct sample *sample = &samples->of_group[wave->group];
    samples->count += sample->units == 0;
    samples->waves++;
    sample->cycles += (double)cycles;
    sample->units += (double)units;
    samples->sum.cycles += (double)cycles;
    samples->sum.units += (double)units;
}

static void take_samples(const struct gpu_diff *diff, enum gpu_side side, struct samples *samples)
{
    const struct gpu_wave *waves = diff->sides[side]->waves.items;
    if (!diff->per_iteration) {
        for (size_t i = 0; i < diff->sides[side]->waves.count; i++)
            add_wave(samples, &waves[i], waves[i].end - waves[i].begin, 1);
        return;
    }
    const struct gpu_loop *loop = gpu_diff_loop(diff, side);
    for (const struct gpu_loop_wave *wave = loop->waves.items; wave != loop->waves.items + loop->waves.count; wave++)
        add_wave(samples, &waves[wave->place.wave], wave->cycles, wave->iterations);
}

/* Of a ratio of two sums. */
static struct uncertainty of_groups(const struct samples *samples, size_t room)
{
    double mean = samples->sum.cycles / samples->sum.units, squares = 0;
    for (size_t i = 0; i < room; i++)
        squares += pow((samples->of_group[i].cycles - mean * samples->of_group[i].units) / samples->sum.units, 2);
    return (struct uncertainty){squares * samples->count / MAX(samples->count - 1, 1), samples->count - 1};
}

/* The waves of one group go through the same iterations together, so those count once. */
static struct uncertainty of_iterations(const struct gpu_loop *loop, const struct samples *samples)
{
    double count = (double)loop->iterations * samples->count / (double)samples->waves;
    return (struct uncertainty){loop->spread.deviation * loop->spread.deviation / count, count - 1};
}

/* The iterations of a wave are not independent of each other either, and serve only for want of better samples. */
static bool find_uncertainty(struct gpu_diff *diff, enum gpu_side side, struct uncertainty *uncertainty)
{
    size_t room = diff->sides[side]->waves.count;
    struct samples samples = {.of_group = calloc(room, sizeof *samples.of_group)};
    if (!samples.of_group)
        return false;
    take_samples(diff, side, &samples);
    bool are_tied = samples.count < (double)samples.waves;
    bool has_enough = samples.count >= (are_tied || !diff->per_iteration ? 2 : ENOUGH_WAVES);
    diff->has_enough_samples &= has_enough;
    if (has_enough || !diff->per_iteration)
        *uncertainty = of_groups(&samples, room);
    else
        *uncertainty = of_iterations(gpu_diff_loop(diff, side), &samples);
    free(samples.of_group);
    return true;
}

/* The 97.5th percentile of Student's t. From 5 on, the series is within 0.1% of it. */
static double student(double freedom)
{
    static const double first[] = {12.706, 4.303, 3.182, 2.776};
    return freedom < 5 ? first[freedom < 1 ? 0 : (size_t)freedom - 1]
                       : 1.95996 + (2.37227 + (2.82250 + 2.55585 / freedom) / freedom) / freedom;
}

/* Welch's interval. */
static double half_interval(struct uncertainty a, struct uncertainty b)
{
    if (a.freedom < 1 || b.freedom < 1)
        return NAN;
    double variance = a.variance + b.variance;
    if (variance == 0)
        return 0;
    return sqrt(variance) *
           student(variance * variance / (a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom));
}

bool gpu_compare_noise(struct gpu_diff *diff)
{
    struct uncertainty before, after;
    diff->has_enough_samples = true;
    if (!find_uncertainty(diff, BEFORE, &before) || !find_uncertainty(diff, AFTER, &after))
        return false;
    after.variance /= diff->work * diff->work;
    diff->noise = 100 * half_interval(before, after) / MAX(diff->cycles[BEFORE], 1);
    if (!isnan(diff->noise))
        return true;
    return gpu_diff_note(diff, "A side has a single sample, so the noise of the traced waves is not known.");
}
