/* The rules, from the most specific to those that go by a cause alone. docs/findings.md lists them. */
#include "gpu/analysis/findings/rules.h"

#include "base/text.h"

enum { LATE_LOAD_CYCLES = 40, LONGEST_ALU_LATENCY = 32 };
static const double late_load_instructions = 8;
static const double full_bandwidth_share = 0.85, full_pipe_stall_share = 0.15;

static const struct gpu_row *row_at(const struct gpu_inquiry *inquiry, uint32_t row)
{
    return &inquiry->explanation->rows.items[row];
}

/* The instruction that the cycles go back to: for a wait, the one that it blocked on. GPU_NONE if that is not known. */
static uint32_t origin_of(const struct gpu_suspect *suspect)
{
    return suspect->link ? suspect->link->producer : suspect->row;
}

static bool is_spill(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    uint32_t origin = origin_of(suspect);
    if (origin == GPU_NONE || suspect->part == PART_GAP || !row_at(inquiry, origin)->instruction)
        return false;
    return text_starts(row_at(inquiry, origin)->instruction->text, "scratch_");
}

/* A kernel that neither stages data in LDS nor multiplies matrices reuses little, so its bytes do come from HBM. */
static bool is_at_full_bandwidth(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    const struct gpu_bound *bound = gpu_main_bound(inquiry->explanation);
    if (bound->how != BOUND_BANDWIDTH || gpu_bytes_per_cycle(bound) < full_bandwidth_share * bound->hbm_share)
        return false;
    if (bound->demand.mix[MIX_MATRIX] > 0 || bound->demand.mix[MIX_LDS] > 0)
        return false;
    return suspect->cause == CAUSE_WAIT_MEMORY || suspect->cause == CAUSE_STALL_MEMORY;
}

static bool is_lds_dma_wait(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    if (!suspect->link || suspect->link->producer == GPU_NONE)
        return false;
    return inquiry->traits[suspect->row].pattern == PATTERN_LDS_DMA_WAIT &&
           row_at(inquiry, suspect->link->producer)->work.is_into_lds;
}

static bool is_drain(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    (void)inquiry;
    return suspect->link && suspect->cause == CAUSE_WAIT_MEMORY &&
           2 * suspect->link->before_barrier > suspect->link->count;
}

static bool is_conflict(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    uint32_t origin = origin_of(suspect);
    return suspect->part == PART_STALL && origin != GPU_NONE && gpu_has_conflicts(&inquiry->traits[origin]);
}

static bool is_waited_for_at_once(const struct gpu_inquiry *inquiry, const struct gpu_link *link)
{
    if (!link || link->producer == GPU_NONE)
        return false;
    const char *text = row_at(inquiry, link->producer)->instruction->text;
    return (strstr(text, "_load") || strstr(text, "_read")) &&
           link->lead_instructions < late_load_instructions * (double)link->count &&
           link->stall.cycles >= LATE_LOAD_CYCLES * link->count;
}

/* A kernel's first loads are of its arguments, and cannot come sooner. */
static bool is_late_load(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    bool is_argument = suspect->cause == CAUSE_WAIT_SCALAR && row_at(inquiry, suspect->row)->loop == GPU_NONE;
    return suspect->cause != CAUSE_WAIT_LDS && !is_argument && is_waited_for_at_once(inquiry, suspect->link);
}

static bool is_late_lds_read(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    return suspect->cause == CAUSE_WAIT_LDS && is_waited_for_at_once(inquiry, suspect->link);
}

static bool is_packed_stall(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    return inquiry->traits[suspect->row].pattern == PATTERN_PACKED && suspect->part != PART_ISSUE;
}

/* A longer delay than the producer can take has another cause. So has, on gfx9, a stall after a vector instruction:
 * its result is there when the next can issue, and the stall is for the pipe. */
