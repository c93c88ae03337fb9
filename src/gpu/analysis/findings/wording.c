/* Fits a finding's detail and advice to the instructions behind it, so that it advises nothing that is done already. */
#include "base/text.h"
#include "gpu/analysis/findings/rules.h"
#include "gpu/code/operands.h"

enum { WIDEST_ACCESS = 16, NAMED_OPCODES = 3 };

/* A wave with loads in flight for less of its time than this could issue them sooner. */
static const double always_in_flight_share = 0.9;

typedef bool origin_test(const struct gpu_row *row, const struct gpu_trait *trait);

/* The share of the claimed cycles that go back to such an instruction: for a wait, to the one that it blocked on. */
static double share_from(const struct gpu_inquiry *inquiry, origin_test *test)
{
    int64_t passed = 0, all = 0;
    for (size_t i = 0; i < inquiry->claims.count; i++) {
        const struct gpu_suspect *claim = &inquiry->claims.items[i];
        uint32_t origin = claim->link ? claim->link->producer : claim->row;
        const struct gpu_row *row = origin != GPU_NONE ? &inquiry->explanation->rows.items[origin] : NULL;
        all += claim->cost.cycles;
        if (row && row->instruction && test(row, &inquiry->traits[origin]))
            passed += claim->cost.cycles;
    }
    return ratio(passed, all);
}

static bool is_mostly(const struct gpu_inquiry *inquiry, origin_test *test)
{
    return share_from(inquiry, test) > 0.5;
}

static bool is_widest(const struct gpu_row *row, const struct gpu_trait *trait)
{
    (void)trait;
    return row->work.bytes >= WIDEST_ACCESS;
}

static bool is_store(const struct gpu_row *row, const struct gpu_trait *trait)
{
    (void)trait;
    return row->work.access == ACCESS_STORE;
}

static bool is_scalar(const struct gpu_row *row, const struct gpu_trait *trait)
{
    (void)trait;
    return row->kind == KIND_SCALAR;
}

static bool is_outside_loops(const struct gpu_row *row, const struct gpu_trait *trait)
{
    (void)trait;
    return row->loop == GPU_NONE;
}

static bool is_shuffle(const struct gpu_row *row, const struct gpu_trait *trait)
{
    (void)trait;
    return amdgpu_starts_with_any(row->instruction->text, "ds_bpermute|ds_permute|ds_swizzle");
}

static bool runs_at_full_rate(const struct gpu_row *row, const struct gpu_trait *trait)
{
    (void)row;
    return trait->conflict_factor > 0 && !gpu_has_conflicts(trait);
}

/* What counts are given for. */
struct unit_of_work {
    const char *name;
    int64_t count;
    uint32_t loop; /* GPU_NONE for a whole wave */
};

static struct unit_of_work unit_at(const struct gpu_explanation *explanation, uint32_t row)
{
    uint32_t loop = explanation->rows.items[row].loop;
    if (loop == GPU_NONE)
        return (struct unit_of_work){"A wave", (int64_t)explanation->waves.count, loop};
    return (struct unit_of_work){"An iteration", explanation->loops.items[loop].iterations, loop};
}

void gpu_word_spills(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    const struct amdgpu_resources *resources = &inquiry->explanation->occupancy.resources;
    if (!resources->vgpr_spills && !resources->sgpr_spills && !resources->scratch_bytes)
        return;
    finding->detail = gpu_text(inquiry->explanation,
                               "The compiler spilled %u vector and %u scalar registers, and each work-item has %u "
                               "bytes of scratch memory.",
                               resources->vgpr_spills, resources->sgpr_spills, resources->scratch_bytes);
}

void gpu_word_bandwidth(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    const struct gpu_bound *bound = gpu_main_bound(inquiry->explanation);
    finding->detail = gpu_text(inquiry->explanation,
                               "A CU moves %.0f%% of its share of HBM bandwidth, if all lanes are active. The trace "
                               "does not show how much of that the caches supply.",
                               100 * gpu_bytes_per_cycle(bound) / bound->hbm_share);
}

void gpu_word_drain(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    struct gpu_explanation *explanation = inquiry->explanation;
    if (explanation->main_loop == GPU_NONE || is_mostly(inquiry, is_outside_loops)) {
        if (finding->fix)
            finding->fix = "if these loads were issued at the wave's start";
        return;
    }
    double in_flight = gpu_flight_share(gpu_main_bound(explanation));
    if (in_flight >= always_in_flight_share)
        return;
    finding->detail =
        gpu_text(explanation, "For %.0f%% of an iteration, a wave has no load in flight.", 100 - 100 * in_flight);
    finding->advice =
        gpu_text(explanation, "Issue the next tile's loads right after the barrier, ahead of the LDS reads and the "
                              "arithmetic, and compute their addresses before the wait. With one more buffer, they "
                              "can stay in flight across the barrier, behind a wait that is not for all loads.");
}

