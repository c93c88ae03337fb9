/* All that the analyses say of one dispatch. docs/analysis-method.md defines the terms. Its size grows with the code
 * and the number of waves, and not with their length. Times are an engine's own cycles. */
#ifndef GPU_ANALYSIS_EXPLANATION_H
#define GPU_ANALYSIS_EXPLANATION_H

#include "gpu/analysis/bound.h"
#include "gpu/analysis/elapsed.h"
#include "gpu/analysis/spread.h"
#include "gpu/code/rates.h"
#include "gpu/code/residency.h"
#include "tickscope/gpu.h"

/* No row, link, loop or wave. */
#define GPU_NONE UINT32_MAX

enum gpu_cause {
    CAUSE_ISSUE_MATRIX,
    CAUSE_ISSUE_VECTOR,
    CAUSE_ISSUE_MEMORY,
    CAUSE_ISSUE_SCALAR,
    CAUSE_STALL_MATRIX,
    CAUSE_STALL_VECTOR,
    CAUSE_STALL_MEMORY,
    CAUSE_STALL_LDS,
    CAUSE_STALL_SCALAR,
    CAUSE_WAIT_MEMORY,
    CAUSE_WAIT_LDS,
    CAUSE_WAIT_SCALAR,
    CAUSE_WAIT_OTHER,
    CAUSE_BARRIER,
    CAUSE_NOP,
    CAUSE_SLEEP,
    CAUSE_BRANCH,
    CAUSE_GAP,
    CAUSE_LAUNCH,
    CAUSE_EXIT,
    CAUSE_COUNT,
};

enum gpu_kind {
    KIND_MATRIX,
    KIND_VECTOR,
    KIND_MEMORY,
    KIND_LDS,
    KIND_SCALAR,
    KIND_BRANCH,
    /* From here on, an instruction's token marks its end, so its stall takes in any gap before it. */
    KIND_WAIT,
    KIND_BARRIER,
    KIND_NOP,
    KIND_SLEEP,
    KIND_END,
    KIND_CONTROL, /* s_setprio and the like */
    KIND_UNKNOWN, /* one of these, in a record without an instruction */
    KIND_COUNT,
};

/* PHASE_NO_LOOP has the waves without a loop, and straight-line code that is a kernel's main work. */
enum gpu_phase { PHASE_PROLOGUE, PHASE_LOOP, PHASE_BETWEEN, PHASE_EPILOGUE, PHASE_NO_LOOP, PHASE_COUNT };

struct gpu_name {
    const char *key;   /* for programs */
    const char *label; /* for people */
};

extern const struct gpu_name gpu_causes[CAUSE_COUNT], gpu_phases[PHASE_COUNT];
extern const struct gpu_name gpu_units[UNIT_COUNT + 1], gpu_mixes[MIX_COUNT];

struct gpu_tally {
    int64_t cycles;
    int64_t exposed; /* those in which the SIMD did no other useful work */
};

static inline struct gpu_tally tally_sum(struct gpu_tally a, struct gpu_tally b)
{
    return (struct gpu_tally){a.cycles + b.cycles, a.exposed + b.exposed};
}

