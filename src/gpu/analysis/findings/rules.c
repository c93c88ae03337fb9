/* Findings that claim cycles of the budget. docs/analysis.md lists the rules. */
#include "gpu/analysis/findings/findings.h"

#include "base/text.h"
#include "text/layout.h"

enum { LATE_LOAD_CYCLES = 40 };
static const double late_load_instructions = 8;

/* Cycles that belong to an instruction, or to a wait and the load behind it. */
struct suspect {
    const struct gpu_row *row;
    const struct gpu_link *link;
    enum gpu_cause cause;
    struct gpu_tally cost;
};

struct rule {
    const char *key, *title;
    /* A specific rule takes the cycles that it matches away from the rules after it. The others go by cause. */
    bool (*matches)(const struct gpu_explanation *explanation, const struct suspect *suspect);
    enum gpu_cause cause;
    double least_percent, high_percent; /* of wave time; 0 is no such step */
    const char *advice;
};

static bool is_scratch(const struct gpu_explanation *explanation, uint32_t row)
{
    const tks_gpu_instruction *instruction = row != GPU_NONE ? explanation->rows.items[row].instruction : NULL;
    return instruction && text_starts(instruction->text, "scratch_");
}

static bool is_spill(const struct gpu_explanation *explanation, const struct suspect *suspect)
{
    uint32_t row = suspect->link ? suspect->link->producer : (uint32_t)(suspect->row - explanation->rows.items);
    return suspect->cause != CAUSE_GAP && is_scratch(explanation, row);
}

static bool is_drain(const struct gpu_explanation *explanation, const struct suspect *suspect)
{
    (void)explanation;
    return suspect->link && suspect->cause == CAUSE_WAIT_MEMORY &&
           2 * suspect->link->before_barrier > suspect->link->count;
}

/* A kernel's first loads are of its arguments, and cannot come sooner. */
static bool is_late_load(const struct gpu_explanation *explanation, const struct suspect *suspect)
{
    const struct gpu_link *link = suspect->link;
    if (!link || link->producer == GPU_NONE || (link->cause == CAUSE_WAIT_SCALAR && suspect->row->loop == GPU_NONE))
        return false;
    const char *text = explanation->rows.items[link->producer].instruction->text;
    return (strstr(text, "_load") || strstr(text, "_read")) &&
           link->lead_instructions < late_load_instructions * (double)link->count &&
           link->stall.cycles >= LATE_LOAD_CYCLES * link->count;
}

static bool is_short_wait(const struct gpu_explanation *explanation, const struct suspect *suspect)
{
    (void)explanation;
    return suspect->cause == CAUSE_WAIT_LDS || suspect->cause == CAUSE_WAIT_SCALAR;
}

