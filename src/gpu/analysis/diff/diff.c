#include "gpu/analysis/diff/diff.h"

#include "base/text.h"
#include "gpu/code/matrix.h"

#include <math.h>

enum { ENOUGH_WAVES = 8 };

/* Measured on the corpus: builds of one kernel share more than the first, and unrelated kernels less than the second.
 */
static const double least_similarity_by_name = 0.3, least_similarity = 0.6;

static const struct gpu_loop *main_loop(const struct gpu_diff *diff, enum gpu_side side)
{
    return &diff->sides[side]->loops.items[diff->sides[side]->main_loop];
}

/* These two return false if the text is NULL, which it is when memory ran out for it. */
static bool add_note(struct gpu_diff *diff, const char *note)
{
    diff->notes[diff->note_count++] = note;
    return note != NULL;
}

static bool set_why_not(struct gpu_diff *diff, const char *reason)
{
    diff->why_not = reason;
    return reason != NULL;
}

static bool check_related(struct gpu_diff *diff)
{
    size_t counts[SIDES] = {0}, in_order = 0;
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const struct gpu_pair *pair = &diff->pairs.items[i];
        counts[BEFORE] += pair->rows[BEFORE] != GPU_NONE;
        counts[AFTER] += pair->rows[AFTER] != GPU_NONE;
        in_order += pair->rows[BEFORE] != GPU_NONE && pair->rows[AFTER] != GPU_NONE && !pair->moved;
    }
    const char *names[] = {gpu_kernel_of(diff->sides[BEFORE]), gpu_kernel_of(diff->sides[AFTER])};
    bool same_name = text_equal(names[BEFORE], names[AFTER]);
    if (!counts[BEFORE] || !counts[AFTER]) {
        if (same_name)
            return add_note(diff, "The instructions of a side are not known, so only whole waves are compared.");
        const char *reason =
            arena_format(&diff->arena,
                         "\"%.200s\" and \"%.200s\" may be unrelated, and without their instructions there is no "
                         "telling. Give their code with --code-objects or --listing.",
                         names[BEFORE], names[AFTER]);
        return set_why_not(diff, reason);
    }
    diff->similarity = ratio(2 * (int64_t)in_order, (int64_t)(counts[BEFORE] + counts[AFTER]));
    if (diff->similarity >= (same_name ? least_similarity_by_name : least_similarity))
        return true;
    const char *reason =
        arena_format(&diff->arena,
                     "\"%.200s\" and \"%.200s\" look unrelated: only %.0f%% of their instructions pair up. "
                     "Pick two builds of one kernel with --kernel or --dispatch.",
                     names[BEFORE], names[AFTER], 100 * diff->similarity);
    return set_why_not(diff, reason);
}

static bool differ(double factor, double tolerance)
{
    return factor > 1 + tolerance || factor < 1 / (1 + tolerance);
}

static double products_of(const struct gpu_explanation *explanation)
{
    double products = 0;
    for (uint32_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        if (row->kind == KIND_MATRIX && gpu_loop_holds(explanation, explanation->main_loop, i))
            products += (double)row->hits * (double)amdgpu_matrix_products(row->instruction->text);
    }
    return products;
}

/* An iteration that does twice the work may take twice as long. */
static bool weigh_work(struct gpu_diff *diff)
{
    double matrix[SIDES], instructions[SIDES], trips[SIDES];
    for (enum gpu_side side = 0; side < SIDES; side++) {
        const struct gpu_loop *loop = main_loop(diff, side);
        matrix[side] = products_of(diff->sides[side]) / (double)loop->iterations;
        instructions[side] = ratio(loop->sums.instructions, loop->iterations);
        trips[side] = ratio(loop->iterations, (int64_t)loop->waves.count);
    }
    double growth = instructions[AFTER] / instructions[BEFORE], fewer = trips[BEFORE] / trips[AFTER];
    const char *how = NULL;
    if (matrix[BEFORE] > 0 && matrix[AFTER] > 0) {
        if (differ(matrix[AFTER] / matrix[BEFORE], 0.02)) {
            diff->work = matrix[AFTER] / matrix[BEFORE];
            how = "its matrix multiplications";
        }
    } else if (differ(fewer, 0.25) && differ(growth, 0.25) && (fewer > 1) == (growth > 1)) {
        diff->work = fewer;
        how = "the number of iterations in a wave";
    }
    if (how)
        return add_note(diff,
                        arena_format(&diff->arena,
                                     "The work per iteration changed: by %s, an iteration now does %.3g times as much. "
                                     "The main loop's cycles after are divided by that.",
                                     how, diff->work));
    if (!differ(growth, 0.02))
        return true;
    return add_note(diff,
                    arena_format(&diff->arena, "The work per iteration changed: %.1f instructions before, %.1f after.",
                                 instructions[BEFORE], instructions[AFTER]));
}

/* Where more waves share a SIMD, each may be slower while the SIMD gets more done. */
static bool note_sharing(struct gpu_diff *diff)
{
    double sharers[SIDES], period[SIDES];
    for (enum gpu_side side = 0; side < SIDES; side++) {
        const struct gpu_loop *loop = main_loop(diff, side);
        sharers[side] = ratio(loop->sums.cycles, loop->simd_cycles);
        period[side] = ratio(loop->simd_cycles, loop->iterations);
    }
    if (sharers[BEFORE] == 0 || sharers[AFTER] == 0 || !differ(sharers[AFTER] / sharers[BEFORE], 0.25))
        return true;
    return add_note(diff,
                    arena_format(&diff->arena,
                                 "A SIMD ran the loop for %.1f waves at a time before and %.1f after, so it finished "
                                 "an iteration every %.1f cycles before and every %.1f after.",
                                 sharers[BEFORE], sharers[AFTER], period[BEFORE], period[AFTER] / diff->work));
}

