/* Findings about the shape of a kernel or its launch, whose cost is not one cause of the budget. */
#include "base/text.h"
#include "gpu/analysis/findings/findings.h"
#include "text/layout.h"

enum { LOW_OCCUPANCY = 2, TAIL_LEAST_WAVES = 8 };
static const double short_waves_percent = 25, tail_percent = 25, idle_end_percent = 10;
/* A wave that runs this many times the usual instructions has more work, and not just less luck. */
static const double more_work = 1.15;

static bool add(struct gpu_explanation *explanation, struct gpu_finding finding)
{
    gpu_weigh_by_exposure(explanation, &finding);
    return gpu_add_finding(explanation, finding);
}

static bool has_finding(const struct gpu_explanation *explanation, const char *key)
{
    for (size_t i = 0; i < explanation->findings.count; i++)
        if (text_equal(explanation->findings.items[i].key, key))
            return true;
    return false;
}

static bool find_matrix_runs(struct gpu_explanation *explanation)
{
    struct gpu_finding finding = {"matrix_run", "Long runs of matrix instructions hide no other work",
                                  "The cost is the idle time of the matrix pipe in which the wave issues other "
                                  "instructions after such a run.",
                                  .advice = "Interleave loads, LDS accesses and address arithmetic with the matrix "
                                            "instructions, for example with __builtin_amdgcn_sched_group_barrier."};
    for (uint32_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        if (row->cost.matrix_run < GPU_LONG_MATRIX_RUN)
            continue;
        struct gpu_evidence *added = gpu_add_evidence(
            &finding, (struct gpu_evidence){
                          i, GPU_NONE, {row->cost.not_overlapped, row->cost.not_overlapped}, .place = row->worst});
        if (!added)
            continue;
        added->note = arena_format(&explanation->arena, "the first of %s in a row", grouped(row->cost.matrix_run).text);
        if (!added->note)
            return false;
    }
    return finding.evidence_count == 0 || add(explanation, finding);
}

/* The waves that live much longer than the median. */
struct long_waves {
    int64_t count, excess;
    double work; /* their mean instructions, where those of the others are 1 */
};

static struct long_waves find_long_waves(const struct gpu_explanation *explanation)
{
    struct long_waves found = {0};
    int64_t median = explanation->lifetimes.median, their_steps = 0, other_steps = 0;
    for (size_t i = 0; i < explanation->waves.count; i++) {
        const struct gpu_wave *wave = &explanation->waves.items[i];
        if (gpu_is_outlier((double)(wave->end - wave->begin), (double)median)) {
            found.count++;
            found.excess += wave->end - wave->begin - median;
            their_steps += (int64_t)wave->step_count;
        } else {
            other_steps += (int64_t)wave->step_count;
        }
    }
    /* The median is one of the lifetimes, so there are others. */
    found.work = ratio(their_steps, found.count) / ratio(other_steps, (int64_t)explanation->waves.count - found.count);
    return found;
}

static bool find_uneven_waves(struct gpu_explanation *explanation)
{
    struct long_waves waves = find_long_waves(explanation);
    bool has_more_work = waves.work >= more_work;
    if (waves.count == 0 || (!has_more_work && gpu_waves_take_turns(explanation)))
        return true;
    struct gpu_finding finding = {
        "uneven_waves",
        has_more_work ? "Some waves have much more work than others" : "Some waves live much longer than others",
        gpu_text(explanation,
                 "%s of %s waves take at least 1.3 times the median of %s cycles, and the longest %s. They run %.1f "
                 "times as many instructions as the others. The cost is their time above the median.",
                 grouped(waves.count).text, grouped((int64_t)explanation->waves.count).text,
                 grouped(explanation->lifetimes.median).text, grouped(explanation->lifetimes.most).text, waves.work),
        has_more_work ? "Share the work out evenly: give each workgroup a long and a short part, or split the long "
                        "parts, and start the longest first."
                      : "Look at what the longest wave waits for.",
        .cost = {waves.excess, waves.excess},
        .place = explanation->longest_wave};
    /* Its cycles also have causes of their own, so they count only as far as wave time is exposed. */
    double exposed_share = ratio(explanation->total.exposed, explanation->total.cycles);
    finding.cost.exposed = (int64_t)((double)waves.excess * exposed_share);
    return add(explanation, finding);
}