static const struct rule rules[] = {
    {"spills", "Registers spill to scratch memory", is_spill,
     .advice = "Keep fewer values live: use a smaller tile or unroll less. Or allow more registers, with "
               "__launch_bounds__ or waves_per_eu. Index private arrays by constants only."},
    {"drain_before_barrier", "All loads are drained just before a barrier", is_drain, .high_percent = 15,
     .advice = "Wait only for the loads that the other waves will read, so that the next tile's stay in flight across "
               "the barrier. __syncthreads() adds this wait; __builtin_amdgcn_s_barrier() does not."},
    {"late_load", "Loads are waited for almost as soon as they are issued", is_late_load, .least_percent = 0.5,
     .advice = "Issue the load earlier, in a loop one iteration ahead, or move independent work between it and its "
               "first use."},
    {"memory_waits", "Waves wait for vector memory", NULL, CAUSE_WAIT_MEMORY, 10, 25,
     "Prefetch further ahead, or load less: wider and coalesced accesses, and more reuse through LDS or the caches."},
    {"lds_waits", "Waves wait for LDS or scalar memory", is_short_wait, .least_percent = 10, 25,
     "Read LDS earlier and in wider pieces, and check for bank conflicts. Hoist scalar loads out of loops, and preload "
     "the kernel's arguments."},
    {"unknown_waits", "Waves wait, and the trace does not show for what", NULL, CAUSE_WAIT_OTHER, 10, 25,
     "Where instructions are not known, give the kernel's code with --code-objects or --listing."},
    {"barriers", "Waves wait for each other at barriers", NULL, CAUSE_BARRIER, 8, 20,
     "Shorten what the last wave does before the barrier, spread that work over all waves, or use fewer barriers."},
    {"matrix_stalls", "Matrix instructions stall", NULL, CAUSE_STALL_MATRIX, 15, 0,
     "Hidden cycles mean that the matrix pipe is full, which is the goal. For exposed ones, alternate between "
     "accumulators, and prepare operands earlier."},
    {"vector_stalls", "Vector instructions stall", NULL, CAUSE_STALL_VECTOR, 15, 0,
     "Hidden cycles mean that the vector pipe is full: do less vector work, or pack it. For exposed ones, interleave "
     "independent chains of instructions."},
    {"memory_issue", "Memory instructions stall before they issue", NULL, CAUSE_STALL_MEMORY, 8, 0,
     "The memory pipe's queue is full. Use fewer and wider coalesced accesses, and spread them between other work."},
    {"lds_issue", "LDS instructions stall before they issue", NULL, CAUSE_STALL_LDS, 8, 0,
     "The LDS queue is full. Pad or swizzle the layout against bank conflicts, and spread accesses between other "
     "work."},
    {"nops", "s_nop pads hazards", NULL, CAUSE_NOP, 0.5, 0,
     "Put independent instructions between the one that writes a register and the one that reads it."},
    {"sleep", "Waves sleep", NULL, CAUSE_SLEEP, 5, 0, "Shorten the sleep, or what it polls for."},
    {"gaps", "Waves have no instruction ready", NULL, CAUSE_GAP, 15, 0,
     "The trace does not say why. Likely are instruction cache misses, taken branches and, on RDNA, dependent vector "
     "instructions. Shrink cold code, unroll tiny loops, and interleave independent chains."},
};

static const char *link_note(struct gpu_explanation *explanation, const struct gpu_link *link)
{
    if (link->producer == GPU_NONE)
        return "the trace shows nothing in flight that it waits for";
    double count = (double)link->count;
    return arena_format(
        &explanation->arena, "%.0f cycles each time, after a lead of %.0f instructions and %.0f cycles%s",
        ratio(link->stall.cycles, link->count), link->lead_instructions / count, link->lead_cycles / count,
        2 * link->uncertain > link->count ? "; a guess, since returns can overtake each other" : "");
}

static const char *barrier_note(struct gpu_explanation *explanation, struct gpu_evidence *evidence)
{
    size_t index;
    PARTITION_POINT(index, explanation->barriers.count, i, explanation->barriers.items[i].row < evidence->row);
    const struct gpu_barrier *barrier = &explanation->barriers.items[index];
    if (barrier->lateness == 0 || 2 * barrier->untraced > barrier->releases)
        return barrier->untraced ? "the last wave is not in the trace" : "the waves arrive together";
    evidence->producer = barrier->culprit_producer != GPU_NONE ? barrier->culprit_producer : barrier->culprit;
    return arena_format(&explanation->arena,
                        "the last wave comes %.0f cycles later (SIMD %u slot %u in %s of %s); what delays it most: %s",
                        ratio(barrier->lateness, barrier->releases - barrier->untraced), barrier->last_simd,
                        barrier->last_slot, grouped(barrier->last_count).text, grouped(barrier->releases).text,
                        gpu_causes[barrier->culprit_cause].label);
}

struct claims {
    struct gpu_explanation *explanation;
    const struct rule *rule;
    struct gpu_finding finding;
    const struct gpu_link *links[GPU_EVIDENCE]; /* of its evidence */
    int64_t cycles;                             /* with those that earlier rules took */
};