static inline double ratio(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* A stretch of one wave's life. An empty one is no place. */
struct gpu_place {
    uint32_t wave;
    int64_t begin, end;
};

static inline int64_t place_cycles(struct gpu_place place)
{
    return place.end - place.begin;
}

static inline void keep_longer(struct gpu_place *kept, struct gpu_place place)
{
    if (place_cycles(place) > place_cycles(*kept))
        *kept = place;
}

struct gpu_wave {
    unsigned engine;
    uint8_t cu, simd, slot;
    int64_t begin, end;
    struct gpu_step *steps; /* only while the analyses run */
    size_t step_count;
    tks_gpu_launch launch;
    uint32_t group; /* the first of the waves that it meets at barriers, or itself */
};

/* Of the places where something added to the matrix pipe's idle time, the one where it added most. */
struct gpu_worst_bubble {
    int64_t cycles;
    struct gpu_place place;
};

static inline void keep_worse_bubble(struct gpu_worst_bubble *worst, int64_t cycles, struct gpu_place place)
{
    if (cycles > worst->cycles)
        *worst = (struct gpu_worst_bubble){cycles, place};
}

/* All that the pass over the pipes says of a row. */
struct gpu_cost {
    struct gpu_tally gap, stall, issue;
    struct gpu_tally charged; /* the waits that it caused */
    int64_t after_branch;     /* the part of the gap that followed a branch */
    int64_t bubble;           /* idle cycles of the matrix pipe */
    int64_t paired;           /* how often it issued in one tick with another wave's vector instruction */
    int64_t matrix_run;       /* the longest run of matrix instructions that starts here */
    int64_t not_overlapped;   /* what a wave issued in the bubble after such a run, if it is long */

    struct gpu_worst_bubble worst_bubble; /* its place is an execution */
};

/* An instruction that ran, or the records of one category that have none. */
struct gpu_row {
    const tks_gpu_instruction *instruction;
    uint32_t index;         /* as in records */
    uint32_t loop;          /* the innermost */
    uint32_t matrix_cycles; /* 0 if its opcode is not in the table */
    uint8_t category, kind;
    uint8_t phases; /* a bit for each phase in which it ran outside of all loops */
    int64_t hits;
    struct gpu_cost cost;
    struct spread spread; /* of gap, stall and issue together */
    struct gpu_place worst;
    struct amdgpu_work work;
    double pipe_cycles; /* the least for which one run of it holds its own pipe */
    /* Sums over the stretches that it ends, in which loads of its wave were in flight. */
    double flight_cycles, flight_byte_cycles;
};

static inline struct gpu_tally row_total(const struct gpu_row *row)
{
    return tally_sum(row->cost.gap, tally_sum(row->cost.stall, row->cost.issue));
}

/* The times that one wait instruction blocked on one memory instruction. */
struct gpu_link {
    uint32_t waiter, producer; /* rows; the producer is GPU_NONE if the trace shows nothing in flight */
    uint8_t cause;
    int64_t count;
    int64_t uncertain;      /* how often another operation may have been the last to return */
    int64_t before_barrier; /* how often it drained vector memory just before a barrier */
    struct gpu_tally stall;
    int64_t bubble;
    double lead_instructions, lead_cycles; /* sums, from the producer's issue to the start of the wait */
    struct gpu_place worst;
};

/* What is added up along a wave. */
struct gpu_sums {
    int64_t causes[CAUSE_COUNT];
    int64_t cycles, instructions;
    int64_t matrix_instructions, matrix_cycles, unknown_matrix_instructions;
};

struct gpu_loop_wave {
    struct gpu_place place; /* from its first iteration to its last */
    int64_t iterations, cycles;
};

enum { GPU_MAX_LOOP_DEPTH = 16, GPU_OUTLIERS = 5 };

/* Loops are listed before those that they hold. */
struct gpu_loop {
    uint32_t header, first, last; /* rows */
    uint32_t parent;
    unsigned depth; /* from 1 */
    int64_t entries, iterations;
    struct gpu_sums sums;
    int64_t own_cycles;  /* without its inner loops */
    int64_t simd_cycles; /* in which any wave of a SIMD was in it, summed over the SIMDs */
    int64_t cu_cycles;   /* likewise for the CUs */
    /* The least mean of an iteration that one wave kept up for half of its iterations; 0 if all ran too few. */
    double fastest_stretch;
    struct gpu_bound bound;
    struct spread spread;
    struct gpu_place typical, slowest[GPU_OUTLIERS];
    int64_t typical_number;            /* among the iterations of its wave, from 1 */
    const struct gpu_excerpt *excerpt; /* of the typical iteration; NULL unless one was kept */
    ARRAY(struct gpu_loop_wave) waves; /* slowest per iteration first */
};

enum { GPU_MAX_ARRIVALS = 32 };

/* One barrier instruction. */
struct gpu_barrier {
    uint32_t row;
    int64_t releases;
    int64_t untraced;             /* releases whose last wave is not in the trace */
    int64_t staggered;            /* releases at which another wave of a SIMD stood at another barrier instruction */
    int64_t lateness;             /* sum over the releases, from the first arrival here to the last anywhere */
    uint8_t last_simd, last_slot; /* of the wave that was last most often */
    int64_t last_count;
    /* Where the last wave lost most against the first, since the barrier before: */
    uint32_t culprit, culprit_producer;
    uint8_t culprit_cause;
    int64_t culprit_cycles;         /* of `lateness` */
    struct gpu_place culprit_place; /* in the last wave, where it lost most in that way */
    /* The release with the most lateness: each wave's wait, by arrival. */
    struct gpu_place arrivals[GPU_MAX_ARRIVALS];
    size_t arrival_count;
};

struct gpu_matrix_pipe {
    int64_t span; /* from each SIMD's first wave to its last, summed. It is busy + bubbles + edges */
    int64_t busy, bubbles;
    int64_t edges; /* before a SIMD's first matrix instruction and after its last */
    int64_t causes[CAUSE_COUNT];
    struct gpu_place longest;
    struct gpu_worst_bubble worst[CAUSE_COUNT]; /* each is a whole bubble */
};

struct gpu_occupancy {
    unsigned observed; /* the most waves that one SIMD held at a time */
    unsigned group_waves;
    bool group_is_known;  /* otherwise `group_waves` is the most that a launch may ask for, or 0 */
    bool has_descriptor;  /* otherwise `resources` has at most the vector registers and the LDS */
    bool vgprs_are_known; /* otherwise they are a guess from the listing, or 0 */
    enum { LDS_UNKNOWN, LDS_AT_LEAST, LDS_KNOWN } lds; /* a launch can add to what a code object asks for */
    struct amdgpu_resources resources;
    struct amdgpu_residency residency; /* 0 waves if the chip or the code is not known */
    enum {
        LIMIT_COMPUTED,
        LIMIT_CONFIRMED,   /* waves queued, and a SIMD held just so many */
        LIMIT_SEEN,        /* waves queued behind a lower limit, so the LDS that is not known is taken for its cause */
        LIMIT_UNEXPLAINED, /* likewise, but no resource accounts for it */
    } check;
    /* Summed over the engines; see struct gpu_engine_time. */
    int64_t span, tail, peak, idle_end;
    bool waves_queued;
};

/* The cycles of one source line, or of one outermost call of inlined code. */
struct gpu_group {
    const tks_source_frame *source;
    const char *callee; /* of a call site */
    uint32_t row;       /* its most exposed */
    struct gpu_tally total, charged;
};

typedef ARRAY(struct gpu_group) gpu_groups;

enum gpu_severity { SEVERITY_LOW, SEVERITY_MEDIUM, SEVERITY_HIGH };
enum { GPU_EVIDENCE = 4 };

struct gpu_evidence {
    uint32_t row, producer;
    struct gpu_tally cost;
    const char *note; /* may be NULL */
    struct gpu_place place;
    struct gpu_place producer_place; /* empty unless the producer ran in another wave, as for a barrier */
};

struct gpu_finding {
    const char *key, *title;
    const char *detail; /* may be NULL */
    const char *advice;
    enum gpu_severity severity;
    struct gpu_tally cost;
    int64_t whole; /* what the cost is a share of */
    const char *whole_name;
    struct gpu_evidence evidence[GPU_EVIDENCE];
    size_t evidence_count;
    struct gpu_place place;
    /* The ceiling: the share of the main loop's cycles, or without one of wave time, that a replay of the fix saves. */
    const char *fix; /* "if ...". NULL if no replay applies, and then there is no gain */
    double gain;
    double replayed_gain;   /* before the pipes and the bandwidth had their say */
    const char *gain_limit; /* what did lower it, or NULL */
    double weight;          /* a share of the kernel's time, by which findings rank */
};

enum { GPU_MAX_COUNTERS = 16, GPU_MAX_REGIONS = 256 };

/* The sum of one performance counter's samples on the traced CUs. */
struct gpu_counter {
    const char *name; /* NULL if the capture does not say */
    bool was_sampled;
    int64_t total;
};

/* What the waves did from each s_ttracedata of one value to their next, or to their end. */
struct gpu_region {
    uint64_t value;
    bool is_rest; /* it stands for all values after the first GPU_MAX_REGIONS */
    int64_t entries, cycles;
    int64_t causes[CAUSE_COUNT];
    struct gpu_place longest;
};

struct gpu_explanation {
    tks_gpu_summary summary;
    const char *why_empty; /* NULL if there are waves */
    bool has_several_objects;
    uint64_t gpu_node;              /* see att_gpu_node() */
    const struct amdgpu_chip *chip; /* from the summary, or else from the instructions; NULL if neither tells */
    unsigned lanes;                 /* of a wave; all are taken to be active */
    ARRAY(struct gpu_engine_time) engines;

    ARRAY(struct gpu_wave) waves;        /* those with records, by engine, CU, SIMD and begin */
    int64_t silent_waves, silent_cycles; /* those without, which are in nothing else here */
    struct spread lifetimes;
    struct gpu_place longest_wave;
    struct gpu_place longest_launch, longest_exit; /* before a wave's first instruction, and after its last */

    struct gpu_tally total, budget[CAUSE_COUNT];
    struct gpu_sums phases[PHASE_COUNT];
    struct gpu_place longest_of_phase[PHASE_COUNT];
    ARRAY(struct gpu_row) rows; /* by code object and address, then those without an instruction */
    ARRAY(struct gpu_link) links;
    ARRAY(struct gpu_loop) loops;
    uint32_t main_loop;
    int64_t simd_cycles, cu_cycles; /* in which a SIMD or a CU held any traced wave, summed over them */
    struct gpu_bound bound;         /* of whole waves */
    ARRAY(struct gpu_barrier) barriers;
    struct gpu_matrix_pipe matrix;
    struct gpu_occupancy occupancy;
    gpu_groups lines, call_sites;       /* most exposed first */
    ARRAY(struct gpu_finding) findings; /* heaviest first */
    struct gpu_counter counters[GPU_MAX_COUNTERS];
    ARRAY(struct gpu_region) regions; /* in the order in which they were met */
    struct arena arena;
};

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* A text that lasts as long as the explanation. It is "" if memory ran out, which the arena remembers. */
#define gpu_text(explanation, ...) or_empty(arena_format(&(explanation)->arena, __VA_ARGS__))

/* That of the main loop, or without one that of whole waves. */
const struct gpu_bound *gpu_main_bound(const struct gpu_explanation *explanation);
/* From the first start of a wave to the last end, on the longest engine whose events are whole; 0 if none's are. */
int64_t gpu_elapsed_cycles(const struct gpu_explanation *explanation);
/* Whether so many records lack their instruction that the mix of instructions is not known. */
bool gpu_lacks_code(const struct gpu_explanation *explanation);
/* How to get the instructions that it lacks, as a sentence. */
const char *gpu_remedy_for_code(const struct gpu_explanation *explanation);
/* Whether the limit of waves on a SIMD, or what sets it, rests on something that is not known. */
bool gpu_limit_is_guessed(const struct gpu_occupancy *occupancy);
/* "" if none was seen. */
const char *gpu_kernel_of(const struct gpu_explanation *explanation);
bool gpu_loop_holds(const struct gpu_explanation *explanation, uint32_t loop, uint32_t row);
/* The earliest in which it ran. A function that only loops call is in PHASE_LOOP. */
enum gpu_phase gpu_phase_of(const struct gpu_row *row);
/* Matrix cycles over `cycles`. NaN if the loop has no matrix instruction, or one that is not in the table. */
double gpu_matrix_efficiency(const struct gpu_loop *loop, int64_t cycles);
/* Whether a time is far enough above the median to be looked at. */
bool gpu_is_outlier(double cycles, double median);
void gpu_explanation_free(struct gpu_explanation *explanation);

#endif