static bool is_dependency(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    uint32_t producer = inquiry->traits[suspect->row].producer;
    const struct gpu_row *row = row_at(inquiry, suspect->row);
    if (producer == GPU_NONE || row->kind >= KIND_WAIT)
        return false;
    int64_t latency = LONGEST_ALU_LATENCY + row_at(inquiry, producer)->matrix_cycles;
    if (suspect->cost.cycles > latency * row->hits)
        return false;
    bool can_stall = inquiry->run->isa != AMDGPU_GFX9 || row_at(inquiry, producer)->kind == KIND_MATRIX;
    bool is_idle = 2 * suspect->cost.exposed >= suspect->cost.cycles;
    return suspect->part == PART_GAP || (suspect->cause == CAUSE_STALL_VECTOR && can_stall && is_idle);
}

static bool is_in_full_vector_pipe(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    const struct gpu_explanation *explanation = inquiry->explanation;
    if (gpu_main_bound(explanation)->by != UNIT_VECTOR || !gpu_waves_take_turns(explanation))
        return false;
    if (ratio(explanation->budget[CAUSE_STALL_VECTOR].cycles, explanation->total.cycles) < full_pipe_stall_share)
        return false;
    return suspect->cause == CAUSE_STALL_VECTOR || suspect->cause == CAUSE_ISSUE_VECTOR;
}

static bool is_short_wait(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    (void)inquiry;
    return suspect->cause == CAUSE_WAIT_LDS || suspect->cause == CAUSE_WAIT_SCALAR;
}

const struct gpu_barrier *gpu_barrier_at(const struct gpu_explanation *explanation, uint32_t row)
{
    size_t index;
    PARTITION_POINT(index, explanation->barriers.count, i, explanation->barriers.items[i].row < row);
    return &explanation->barriers.items[index];
}

bool gpu_is_late_for_memory(const struct gpu_barrier *barrier)
{
    bool is_memory = barrier->culprit_cause == CAUSE_WAIT_MEMORY || barrier->culprit_cause == CAUSE_STALL_MEMORY;
    return barrier->culprit_cycles > 0 && is_memory;
}

static bool is_ping_pong(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect)
{
    if (suspect->cause != CAUSE_BARRIER)
        return false;
    const struct gpu_barrier *barrier = gpu_barrier_at(inquiry->explanation, suspect->row);
    return 2 * barrier->staggered > barrier->releases;
}

static const char prefetch_text[] = "if these loads were issued one iteration earlier";

