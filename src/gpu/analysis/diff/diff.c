#include "gpu/analysis/diff/diff.h"

#include "base/text.h"
#include "os/folder.h"

#include <math.h>

/* Measured on the corpus: builds of one kernel share more than the first, and unrelated kernels less than the second.
 */
static const double least_similarity_by_name = 0.3, least_similarity = 0.6;

bool gpu_diff_note(struct gpu_diff *diff, const char *note)
{
    return note && ARRAY_PUSH(&diff->notes, note);
}

/* False if the reason is NULL, which it is when memory ran out for it. */
static bool set_why_not(struct gpu_diff *diff, const char *reason)
{
    diff->why_not = reason;
    return reason != NULL;
}

/* A rewrite can leave few instructions alike, but its waves still load and store the same bytes. */
static bool moves_same_bytes(const struct gpu_diff *diff)
{
    const struct gpu_demand *before = &diff->sides[BEFORE]->bound.demand, *after = &diff->sides[AFTER]->bound.demand;
    return before->loaded > 0 && before->loaded == after->loaded && before->stored == after->stored;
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
            return gpu_diff_note(diff, "The instructions of a side are not known, so only whole waves are compared.");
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
    if (same_name && moves_same_bytes(diff))
        return gpu_diff_note(diff,
                             "Few instructions are alike, but the kernels have one name and move the same bytes.");
    const char *reason =
        arena_format(&diff->arena,
                     "\"%.200s\" and \"%.200s\" look unrelated: only %.0f%% of their instructions pair up. "
                     "Pick two builds of one kernel with --kernel or --dispatch.",
                     names[BEFORE], names[AFTER], 100 * diff->similarity);
    return set_why_not(diff, reason);
}

/* An iteration that does twice the work may take twice as long. */
static bool weigh_work(struct gpu_diff *diff)
{
    double matrix[SIDES], bytes[SIDES], instructions[SIDES], trips[SIDES];
    for (enum gpu_side side = 0; side < SIDES; side++) {
        const struct gpu_loop *loop = gpu_diff_loop(diff, side);
        matrix[side] = loop->bound.demand.matrix_flops;
        bytes[side] = loop->bound.demand.loaded + loop->bound.demand.stored;
        instructions[side] = ratio(loop->sums.instructions, loop->iterations);
        trips[side] = ratio(loop->iterations, (int64_t)loop->waves.count);
    }
    double growth = instructions[AFTER] / instructions[BEFORE], fewer = trips[BEFORE] / trips[AFTER];
    bool is_unrolled = gpu_differs(growth, 0.25) && (fewer > 1) == (growth > 1);
    bool is_widened = bytes[BEFORE] > 0 && !gpu_differs(bytes[AFTER] / bytes[BEFORE] / fewer, 0.1);
    const char *how = NULL;
    if (matrix[BEFORE] > 0 && matrix[AFTER] > 0) {
        if (gpu_differs(matrix[AFTER] / matrix[BEFORE], 0.02)) {
            diff->work = matrix[AFTER] / matrix[BEFORE];
            how = "its matrix multiplications";
        }
    } else if (gpu_differs(fewer, 0.25) && (is_unrolled || is_widened)) {
        diff->work = fewer;
        how = "the number of iterations in a wave";
    }
    if (how)
        return gpu_diff_note(
            diff, arena_format(&diff->arena,
                               "The work per iteration changed: by %s, an iteration now does %.3g times as much. "
                               "The main loop's cycles after are divided by that.",
                               how, diff->work));
    if (!gpu_differs(growth, 0.02))
        return true;
    return gpu_diff_note(diff, arena_format(&diff->arena,
                                            "The work per iteration changed: %.1f instructions before, %.1f after.",
                                            instructions[BEFORE], instructions[AFTER]));
}

