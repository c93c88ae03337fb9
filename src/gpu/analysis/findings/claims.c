/* Applies the rules in their order, and makes a finding of the cycles that each claims. */
#include "gpu/analysis/findings/rules.h"
#include "text/layout.h"

#include <math.h>

struct open_suspect {
    struct gpu_suspect suspect;
    bool is_taken;
};

typedef ARRAY(struct open_suspect) open_suspects;

static bool add_suspect(open_suspects *suspects, struct gpu_suspect suspect)
{
    return suspect.cost.cycles == 0 || ARRAY_PUSH(suspects, (struct open_suspect){suspect, false});
}

/* The parts of one row follow each other. */
static bool list_suspects(const struct gpu_explanation *explanation, open_suspects *suspects)
{
    bool ok = true;
    for (size_t i = 0; ok && i < explanation->links.count; i++) {
        const struct gpu_link *link = &explanation->links.items[i];
        ok = add_suspect(suspects, (struct gpu_suspect){link->waiter, link, PART_STALL, link->cause, link->stall});
    }
    for (uint32_t i = 0; ok && i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        /* The links have a wait's stall. */
        struct gpu_tally stall = row->kind == KIND_WAIT ? (struct gpu_tally){0} : row->cost.stall;
        const struct gpu_suspect parts[PART_COUNT] = {
            {i, NULL, PART_GAP, CAUSE_GAP, row->cost.gap},
            {i, NULL, PART_STALL, gpu_stall_causes[row->kind], stall},
            {i, NULL, PART_ISSUE, gpu_issue_causes[row->kind], row->cost.issue}};
        for (size_t part = 0; ok && part < PART_COUNT; part++)
            ok = add_suspect(suspects, parts[part]);
    }
    return ok;
}

static bool matches(const struct gpu_inquiry *inquiry, const struct gpu_rule *rule, const struct gpu_suspect *suspect)
{
    if (rule->matches)
        return rule->matches(inquiry, suspect);
    if (rule->pattern)
        return inquiry->traits[suspect->row].pattern == rule->pattern;
    return suspect->cause == rule->cause;
}

static const char *rounded_count(struct gpu_explanation *explanation, double mean, const char *noun)
{
    return gpu_text(explanation, "%.0f %s%s", mean, noun, rint(mean) == 1 ? "" : "s");
}

static const char *link_note(struct gpu_explanation *explanation, const struct gpu_link *link)
{
    if (link->producer == GPU_NONE)
        return "the trace shows nothing in flight that it waits for";
    double count = (double)link->count;
    return gpu_text(explanation, "%s each time, after a lead of %s and %s%s",
                    rounded_count(explanation, ratio(link->stall.cycles, link->count), "cycle"),
                    rounded_count(explanation, link->lead_instructions / count, "instruction"),
                    rounded_count(explanation, link->lead_cycles / count, "cycle"),
                    2 * link->uncertain > link->count ? "; a guess, since returns can overtake each other" : "");
}

static void note_barrier(struct gpu_explanation *explanation, struct gpu_evidence *evidence)
{
    const struct gpu_barrier *barrier = gpu_barrier_at(explanation, evidence->row);
    if (barrier->lateness == 0 || 2 * barrier->untraced > barrier->releases) {
        evidence->note = barrier->untraced ? "the last wave is not in the trace" : "the waves arrive together";
        return;
    }
    evidence->producer = barrier->culprit_producer != GPU_NONE ? barrier->culprit_producer : barrier->culprit;
    evidence->producer_place = barrier->culprit_place;
    evidence->note = gpu_text(
        explanation,
        "the last wave comes %.0f cycles later (SIMD %u slot %u in %s of %s); it loses most to the first %s",
        ratio(barrier->lateness, barrier->releases - barrier->untraced), barrier->last_simd, barrier->last_slot,
        grouped(barrier->last_count).text, grouped(barrier->releases).text, gpu_causes[barrier->culprit_cause].label);
}

/* `suspect` stands for all parts of its row that the rule claims. */
static void add_evidence(const struct gpu_inquiry *inquiry, const struct gpu_rule *rule, struct gpu_finding *finding,
                         struct gpu_suspect suspect)
{
    struct gpu_explanation *explanation = inquiry->explanation;
    const struct gpu_row *row = &explanation->rows.items[suspect.row];
    const struct gpu_link *link = suspect.link;
    struct gpu_evidence *added = gpu_add_evidence(
        finding, (struct gpu_evidence){suspect.row, GPU_NONE, suspect.cost, .place = link ? link->worst : row->worst});
    if (!added)
        return;
    if (link) {
        added->producer = link->producer;
        added->note = link_note(explanation, link);
    } else if (suspect.cause == CAUSE_BARRIER) {
        note_barrier(explanation, added);
    } else if (rule->names_producer) {
        added->producer = inquiry->traits[suspect.row].producer;
    }
}