static void examine(struct claims *claims, const struct suspect *suspect)
{
    const struct gpu_explanation *explanation = claims->explanation;
    const struct rule *rule = claims->rule, *earlier = rules;
    if (suspect->cost.cycles == 0 ||
        !(rule->matches ? rule->matches(explanation, suspect) : suspect->cause == rule->cause))
        return;
    claims->cycles += suspect->cost.cycles;
    while (earlier != rule && !(earlier->matches && earlier->matches(explanation, suspect)))
        earlier++;
    if (earlier != rule)
        return;
    const struct gpu_link *link = suspect->link;
    const struct gpu_evidence *added =
        gpu_add_evidence(&claims->finding, (struct gpu_evidence){(uint32_t)(suspect->row - explanation->rows.items),
                                                                 link ? link->producer : GPU_NONE, suspect->cost,
                                                                 .place = link ? link->worst : suspect->row->worst});
    if (added) {
        size_t rank = (size_t)(added - claims->finding.evidence);
        memmove(&claims->links[rank + 1], &claims->links[rank], (GPU_EVIDENCE - 1 - rank) * sizeof *claims->links);
        claims->links[rank] = link;
    }
}

static void examine_all(struct claims *claims)
{
    const struct gpu_explanation *explanation = claims->explanation;
    for (size_t i = 0; i < explanation->links.count; i++) {
        const struct gpu_link *link = &explanation->links.items[i];
        examine(claims, &(struct suspect){&explanation->rows.items[link->waiter], link, link->cause, link->stall});
    }
    for (size_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        enum gpu_cause cause = gpu_stall_causes[row->kind];
        bool is_all_lost = cause == gpu_issue_causes[row->kind] || is_scratch(explanation, (uint32_t)i);
        examine(claims, &(struct suspect){row, NULL, CAUSE_GAP, row->cost.gap});
        if (row->kind != KIND_WAIT)
            examine(claims,
                    &(struct suspect){row, NULL, cause,
                                      is_all_lost ? tally_sum(row->cost.stall, row->cost.issue) : row->cost.stall});
    }
}

static bool describe_spills(struct gpu_explanation *explanation, struct gpu_finding *finding)
{
    const struct amdgpu_resources *resources = &explanation->occupancy.resources;
    if (!resources->vgpr_spills && !resources->sgpr_spills && !resources->scratch_bytes)
        return true;
    finding->detail = arena_format(&explanation->arena,
                                   "The compiler spilled %u vector and %u scalar registers, and each work-item "
                                   "has %u bytes of scratch memory.",
                                   resources->vgpr_spills, resources->sgpr_spills, resources->scratch_bytes);
    return finding->detail != NULL;
}

static bool add_notes(struct claims *claims)
{
    for (size_t i = 0; i < claims->finding.evidence_count; i++) {
        struct gpu_evidence *evidence = &claims->finding.evidence[i];
        if (claims->links[i])
            evidence->note = link_note(claims->explanation, claims->links[i]);
        else if (claims->rule->cause == CAUSE_BARRIER)
            evidence->note = barrier_note(claims->explanation, evidence);
        else
            continue;
        if (!evidence->note)
            return false;
    }
    return true;
}

static bool apply(struct gpu_explanation *explanation, const struct rule *rule)
{
    struct claims claims = {explanation, rule, .finding = {rule->key, rule->title, .advice = rule->advice}};
    struct gpu_finding *finding = &claims.finding;
    examine_all(&claims);
    if (rule->matches == is_spill && !describe_spills(explanation, finding))
        return false;
    double percent = 100 * ratio(claims.cycles, explanation->total.cycles);
    if (!finding->detail && (finding->cost.cycles == 0 || percent < rule->least_percent))
        return true;
    if (rule->high_percent > 0 && 100 * ratio(finding->cost.cycles, explanation->total.cycles) >= rule->high_percent)
        finding->severity = SEVERITY_HIGH;
    return add_notes(&claims) && gpu_add_finding(explanation, *finding);
}

bool gpu_add_rule_findings(struct gpu_explanation *explanation)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (!apply(explanation, &rules[i]))
            return false;
    return true;
}
