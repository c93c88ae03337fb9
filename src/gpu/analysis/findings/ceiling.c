/* What a fix can gain at most: the replay of its edit, held above what the pipes and the bandwidth need. */
#include "gpu/analysis/findings/rules.h"

static const double widest_access = 16;

static bool is_timed(const struct gpu_explanation *explanation, uint32_t row)
{
    return explanation->main_loop == GPU_NONE || gpu_loop_holds(explanation, explanation->main_loop, row);
}

static void edit_wait(const struct gpu_inquiry *inquiry, enum gpu_fix fix, const struct gpu_link *link,
                      struct gpu_edit *edits)
{
    enum gpu_awaited kind = link->cause == CAUSE_WAIT_MEMORY ? AWAITS_MEMORY : AWAITS_OTHER;
    if (fix == FIX_CONFLICTS)
        edits[link->producer].latency_saved = 1 - 1 / inquiry->traits[link->producer].conflict_factor;
    else
        edits[link->waiter].waits[kind] = fix == FIX_PREFETCH ? WAIT_PREFETCHED : WAIT_DROPPED;
}

/* Whoever moves a load also moves its neighbours, whose waits came too late to block. */
static void ease_other_waits(const struct gpu_explanation *explanation, struct gpu_edit *edits)
{
    for (size_t kind = 0; kind < AWAITED_KINDS; kind++) {
        bool is_edited = false;
        for (size_t i = 0; i < explanation->rows.count; i++)
            is_edited |= edits[i].waits[kind] != WAIT_KEPT;
        for (size_t i = 0; is_edited && i < explanation->rows.count; i++)
            if (edits[i].waits[kind] == WAIT_KEPT)
                edits[i].waits[kind] = WAIT_EASED;
    }
}

/* With the conflicts gone, an access's stall and issue together shrink by their factor. */
static double stall_saved_without_conflicts(const struct gpu_row *row, double factor)
{
    double cycles = (double)(row->cost.stall.cycles + row->cost.issue.cycles);
    return MIN(cycles * (1 - 1 / factor) / (double)row->cost.stall.cycles, 1);
}

/* Where waves take turns at a full pipe, one that saves hidden cycles elsewhere just queues for that pipe sooner. */
static bool would_only_queue(const struct gpu_explanation *explanation, const struct gpu_row *row)
{
    return gpu_waves_take_turns(explanation) && gpu_unit_of(row->kind) != gpu_main_bound(explanation)->by;
}

static void edit_part(const struct gpu_inquiry *inquiry, enum gpu_fix fix, const struct gpu_suspect *claim,
                      struct gpu_edit *edit)
{
    const struct gpu_row *row = &inquiry->explanation->rows.items[claim->row];
    switch (fix) {
    case FIX_WIDEN:
        edit->saved[claim->part] = 1 - row->work.bytes / widest_access;
        break;
    case FIX_CONFLICTS:
        edit->saved[claim->part] = stall_saved_without_conflicts(row, inquiry->traits[claim->row].conflict_factor);
        break;
    case FIX_ON_TIME:
    case FIX_BALANCE:
        if (!gpu_is_late_for_memory(gpu_barrier_at(inquiry->explanation, claim->row)))
            edit->barrier = fix == FIX_ON_TIME ? BARRIER_ON_TIME : BARRIER_BALANCED;
        break;
    default:
        edit->saved[claim->part] = 1;
        if (fix == FIX_REMOVE_EXPOSED || would_only_queue(inquiry->explanation, row))
            edit->saved[claim->part] = ratio(claim->cost.exposed, claim->cost.cycles);
    }
}

/* The share of each unit's work in the timed code that the edits leave. */
static void find_work_left(const struct gpu_explanation *explanation, const struct gpu_edit *edits,
                           double left[UNIT_COUNT])
{
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    bool has_loop = explanation->main_loop != GPU_NONE;
    int64_t iterations =
        has_loop ? explanation->loops.items[explanation->main_loop].iterations : (int64_t)explanation->waves.count;
    for (size_t unit = 0; unit < UNIT_COUNT; unit++)
        left[unit] = 1;
    for (uint32_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        enum gpu_unit unit = gpu_unit_of(row->kind);
        if (unit == UNIT_NONE || edits[i].saved[PART_ISSUE] == 0 || !is_timed(explanation, i))
            continue;
        double cycles = ratio(row->hits, iterations) * row->pipe_cycles;
        left[unit] -= edits[i].saved[PART_ISSUE] * cycles / MAX(bound->demand.cycles[unit], cycles);
    }
}

/* Instructions stall for a pipe in proportion to what others ask of it. */
static void ease_stalls(const struct gpu_explanation *explanation, const double left[UNIT_COUNT],
                        struct gpu_edit *edits)
{
    for (size_t i = 0; i < explanation->rows.count; i++) {
        enum gpu_unit unit = gpu_unit_of(explanation->rows.items[i].kind);
        if (unit != UNIT_NONE)
            edits[i].saved[PART_STALL] = 1 - (1 - edits[i].saved[PART_STALL]) * left[unit];
    }
}

/* Bytes that are marked as streaming come from HBM. Where they are most of the bytes, the loop is taken to get no more
 * than a CU's share of HBM for all of them, or than the best that one of its waves kept up. */