/* Where more waves share a SIMD, each may be slower while the SIMD gets more done. */
static bool note_sharing(struct gpu_diff *diff)
{
    double sharers[SIDES], period[SIDES];
    for (enum gpu_side side = 0; side < SIDES; side++) {
        const struct gpu_loop *loop = gpu_diff_loop(diff, side);
        sharers[side] = loop->bound.waves_per_simd;
        period[side] = ratio(loop->simd_cycles, loop->iterations);
    }
    if (sharers[BEFORE] == 0 || sharers[AFTER] == 0 || !gpu_differs(sharers[AFTER] / sharers[BEFORE], 0.25))
        return true;
    return gpu_diff_note(
        diff, arena_format(&diff->arena,
                           "A SIMD ran the loop for %.1f waves at a time before and %.1f after, so it finished "
                           "an iteration every %.1f cycles before and every %.1f after.",
                           sharers[BEFORE], sharers[AFTER], period[BEFORE], period[AFTER] / diff->work));
}

/* Whether iterations or whole waves are compared. */
static bool choose_unit(struct gpu_diff *diff)
{
    bool has_loop[] = {diff->sides[BEFORE]->main_loop != GPU_NONE, diff->sides[AFTER]->main_loop != GPU_NONE};
    diff->per_iteration = has_loop[BEFORE] && has_loop[AFTER];
    if (diff->per_iteration)
        return weigh_work(diff) && note_sharing(diff);
    if (has_loop[BEFORE] || has_loop[AFTER])
        return gpu_diff_note(diff, "Only one side has a main loop, so whole waves are compared.");
    return true;
}

static bool measure(struct gpu_diff *diff)
{
    if (!choose_unit(diff))
        return false;
    for (enum gpu_side side = 0; side < SIDES; side++) {
        const struct gpu_explanation *explanation = diff->sides[side];
        diff->samples[side] =
            diff->per_iteration ? gpu_diff_loop(diff, side)->iterations : (int64_t)explanation->waves.count;
        int64_t cycles = diff->per_iteration ? gpu_diff_loop(diff, side)->sums.cycles : explanation->total.cycles;
        diff->cycles[side] = (double)cycles / gpu_diff_units(diff, side);
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
            cycles =
                diff->per_iteration ? gpu_diff_loop(diff, side)->sums.causes[cause] : explanation->budget[cause].cycles;
            diff->causes[cause][side] = (double)cycles / gpu_diff_units(diff, side);
        }
    }
    double base = MAX(diff->cycles[BEFORE], 1);
    diff->change = 100 * (diff->cycles[AFTER] - diff->cycles[BEFORE]) / base;
    return gpu_compare_noise(diff);
}

static bool is_same_folder(struct arena *arena, const char *a, const char *b)
{
    const char *first = path_resolve(arena, a), *second = path_resolve(arena, b);
    return first && second && text_equal(first, second);
}

static bool note_origins(struct gpu_diff *diff)
{
    const tks_gpu_summary *a = &diff->sides[BEFORE]->summary, *b = &diff->sides[AFTER]->summary;
    bool other_chip = !text_equal(a->family, b->family) || (a->chip[0] && b->chip[0] && !text_equal(a->chip, b->chip));
    if (other_chip && !gpu_diff_note(diff, "The two ran on different chips."))
        return false;
    const tks_gpu_dispatch *before = a->dispatch, *after = b->dispatch;
    bool has_same_names = before->number == after->number && before->agent == after->agent &&
                          before->form == after->form && text_equal(before->process, after->process);
    diff->is_one_dispatch =
        has_same_names && before->bytes == after->bytes && is_same_folder(&diff->arena, before->path, after->path);
    if (!diff->is_one_dispatch)
        return !diff->arena.failed;
    return gpu_diff_note(diff,
                         "Both sides are the same dispatch, so it is compared with itself. One .att file stands for "
                         "all engines of its dispatch.");
}

enum gpu_verdict gpu_diff_verdict(const struct gpu_diff *diff)
{
    const struct gpu_time_change *time = &diff->time;
    if (fabs(time->change) <= (isnan(time->noise) ? 0 : time->noise))
        return VERDICT_SAME;
    return time->change > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

double gpu_diff_slowdown(const struct gpu_diff *diff)
{
    return !diff->why_not && gpu_diff_verdict(diff) == VERDICT_SLOWER ? diff->time.change : 0;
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
    return measure(diff) && note_origins(diff) && gpu_compare_time(diff) && gpu_compare_code(diff);
}

void gpu_diff_free(struct gpu_diff *diff)
{
    free(diff->notes.items);
    free(diff->pairs.items);
    free(diff->loops.items);
    free(diff->lines.items);
    arena_free(&diff->arena);
}