static const char *describe_limit(struct gpu_explanation *explanation)
{
    const struct gpu_occupancy *occupancy = &explanation->occupancy;
    const struct amdgpu_resources *has = &occupancy->resources;
    const struct amdgpu_residency *residency = &occupancy->residency;
    if (residency->limit != AMDGPU_LIMIT_LDS)
        return gpu_text(
            explanation,
            "The kernel takes %u vector registers%s, so a SIMD holds %u of its waves; with %u it would hold %u.",
            has->vgprs, occupancy->vgprs_are_known ? "" : " (a guess)", residency->waves, residency->next_vgprs,
            residency->next_waves);
    const char *registers = "";
    if (has->vgprs > residency->next_vgprs)
        registers = gpu_text(explanation, " That would also take %u vector registers in place of %u.",
                             residency->next_vgprs, has->vgprs);
    return gpu_text(explanation,
                    "The kernel takes %s bytes of LDS, so a SIMD holds %u of its waves; with %s it would hold %u.%s",
                    grouped(has->lds_bytes).text, residency->waves, grouped(residency->next_lds_bytes).text,
                    residency->next_waves, registers);
}

/* What one more wave gains is an estimate, which must not rank above the best fix that a replay has measured. */
static double most_that_waves_gain(const struct gpu_explanation *explanation)
{
    double best = 0;
    for (size_t i = 0; i < explanation->findings.count; i++)
        if (explanation->findings.items[i].fix && explanation->findings.items[i].severity > SEVERITY_LOW)
            best = MAX(best, explanation->findings.items[i].weight);
    return best > 0 ? best : gpu_headroom(explanation) * gpu_timed_share(explanation);
}

/* With one more wave, n + 1 waves share the waits that n have now. */
static bool find_low_occupancy(struct gpu_explanation *explanation)
{
    const struct gpu_occupancy *occupancy = &explanation->occupancy;
    const struct amdgpu_residency *residency = &occupancy->residency;
    if (residency->waves == 0 || residency->waves > LOW_OCCUPANCY || !residency->next_waves)
        return true;
    /* More waves than the limit prove it wrong, and without code there is no telling what is a wait. */
    if (occupancy->observed > residency->waves || gpu_lacks_code(explanation))
        return true;
    int64_t waits = 0;
    for (enum gpu_cause cause = CAUSE_WAIT_MEMORY; cause <= CAUSE_BARRIER; cause++)
        waits += explanation->budget[cause].exposed;
    waits /= residency->waves + 1;
    struct gpu_finding finding = {
        "occupancy", residency->limit == AMDGPU_LIMIT_LDS ? "LDS limits occupancy" : "Vector registers limit occupancy",
        gpu_text(explanation, "%s The cost is an estimate: the exposed waits that one more wave would cover.",
                 describe_limit(explanation)),
        "Use a smaller tile or fewer buffers to fit another wave, or hide the waits within the wave by prefetching.",
        .cost = {waits, waits}};
    gpu_weigh_by_exposure(explanation, &finding);
    finding.weight = MIN(finding.weight, most_that_waves_gain(explanation));
    return gpu_add_finding(explanation, finding);
}

static bool find_short_waves(struct gpu_explanation *explanation)
{
    /* Then a wave's end is long because its stores queue for memory. */
    if (has_finding(explanation, "bandwidth"))
        return true;
    struct gpu_finding finding = {"short_waves",
                                  "Waves spend their time starting and ending",
                                  "A wave's end includes the wait for its last stores.",
                                  "Give each wave more work, for example in a loop over several tiles.",
                                  .cost = tally_sum(explanation->budget[CAUSE_LAUNCH], explanation->budget[CAUSE_EXIT]),
                                  .place = explanation->longest_wave};
    return 100 * ratio(finding.cost.cycles, explanation->total.cycles) < short_waves_percent ||
           add(explanation, finding);
}

static bool find_tail(struct gpu_explanation *explanation)
{
    const struct gpu_occupancy *occupancy = &explanation->occupancy;
    if (gpu_waves_take_turns(explanation) && 100 * ratio(occupancy->idle_end, occupancy->span) < idle_end_percent)
        return true;
    /* Where all waves start at once, the tail is just the long ones among them. */
    if (!occupancy->waves_queued && has_finding(explanation, "uneven_waves"))
        return true;
    /* At least half of the machine is empty in the tail. */
    struct gpu_finding finding = {
        "tail",
        "The dispatch ends with a long tail",
        "In the tail, the traced shader engines hold under half of their peak of waves.",
        "Make the number of workgroups a multiple of what the GPU holds at once, or split the "
        "work finer.",
        .cost = {occupancy->tail, occupancy->tail / 2},
        .whole = occupancy->span,
        .whole_name = "elapsed time",
        .place = explanation->longest_wave};
    return occupancy->peak < TAIL_LEAST_WAVES || 100 * ratio(occupancy->tail, occupancy->span) < tail_percent ||
           add(explanation, finding);
}

bool gpu_add_shape_findings(struct gpu_explanation *explanation)
{
    static bool (*const finders[])(struct gpu_explanation *) = {
        find_matrix_runs, find_uneven_waves, find_low_occupancy, find_short_waves, find_tail,
    };
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        if (!finders[i](explanation))
            return false;
    return true;
}