static void add_all_evidence(const struct gpu_inquiry *inquiry, const struct gpu_rule *rule,
                             struct gpu_finding *finding)
{
    const struct gpu_suspect *claims = inquiry->claims.items;
    for (size_t at = 0; at < inquiry->claims.count;) {
        struct gpu_suspect whole = claims[at++];
        for (; !whole.link && at < inquiry->claims.count && claims[at].row == whole.row; at++)
            whole.cost = tally_sum(whole.cost, claims[at].cost);
        add_evidence(inquiry, rule, finding, whole);
    }
}

/* Sets `*matched` to the cycles that the rule matches, with those that earlier rules took. */
static bool gather_claims(struct gpu_inquiry *inquiry, const struct gpu_rule *rule, const open_suspects *suspects,
                          int64_t *matched)
{
    inquiry->claims.count = 0;
    *matched = 0;
    for (size_t i = 0; i < suspects->count; i++) {
        const struct open_suspect *open = &suspects->items[i];
        if (!matches(inquiry, rule, &open->suspect))
            continue;
        *matched += open->suspect.cost.cycles;
        if (!open->is_taken && !ARRAY_PUSH(&inquiry->claims, open->suspect))
            return false;
    }
    return true;
}

static bool has_spills(const struct gpu_explanation *explanation)
{
    const struct amdgpu_resources *resources = &explanation->occupancy.resources;
    return resources->vgpr_spills || resources->sgpr_spills || resources->scratch_bytes;
}

static bool apply(struct gpu_inquiry *inquiry, const struct gpu_rule *rule, open_suspects *suspects)
{
    struct gpu_explanation *explanation = inquiry->explanation;
    int64_t matched;
    if (!gather_claims(inquiry, rule, suspects, &matched))
        return false;
    int64_t claimed = 0;
    for (size_t i = 0; i < inquiry->claims.count; i++)
        claimed += inquiry->claims.items[i].cost.cycles;
    /* What earlier rules leave of a large cost is still worth a finding, unless it is a crumb. */
    bool is_crumb = claimed == 0 || 100 * ratio(claimed, explanation->total.cycles) < rule->least_percent / 4;
    bool fires = !is_crumb && 100 * ratio(matched, explanation->total.cycles) >= rule->least_percent;
    /* Spills are worth a word even where no traced wave met them. */
    if (!fires && !(rule->word == gpu_word_spills && has_spills(explanation)))
        return true;
    for (size_t i = 0; i < suspects->count; i++)
        suspects->items[i].is_taken |= matches(inquiry, rule, &suspects->items[i].suspect);
    struct gpu_finding finding = {rule->key, rule->title, .advice = rule->advice};
    add_all_evidence(inquiry, rule, &finding);
    gpu_weigh_by_exposure(explanation, &finding);
    if (!gpu_find_ceiling(inquiry, rule, &finding))
        return false;
    if (rule->word)
        rule->word(inquiry, &finding);
    if (rule->high_percent > 0 && 100 * ratio(finding.cost.cycles, explanation->total.cycles) >= rule->high_percent)
        finding.severity = SEVERITY_HIGH;
    return gpu_add_finding(explanation, finding);
}

static bool inquire(struct gpu_inquiry *inquiry, open_suspects *suspects)
{
    if (!inquiry->traits || !list_suspects(inquiry->explanation, suspects))
        return false;
    if (!gpu_find_patterns(inquiry->run, inquiry->traits) || !gpu_measure_conflicts(inquiry->run, inquiry->traits))
        return false;
    for (const struct gpu_rule *rule = gpu_rules; rule->key; rule++)
        if (!apply(inquiry, rule, suspects))
            return false;
    return true;
}

bool gpu_add_rule_findings(struct gpu_run *run)
{
    struct gpu_inquiry inquiry = {run, run->explanation,
                                  .traits = calloc(run->explanation->rows.count, sizeof *inquiry.traits)};
    open_suspects suspects = {0};
    bool ok = inquire(&inquiry, &suspects);
    free(suspects.items);
    free(inquiry.traits);
    free(inquiry.claims.items);
    gpu_sample_free(&inquiry.sample);
    return ok;
}