static void word_loads_outside_loops(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    if (!is_mostly(inquiry, is_outside_loops))
        return;
    finding->advice = "Issue all loads that do not depend on each other before the first wait, and give each wave "
                      "other work to do meanwhile.";
    if (finding->fix)
        finding->fix = "if these loads were issued at the wave's start";
}

void gpu_word_late_load(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    if (is_mostly(inquiry, is_scalar))
        finding->advice = "Hoist the scalar load out of the loop, or issue it one iteration ahead.";
    else
        word_loads_outside_loops(inquiry, finding);
}

void gpu_word_memory_waits(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    if (is_mostly(inquiry, is_widest))
        finding->advice = "Load the next iteration's data before computing with this one's. Or load less, by reusing "
                          "more through LDS or registers.";
    word_loads_outside_loops(inquiry, finding);
    if (is_mostly(inquiry, is_store))
        finding->advice = "These waits are for stores. Do not reuse a store's registers, or fence, so soon after it.";
}

void gpu_word_conflicts(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    const struct gpu_evidence *first = finding->evidence;
    uint32_t access = inquiry->explanation->rows.items[first->row].kind == KIND_WAIT ? first->producer : first->row;
    const struct gpu_row *row = &inquiry->explanation->rows.items[access];
    const struct gpu_trait *trait = &inquiry->traits[access];
    if (trait->factor_is_counted)
        finding->detail = gpu_text(inquiry->explanation,
                                   "By the counter SQ_LDS_BANK_CONFLICT, LDS takes %.1f times as long as it would "
                                   "without conflicts. The counter does not say at which instructions.",
                                   trait->conflict_factor);
    else
        finding->detail = gpu_text(inquiry->explanation,
                                   "While the LDS queue is full, %.*s takes %.1f times as long as it would without "
                                   "conflicts.",
                                   gpu_mnemonic_length(row), row->instruction->text, trait->conflict_factor);
}

static bool has_same_mnemonic(const struct gpu_row *a, const struct gpu_row *b)
{
    int length = gpu_mnemonic_length(a);
    return length == gpu_mnemonic_length(b) && strncmp(a->instruction->text, b->instruction->text, (size_t)length) == 0;
}

void gpu_word_narrow(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    struct gpu_explanation *explanation = inquiry->explanation;
    const struct gpu_row *first = &explanation->rows.items[finding->evidence->row];
    struct unit_of_work unit = unit_at(explanation, finding->evidence->row);
    int64_t hits = 0, stall = 0;
    for (size_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        if (inquiry->traits[i].pattern != PATTERN_NARROW || !has_same_mnemonic(row, first))
            continue;
        hits += row->loop == unit.loop ? row->hits : 0;
        stall += row->cost.stall.cycles;
    }
    bool is_lds = first->kind == KIND_LDS;
    finding->title =
        gpu_text(explanation, "%s (%.*s)", finding->title, gpu_mnemonic_length(first), first->instruction->text);
    finding->detail = gpu_text(
        explanation, "%s runs %.0f %.*s, each of %u byte%s a lane. They have %.0f%% of the stall at %s instructions.",
        unit.name, ratio(hits, unit.count), gpu_mnemonic_length(first), first->instruction->text, first->work.bytes,
        first->work.bytes == 1 ? "" : "s",
        100 * ratio(stall, explanation->budget[gpu_stall_causes[first->kind]].cycles), is_lds ? "LDS" : "memory");
}

void gpu_word_instructions(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    struct gpu_explanation *explanation = inquiry->explanation;
    struct unit_of_work unit = unit_at(explanation, finding->evidence->row);
    enum gpu_pattern pattern = inquiry->traits[finding->evidence->row].pattern;
    int64_t wasted = 0, all = 0;
    for (size_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        if (row->loop != unit.loop)
            continue;
        all += row->hits;
        wasted += inquiry->traits[i].pattern == pattern ? row->hits : 0;
    }
    finding->detail = gpu_text(explanation, "%s spends %.0f of its %.0f instructions on this.", unit.name,
                               ratio(wasted, unit.count), ratio(all, unit.count));
}

struct opcode {
    const struct gpu_row *row; /* one that has it */
    double cycles;
};

static int by_mnemonic(const void *left, const void *right)
{
    const struct gpu_row *a = ((const struct opcode *)left)->row, *b = ((const struct opcode *)right)->row;
    return strcmp(a->instruction->text, b->instruction->text);
}

static int most_cycles_first(const void *left, const void *right)
{
    const struct opcode *a = left, *b = right;
    return a->cycles != b->cycles ? COMPARE(b->cycles, a->cycles) : by_mnemonic(left, right);
}