static double bandwidth_floor(const struct gpu_explanation *explanation)
{
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    if (bound->hbm_share == 0)
        return 0;
    double bytes = bound->demand.loaded + bound->demand.stored;
    bool mostly_streams = 2 * bound->demand.streamed > bytes;
    double cycles = (mostly_streams ? bytes : bound->demand.streamed) * bound->waves_per_cu / bound->hbm_share;
    double fastest =
        explanation->main_loop != GPU_NONE ? explanation->loops.items[explanation->main_loop].fastest_stretch : 0;
    return fastest > 0 ? MIN(cycles, fastest) : cycles;
}

struct floor {
    double cycles; /* of an iteration */
    const char *name;
};

static struct floor floor_of(const struct gpu_explanation *explanation, const double left[UNIT_COUNT])
{
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    struct floor floor = {bandwidth_floor(explanation), "memory bandwidth"};
    for (size_t unit = 0; unit < UNIT_COUNT; unit++)
        if (bound->least[unit] * left[unit] > floor.cycles)
            floor = (struct floor){bound->least[unit] * left[unit], gpu_units[unit].label};
    return floor;
}

static double gain_down_to(const struct gpu_explanation *explanation, struct floor floor)
{
    double cycles = gpu_main_bound(explanation)->cycles;
    return cycles > floor.cycles ? 1 - floor.cycles / cycles : 0;
}

double gpu_headroom(const struct gpu_explanation *explanation)
{
    static const double all_left[UNIT_COUNT] = {1, 1, 1, 1, 1};
    return gain_down_to(explanation, floor_of(explanation, all_left));
}

double gpu_timed_share(const struct gpu_explanation *explanation)
{
    if (explanation->main_loop == GPU_NONE)
        return 1;
    return ratio(explanation->loops.items[explanation->main_loop].sums.cycles, explanation->total.cycles);
}

/* A sample has only steps, which leave out a wave's launch and its end. */
static double share_in_steps(const struct gpu_explanation *explanation)
{
    if (explanation->main_loop != GPU_NONE)
        return 1;
    int64_t cycles = 0;
    for (size_t i = 0; i < explanation->rows.count; i++)
        cycles += row_total(&explanation->rows.items[i]).cycles;
    return ratio(cycles, explanation->total.cycles);
}

static bool replay_fix(struct gpu_inquiry *inquiry, enum gpu_fix fix, struct gpu_edit *edits,
                       struct gpu_finding *finding)
{
    const struct gpu_explanation *explanation = inquiry->explanation;
    for (size_t i = 0; i < inquiry->claims.count; i++) {
        const struct gpu_suspect *claim = &inquiry->claims.items[i];
        if (claim->link)
            edit_wait(inquiry, fix, claim->link, edits);
        else
            edit_part(inquiry, fix, claim, &edits[claim->row]);
    }
    ease_other_waits(explanation, edits);
    double left[UNIT_COUNT], cycles;
    find_work_left(explanation, edits, left);
    ease_stalls(explanation, left, edits);
    if (!gpu_replay(&inquiry->sample, edits, &cycles))
        return false;
    finding->replayed_gain = MAX(1 - cycles / (double)inquiry->sample.timed_cycles, 0) * share_in_steps(explanation);
    struct floor floor = floor_of(explanation, left);
    finding->gain = MIN(finding->replayed_gain, gain_down_to(explanation, floor));
    finding->gain_limit = finding->gain < finding->replayed_gain ? floor.name : NULL;
    finding->weight = finding->gain * gpu_timed_share(explanation);
    return true;
}

/* The replay cannot speed up a wave that is not in the trace, and a wait for memory has a finding of its own. */
static bool can_edit(const struct gpu_explanation *explanation, const struct gpu_suspect *claim)
{
    if (claim->cause != CAUSE_BARRIER)
        return !claim->link || claim->link->producer != GPU_NONE;
    const struct gpu_barrier *barrier = gpu_barrier_at(explanation, claim->row);
    return 2 * barrier->untraced <= barrier->releases && !gpu_is_late_for_memory(barrier);
}

/* A replay applies if it can change most of the finding's cycles, within the code that is timed. */
static bool applies(const struct gpu_inquiry *inquiry, const struct gpu_finding *finding)
{
    int64_t cycles = 0;
    for (size_t i = 0; i < inquiry->claims.count; i++) {
        const struct gpu_suspect *claim = &inquiry->claims.items[i];
        if (is_timed(inquiry->explanation, claim->row) && can_edit(inquiry->explanation, claim))
            cycles += claim->cost.cycles;
    }
    return 2 * cycles > finding->cost.cycles && !gpu_lacks_code(inquiry->explanation);
}

bool gpu_find_ceiling(struct gpu_inquiry *inquiry, const struct gpu_rule *rule, struct gpu_finding *finding)
{
    if (rule->fix == FIX_NONE || !applies(inquiry, finding))
        return true;
    if (!inquiry->sample.run && !gpu_take_sample(inquiry->run, &inquiry->sample))
        return false;
    if (inquiry->sample.timed_cycles == 0)
        return true;
    struct gpu_edit *edits = calloc(inquiry->explanation->rows.count, sizeof *edits);
    bool ok = edits && replay_fix(inquiry, rule->fix, edits, finding);
    free(edits);
    finding->fix = rule->fix_text;
    return ok;
}