/* The variance of a mean, and the degrees of freedom that it was found with. */
struct uncertainty {
    double variance, freedom;
};

static struct uncertainty of_samples(double deviation, int64_t count)
{
    return (struct uncertainty){deviation * deviation / (double)count, (double)count - 1};
}

/* The iterations of one wave are not independent of each other, so waves are the samples where there are enough. */
static struct uncertainty uncertainty_of(const struct gpu_diff *diff, enum gpu_side side)
{
    if (!diff->per_iteration)
        return of_samples(diff->sides[side]->lifetimes.deviation, diff->samples[side]);
    const struct gpu_loop *loop = main_loop(diff, side);
    if (loop->waves.count < ENOUGH_WAVES)
        return of_samples(loop->spread.deviation, loop->iterations);
    double mean = ratio(loop->sums.cycles, loop->iterations), squares = 0, waves = (double)loop->waves.count;
    for (size_t i = 0; i < loop->waves.count; i++)
        squares += pow(((double)loop->waves.items[i].cycles - mean * (double)loop->waves.items[i].iterations) /
                           (double)loop->iterations,
                       2);
    return (struct uncertainty){squares * waves / (waves - 1), waves - 1};
}

/* The 97.5th percentile of Student's t. From 5 on, the series is within 0.1% of it. */
static double student(double freedom)
{
    static const double first[] = {12.706, 4.303, 3.182, 2.776};
    return freedom < 5 ? first[freedom < 1 ? 0 : (size_t)freedom - 1]
                       : 1.95996 + (2.37227 + (2.82250 + 2.55585 / freedom) / freedom) / freedom;
}

/* Welch's interval. */
static double half_interval(const struct gpu_diff *diff)
{
    struct uncertainty a = uncertainty_of(diff, BEFORE), b = uncertainty_of(diff, AFTER);
    if (a.freedom < 1 || b.freedom < 1)
        return NAN;
    b.variance /= diff->work * diff->work;
    double variance = a.variance + b.variance;
    if (variance == 0)
        return 0;
    return sqrt(variance) *
           student(variance * variance / (a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom));
}

/* Whether iterations or whole waves are compared. */
static bool choose_unit(struct gpu_diff *diff)
{
    bool has_loop[] = {diff->sides[BEFORE]->main_loop != GPU_NONE, diff->sides[AFTER]->main_loop != GPU_NONE};
    diff->per_iteration = has_loop[BEFORE] && has_loop[AFTER];
    if (diff->per_iteration)
        return weigh_work(diff) && note_sharing(diff);
    if (has_loop[BEFORE] || has_loop[AFTER])
        return add_note(diff, "Only one side has a main loop, so whole waves are compared.");
    return true;
}

static bool measure(struct gpu_diff *diff)
{
    if (!choose_unit(diff))
        return false;
    for (enum gpu_side side = 0; side < SIDES; side++) {
        const struct gpu_explanation *explanation = diff->sides[side];
        diff->samples[side] =
            diff->per_iteration ? main_loop(diff, side)->iterations : (int64_t)explanation->waves.count;
        int64_t cycles = diff->per_iteration ? main_loop(diff, side)->sums.cycles : explanation->total.cycles;
        diff->cycles[side] = (double)cycles / gpu_diff_units(diff, side);
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
            cycles =
                diff->per_iteration ? main_loop(diff, side)->sums.causes[cause] : explanation->budget[cause].cycles;
            diff->causes[cause][side] = (double)cycles / gpu_diff_units(diff, side);
        }
    }
    double base = MAX(diff->cycles[BEFORE], 1);
    diff->change = 100 * (diff->cycles[AFTER] - diff->cycles[BEFORE]) / base;
    diff->noise = 100 * half_interval(diff) / base;
    const tks_gpu_summary *a = &diff->sides[BEFORE]->summary, *b = &diff->sides[AFTER]->summary;
    bool other_chip = !text_equal(a->family, b->family) || (a->chip[0] && b->chip[0] && !text_equal(a->chip, b->chip));
    if (other_chip)
        add_note(diff, "The two ran on different chips.");
    if (isnan(diff->noise))
        add_note(diff, "A side has a single sample, so the noise is not known.");
    return true;
}

bool gpu_diff_is_real(const struct gpu_diff *diff)
{
    return fabs(diff->change) > (isnan(diff->noise) ? 0 : diff->noise);
}

bool gpu_compare(const struct gpu_explanation *before, const struct gpu_explanation *after, struct gpu_diff *diff)
{
    *diff = (struct gpu_diff){{before, after}, .similarity = NAN, .work = 1};
    if (before->why_empty || after->why_empty) {
        const char *side = before->why_empty ? "before" : "after";
        const char *why = before->why_empty ? before->why_empty : after->why_empty;
        return set_why_not(diff,
                           arena_format(&diff->arena, "There is nothing to compare in the capture %s. %s", side, why));
    }
    if (!gpu_align(diff->sides, &diff->pairs) || !check_related(diff))
        return false;
    if (diff->why_not)
        return true;
    return measure(diff) && gpu_compare_code(diff);
}

void gpu_diff_free(struct gpu_diff *diff)
{
    free(diff->pairs.items);
    free(diff->loops.items);
    free(diff->lines.items);
    arena_free(&diff->arena);
}
