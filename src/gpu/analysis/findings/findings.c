#include "gpu/analysis/findings/findings.h"

/* Of exposed cycles, the shares from which a finding has these severities. */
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

bool gpu_add_finding(struct gpu_explanation *explanation, struct gpu_finding finding)
{
    if (!finding.whole) {
        finding.whole = explanation->total.cycles;
        finding.whole_name = "wave time";
    }
    double percent = 100 * ratio(finding.cost.exposed, finding.whole);
    finding.severity = percent < medium_percent ? SEVERITY_LOW
                       : percent < high_percent ? MAX(finding.severity, SEVERITY_MEDIUM)
                                                : SEVERITY_HIGH;
    return ARRAY_PUSH(&explanation->findings, finding);
}

static int most_exposed_first(const void *left, const void *right)
{
    const struct gpu_finding *a = left, *b = right;
    int order = COMPARE(ratio(b->cost.exposed, b->whole), ratio(a->cost.exposed, a->whole));
    order = order ? order : COMPARE(b->cost.cycles, a->cost.cycles);
    return order ? order : strcmp(a->key, b->key);
}

void gpu_rank_findings(struct gpu_explanation *explanation)
{
    ARRAY_SORT(&explanation->findings, most_exposed_first);
}