void gpu_word_vector_bound(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    struct gpu_explanation *explanation = inquiry->explanation;
    struct opcode *opcodes = arena_alloc(&explanation->arena, explanation->rows.count * sizeof *opcodes);
    if (!opcodes)
        return;
    size_t count = 0;
    double total = 0;
    for (size_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        if (row->kind == KIND_VECTOR && row->instruction) {
            opcodes[count] = (struct opcode){row, (double)row->hits * row->pipe_cycles};
            total += opcodes[count++].cycles;
        }
    }
    array_sort(opcodes, count, sizeof *opcodes, by_mnemonic);
    for (size_t i = count; i-- > 1;) {
        if (has_same_mnemonic(opcodes[i - 1].row, opcodes[i].row)) {
            opcodes[i - 1].cycles += opcodes[i].cycles;
            opcodes[i].cycles = 0;
        }
    }
    array_sort(opcodes, count, sizeof *opcodes, most_cycles_first);
    const char *list = "";
    for (size_t i = 0; i < MIN(count, NAMED_OPCODES) && opcodes[i].cycles > 0; i++)
        list = gpu_text(explanation, "%s%s%.*s (%.0f%%)", list, i > 0 ? ", " : "", gpu_mnemonic_length(opcodes[i].row),
                        opcodes[i].row->instruction->text, 100 * opcodes[i].cycles / total);
    finding->detail =
        gpu_text(explanation, "Waves stall because they take turns at it. Most of its time goes to %s.", list);
}

void gpu_word_lds_waits(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    if (is_mostly(inquiry, is_shuffle)) {
        finding->title = "Waves wait for shuffles that go through LDS";
        finding->advice = "Exchange values between lanes with DPP or v_permlane, which do not use LDS. Or start "
                          "several independent shuffles before waiting for the first.";
    } else if (!is_mostly(inquiry, is_scalar)) {
        finding->title = "Waves wait for LDS";
    } else if (is_mostly(inquiry, is_outside_loops)) {
        finding->title = "Waves wait for scalar loads, such as those of the kernel's arguments";
        finding->advice = "Give each wave more work, so that its start counts for less, and load all arguments before "
                          "the first wait. gfx942 and gfx950 can also preload them (-mllvm "
                          "-amdgpu-kernarg-preload-count).";
    } else {
        finding->title = "Waves wait for scalar loads";
        finding->advice = "Hoist the scalar loads out of the loop, or issue them one iteration ahead.";
    }
}

void gpu_word_unknown_waits(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    if (!inquiry->explanation->rows.items[finding->evidence->row].instruction)
        finding->advice = gpu_remedy_for_code(inquiry->explanation);
}

/* Where memory makes a wave late, the barrier only passes that on, and must not rank above its cause. */
void gpu_word_barriers(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    struct gpu_explanation *explanation = inquiry->explanation;
    struct gpu_tally passed_on = {0};
    for (size_t i = 0; i < inquiry->claims.count; i++)
        if (gpu_is_late_for_memory(gpu_barrier_at(explanation, inquiry->claims.items[i].row)))
            passed_on = tally_sum(passed_on, inquiry->claims.items[i].cost);
    if (passed_on.cycles == 0)
        return;
    finding->detail = gpu_text(explanation, "For %.0f%% of these cycles, it is memory that makes the last wave late.",
                               100 * ratio(passed_on.cycles, finding->cost.cycles));
    if (!finding->fix)
        finding->weight = ratio(finding->cost.exposed - passed_on.exposed, finding->whole);
    if (2 * passed_on.cycles > finding->cost.cycles)
        finding->advice = gpu_text(explanation, "Look at the findings about memory first. %s", finding->advice);
}

void gpu_word_memory_issue(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    if (gpu_lacks_code(inquiry->explanation))
        finding->advice = "The memory pipe's queue is full. Spread the accesses between other work.";
    else if (is_mostly(inquiry, is_widest) && is_mostly(inquiry, is_store))
        finding->advice = "The stores are as wide as they can be, and come faster than memory takes them. Check that "
                          "neighbouring lanes write neighbouring bytes, and spread the stores between other work.";
    else if (is_mostly(inquiry, is_widest))
        finding->advice = "The loads are as wide as they can be, and come in a burst that fills the memory pipe's "
                          "queue. Spread them between the arithmetic, or let half of the waves load while the other "
                          "half computes. Check also that neighbouring lanes read neighbouring bytes.";
}

void gpu_word_lds_issue(const struct gpu_inquiry *inquiry, struct gpu_finding *finding)
{
    if (!is_mostly(inquiry, runs_at_full_rate))
        return;
    finding->detail = "They run at the full rate of LDS, so another layout will not speed them up.";
    finding->advice = "Spread the accesses between the arithmetic, so that the queue drains meanwhile. Or read less, "
                      "by keeping a larger tile in each wave's registers.";
}