const struct gpu_rule gpu_rules[] = {
    {"spills", "Registers spill to scratch memory", is_spill,
     .advice = "Keep fewer values live: use a smaller tile or unroll less. Or allow more registers, with "
               "__launch_bounds__ or waves_per_eu. Index private arrays by constants only.",
     gpu_word_spills, FIX_REMOVE, "if nothing spilled"},
    {"bandwidth", "The kernel moves data about as fast as memory can deliver it", is_at_full_bandwidth,
     .least_percent = 10,
     .advice = "Move fewer bytes: fuse this kernel with the one before or after it, or use a smaller data type. "
               "Earlier loads or more waves will gain little.",
     gpu_word_bandwidth},
    {"lds_dma_wait", "The compiler waits for all loads into LDS because it cannot tell the LDS buffers apart",
     is_lds_dma_wait, .least_percent = 0.5,
     .advice = "Issuing the loads earlier will not remove this wait. Show the compiler that the buffers differ: make "
               "each an LDS variable of its own, or give the loads and the reads different alias scopes. Or use the "
               "asynchronous loads with asyncmark and wait_asyncmark, as recent Triton does. If the read does need "
               "this very load, add a buffer first.",
     .fix = FIX_REMOVE, "if these waits were gone"},
    {"drain_before_barrier", "All loads are drained just before a barrier", is_drain, .high_percent = 15,
     .advice = "Wait only for the loads that the other waves will read, so that the next tile's stay in flight across "
               "the barrier. __syncthreads() adds this wait; __builtin_amdgcn_s_barrier() does not.",
     gpu_word_drain, FIX_PREFETCH, prefetch_text},
    {"lds_conflicts", "LDS accesses have bank conflicts", is_conflict, .least_percent = 2,
     .advice = "Pad the rows of the tile in LDS, or swizzle its layout, so that the lanes of an access fall into "
               "different banks. Check also that each access is aligned to its width.",
     gpu_word_conflicts, FIX_CONFLICTS, "if no access had a conflict"},
    {"late_load", "Loads are waited for almost as soon as they are issued", is_late_load, .least_percent = 0.5,
     .advice = "Issue the load earlier, in a loop one iteration ahead, or move independent work between it and its "
               "first use.",
     gpu_word_late_load, FIX_PREFETCH, prefetch_text},
    {"late_lds_read", "LDS reads are waited for almost as soon as they are issued", is_late_lds_read,
     .least_percent = 0.5,
     .advice = "Read the next operands from LDS into a second set of registers before computing with the current ones.",
     .fix = FIX_REMOVE, "if these reads were never waited for"},
    {"narrow_accesses", "Many accesses move only a few bytes each", .pattern = PATTERN_NARROW, .least_percent = 3,
     .advice = "Lay the data out so that what one lane needs is adjacent and aligned, and move it with one wide "
               "access.",
     gpu_word_narrow, FIX_WIDEN, "if the same bytes moved 16 at a time"},
    {"expanded_exp2", "Each exp2 is expanded to keep denormal results", .pattern = PATTERN_EXP2, .least_percent = 2,
     .advice = "Where results below 2^-126 may be 0, as in a softmax, use the bare instruction: "
               "__builtin_amdgcn_exp2f or llvm.amdgcn.exp2, or compile with denormals flushed to zero.",
     gpu_word_instructions, FIX_REMOVE, "if each exp2 were one v_exp_f32"},
    {"expanded_division", "Each division is expanded into an exactly rounded one", .pattern = PATTERN_DIVISION,
     .least_percent = 2,
     .advice = "Divide once and multiply by the reciprocal. Where the last bit does not matter, use __fdividef, "
               "__builtin_amdgcn_rcpf or -fno-hip-fp32-correctly-rounded-divide-sqrt.",
     gpu_word_instructions, FIX_REMOVE, "if each division were a reciprocal and a product"},
    {"accumulator_moves", "The loop moves values to and from accumulation registers",
     .pattern = PATTERN_ACCUMULATOR_MOVE, .least_percent = 1.5,
     .advice = "Keep each accumulator in one place for the whole loop. If the vector registers suffice, let the matrix "
               "instructions use them (-mllvm -amdgpu-mfma-vgpr-form); otherwise keep fewer values live.",
     gpu_word_instructions, FIX_REMOVE, "if these moves were gone"},
    {"address_arithmetic", "The loop spends many instructions on addresses", .pattern = PATTERN_ADDRESS,
     .least_percent = 8,
     .advice = "Compute each lane's offsets once, before the loop, and step a scalar base in it. Unroll by the number "
               "of LDS buffers, so that their offsets become constants of the instructions.",
     gpu_word_instructions, FIX_REMOVE, "if the loop computed no addresses"},
    {"packed_beside_matrix", "Packed vector instructions cannot issue beside a matrix instruction", is_packed_stall,
     .least_percent = 1.5,
     .advice = "Use the unpacked forms next to matrix instructions, since those issue in their shadow, and leave "
               "v_pk_*_f32 for the stretch after the last one. -fno-slp-vectorize keeps the compiler from packing.",
     .fix = FIX_REMOVE, "if they issued at once", .names_producer = true},
    {"dependency_stalls", "Instructions wait for the result of one just before them", is_dependency, .least_percent = 5,
     .advice = "Put independent instructions between the two, or interleave two such chains.", .fix = FIX_REMOVE,
     "if each result were there in time", .names_producer = true},
    {"vector_bound", "The vector pipe is full", is_in_full_vector_pipe,
     .advice = "Only less vector work will help: hoist what does not change, pack pairs of operations, and replace "
               "the costliest opcodes. More waves, or other workgroup sizes, will not.",
     gpu_word_vector_bound},
    {"memory_waits", "Waves wait for vector memory", .cause = CAUSE_WAIT_MEMORY, 10, 25,
     "Prefetch further ahead, or load less: wider and coalesced accesses, and more reuse through LDS or the caches.",
     gpu_word_memory_waits, FIX_PREFETCH, prefetch_text},
    {"lds_waits", "Waves wait for LDS or scalar memory", is_short_wait, .least_percent = 10, 25,
     "Read LDS earlier, and interleave the reads with the arithmetic, so that each wait leaves later reads in flight.",
     gpu_word_lds_waits, FIX_REMOVE, "if these waits never blocked"},
    {"unknown_waits", "Waves wait, and the trace does not show for what", .cause = CAUSE_WAIT_OTHER, 10, 25,
     "Look at the counters that the wait names: it may be for exports, messages or stores.",
     .word = gpu_word_unknown_waits},
    {"ping_pong", "The two halves of a ping-pong schedule wait for each other", is_ping_pong, .least_percent = 8,
     .advice = "Keep these barriers: they are what makes one half load while the other computes. Move work from the "
               "longer stage to the shorter, so that both halves reach each barrier together.",
     gpu_word_barriers, FIX_BALANCE, "if the stages were equally long, apart from what memory delays"},
    {"barriers", "Waves wait for each other at barriers", .cause = CAUSE_BARRIER, 8, 20,
     "Shorten what the last wave does before the barrier, or spread that work over all waves.", gpu_word_barriers,
     FIX_ON_TIME, "if no wave came late, apart from what memory delays"},
    {"matrix_stalls", "Matrix instructions stall", .cause = CAUSE_STALL_MATRIX, 15, 0,
     "Hidden cycles mean that the matrix pipe is full, which is the goal. For exposed ones, alternate between "
     "accumulators, and prepare operands earlier.",
     .fix = FIX_REMOVE_EXPOSED, "if they stalled only while the pipe is busy"},
    {"vector_stalls", "Vector instructions stall", .cause = CAUSE_STALL_VECTOR, 15, 0,
     "Hidden cycles mean that the vector pipe is full: do less vector work, or pack it. For exposed ones, interleave "
     "independent chains of instructions.",
     .fix = FIX_REMOVE_EXPOSED, "if they stalled only while the pipe is busy"},
    {"memory_issue", "Memory instructions stall before they issue", .cause = CAUSE_STALL_MEMORY, 8, 0,
     "The memory pipe's queue is full. Use fewer and wider coalesced accesses, and spread them between other work.",
     gpu_word_memory_issue, FIX_REMOVE, "if the queue always had room"},
    {"lds_issue", "LDS instructions stall before they issue", .cause = CAUSE_STALL_LDS, 8, 0,
     "The LDS queue is full. Spread the accesses between other work. Whether the layout slows them is not known: "
     "sample the counter SQ_LDS_BANK_CONFLICT to see.",
     gpu_word_lds_issue, FIX_REMOVE, "if the queue always had room"},
    {"nops", "s_nop pads hazards", .cause = CAUSE_NOP, 0.5, 0,
     "Put independent instructions between the one that writes a register and the one that reads it.",
     .fix = FIX_REMOVE, "if other instructions stood in their place", .names_producer = true},
    {"sleep", "Waves sleep", .cause = CAUSE_SLEEP, 5, 0, .advice = "Shorten the sleep, or what it polls for."},
    {"gaps", "Waves have no instruction ready", .cause = CAUSE_GAP, 15, 0,
     "The trace does not say why. Likely are instruction cache misses and taken branches. Shrink cold code, and "
     "unroll tiny loops.",
     .fix = FIX_REMOVE, "if there were no such gaps"},
    {0},
};
