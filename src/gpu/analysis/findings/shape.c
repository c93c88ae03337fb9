/* Findings about the shape of a kernel or its launch, whose cost is not one cause of the budget. */
#include "gpu/analysis/findings/findings.h"
#include "text/layout.h"

enum { LOW_OCCUPANCY = 2, TAIL_LEAST_WAVES = 8 };
static const double short_waves_percent = 25, tail_percent = 25;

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
    return finding.evidence_count == 0 || gpu_add_finding(explanation, finding);
}

static bool find_uneven_waves(struct gpu_explanation *explanation)
{
    int64_t median = explanation->lifetimes.median, excess = 0, count = 0;
    for (size_t i = 0; i < explanation->waves.count; i++) {
        int64_t life = explanation->waves.items[i].end - explanation->waves.items[i].begin;
        if (gpu_is_outlier((double)life, (double)median)) {
            excess += life - median;
            count++;
        }
    }
    struct gpu_finding finding = {
        "uneven_waves",
        "Some waves live much longer than others",
        arena_format(&explanation->arena,
                     "%s of %s waves take at least 1.3 times the median of %s cycles, and the longest %s. The cost is "
                     "their time above the median.",
                     grouped(count).text, grouped((int64_t)explanation->waves.count).text, grouped(median).text,
                     grouped(explanation->lifetimes.most).text),
        "Look at the longest wave. If it runs more instructions, share out the work evenly; if it waits longer, "
        "look at what it waits for.",
        .cost = {excess, excess},
        .place = explanation->longest_wave};
    /* Its cycles also have causes of their own, so they count only as far as wave time is exposed. */
    finding.cost.exposed = (int64_t)((double)excess * ratio(explanation->total.exposed, explanation->total.cycles));
    return finding.detail && (count == 0 || gpu_add_finding(explanation, finding));
}

/* With one more wave, n + 1 waves share the waits that n have now. */
static bool find_low_occupancy(struct gpu_explanation *explanation)
{
    const struct gpu_occupancy *occupancy = &explanation->occupancy;
    const struct amdgpu_residency *residency = &occupancy->residency;
    if (residency->waves == 0 || residency->waves > LOW_OCCUPANCY || !residency->next_waves ||
        occupancy->observed > residency->waves)
        return true;
    int64_t waits = 0;
    for (enum gpu_cause cause = CAUSE_WAIT_MEMORY; cause <= CAUSE_BARRIER; cause++)
        waits += explanation->budget[cause].exposed;
    waits /= residency->waves + 1;
    bool by_lds = residency->limit == AMDGPU_LIMIT_LDS;
    struct gpu_finding finding = {
        "occupancy", by_lds ? "LDS limits occupancy" : "Vector registers limit occupancy",
        arena_format(&explanation->arena,
                     "The kernel takes %s %s%s, so a SIMD holds %u of its waves; with %s it would hold %u. The cost is "
                     "an estimate: the exposed waits that one more wave would cover.",
                     grouped(by_lds ? occupancy->resources.lds_bytes : occupancy->resources.vgprs).text,
                     by_lds ? "bytes of LDS" : "vector registers",
                     occupancy->has_descriptor ? "" : " (a guess from the listing)", residency->waves,
                     grouped(by_lds ? residency->next_lds_bytes : residency->next_vgprs).text, residency->next_waves),
        "Use a smaller tile or fewer buffers to fit another wave, or hide the waits within the wave by prefetching.",
        .cost = {waits, waits}};
    return finding.detail && gpu_add_finding(explanation, finding);
}

static bool find_short_waves(struct gpu_explanation *explanation)
{
    struct gpu_finding finding = {"short_waves",
                                  "Waves spend their time starting and ending",
                                  "A wave's end includes the wait for its last stores.",
                                  "Give each wave more work, for example in a loop over several tiles.",
                                  .cost = tally_sum(explanation->budget[CAUSE_LAUNCH], explanation->budget[CAUSE_EXIT]),
                                  .place = explanation->longest_wave};
    return 100 * ratio(finding.cost.cycles, explanation->total.cycles) < short_waves_percent ||
           gpu_add_finding(explanation, finding);
}

static bool find_tail(struct gpu_explanation *explanation)
{
    const struct gpu_occupancy *occupancy = &explanation->occupancy;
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
           gpu_add_finding(explanation, finding);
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
