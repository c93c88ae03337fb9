#include "gpu/analysis/findings/findings.h"

#include <math.h>

/* The weights from which a finding has these severities. */
static const double medium_percent = 2, high_percent = 10;

static int by_exposure(struct gpu_tally a, struct gpu_tally b)
{
    return a.exposed != b.exposed ? COMPARE(a.exposed, b.exposed) : COMPARE(a.cycles, b.cycles);
}

struct gpu_evidence *gpu_add_evidence(struct gpu_finding *finding, struct gpu_evidence evidence)
{
    size_t rank = finding->evidence_count;
    finding->cost = tally_sum(finding->cost, evidence.cost);
    finding->evidence_count += finding->evidence_count < GPU_EVIDENCE;
    for (; rank > 0 && by_exposure(evidence.cost, finding->evidence[rank - 1].cost) > 0; rank--)
        if (rank < GPU_EVIDENCE)
            finding->evidence[rank] = finding->evidence[rank - 1];
    if (rank == GPU_EVIDENCE)
        return NULL;
    finding->evidence[rank] = evidence;
    finding->place = finding->evidence->place;
    return &finding->evidence[rank];
}

void gpu_weigh_by_exposure(const struct gpu_explanation *explanation, struct gpu_finding *finding)
{
    if (!finding->whole) {
        finding->whole = explanation->total.cycles;
        finding->whole_name = "wave time";
    }
    finding->weight = ratio(finding->cost.exposed, finding->whole);
}

bool gpu_add_finding(struct gpu_explanation *explanation, struct gpu_finding finding)
{
    double percent = 100 * finding.weight;
    finding.severity = percent < medium_percent ? SEVERITY_LOW
                       : percent < high_percent ? MAX(finding.severity, SEVERITY_MEDIUM)
                                                : SEVERITY_HIGH;
    return ARRAY_PUSH(&explanation->findings, finding);
}

/* Shares that are equal on paper can differ in their last bits. */
static int larger_first(double a, double b)
{
    return fabs(a - b) < 1e-9 ? 0 : COMPARE(b, a);
}

/* One limit can give several findings the same ceiling. Then the one that would gain most without it comes first. */
static int heaviest_first(const void *left, const void *right)
{
    const struct gpu_finding *a = left, *b = right;
    int order = larger_first(a->weight, b->weight);
    order = order ? order : larger_first(a->replayed_gain, b->replayed_gain);
    order = order ? order : by_exposure(b->cost, a->cost);
    return order ? order : strcmp(a->key, b->key);
}

void gpu_rank_findings(struct gpu_explanation *explanation)
{
    ARRAY_SORT(&explanation->findings, heaviest_first);
}
