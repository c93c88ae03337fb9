/* All that the analyses say of one dispatch. docs/analysis.md defines the terms. Its size grows with the code and the
 * number of waves, and not with their length. Times are an engine's own cycles. */
#ifndef GPU_ANALYSIS_EXPLANATION_H
#define GPU_ANALYSIS_EXPLANATION_H

#include "gpu/analysis/spread.h"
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

enum gpu_phase { PHASE_PROLOGUE, PHASE_LOOP, PHASE_BETWEEN, PHASE_EPILOGUE, PHASE_NO_LOOP, PHASE_COUNT };

struct gpu_name {
    const char *key;   /* for programs */
    const char *label; /* for people */
};

extern const struct gpu_name gpu_causes[CAUSE_COUNT], gpu_phases[PHASE_COUNT];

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
};

/* All that the pass over the pipes says of a row. */
struct gpu_cost {
    struct gpu_tally gap, stall, issue;
    struct gpu_tally charged; /* the waits that it caused */
    int64_t bubble;           /* idle cycles of the matrix pipe */
    int64_t matrix_run;       /* the longest run of matrix instructions that starts here */
    int64_t not_overlapped;   /* what a wave issued in the bubble after such a run, if it is long */
};

/* An instruction that ran, or the records of one category that have none. */
struct gpu_row {
    const tks_gpu_instruction *instruction;
    uint32_t index;         /* as in records */
    uint32_t loop;          /* the innermost */
    uint32_t matrix_cycles; /* 0 if its opcode is not in the table */
    uint8_t category, kind;
    int64_t hits;
    struct gpu_cost cost;
    struct spread spread; /* of gap, stall and issue together */
    struct gpu_place worst;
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
    struct spread spread;
    struct gpu_place typical, slowest[GPU_OUTLIERS];
    ARRAY(struct gpu_loop_wave) waves; /* slowest per iteration first */
};

enum { GPU_MAX_ARRIVALS = 32 };

/* One barrier instruction. */
struct gpu_barrier {
    uint32_t row;
    int64_t releases;
    int64_t untraced;             /* releases whose last wave is not in the trace */
    int64_t lateness;             /* sum over the releases, from the first arrival here to the last anywhere */
    uint8_t last_simd, last_slot; /* of the wave that was last most often */
    int64_t last_count;
    /* What the last wave did meanwhile, where that cost most: */
    uint32_t culprit, culprit_producer;
    uint8_t culprit_cause;
    int64_t culprit_cycles; /* of `lateness` */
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
};

struct gpu_occupancy {
    unsigned observed; /* the most waves that one SIMD held at a time */
    unsigned group_waves;
    bool has_descriptor; /* otherwise `resources` has only a guess of the vector registers, or nothing */
    struct amdgpu_resources resources;
    struct amdgpu_residency residency; /* 0 waves if the chip or the code is not known */
    /* Summed over the engines, from the waves of all CUs. The tail holds under half of the peak. */
    int64_t span, tail, peak;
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
enum { GPU_EVIDENCE = 3 };

struct gpu_evidence {
    uint32_t row, producer;
    struct gpu_tally cost;
    const char *note; /* may be NULL */
    struct gpu_place place;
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
};

struct gpu_explanation {
    tks_gpu_summary summary;
    const char *why_empty; /* NULL if there are waves */
    bool has_several_objects;

    ARRAY(struct gpu_wave) waves;        /* those with records, by engine, CU, SIMD and begin */
    int64_t silent_waves, silent_cycles; /* those without, which are in nothing else here */
    struct spread lifetimes;
    struct gpu_place longest_wave;

    struct gpu_tally total, budget[CAUSE_COUNT];
    struct gpu_sums phases[PHASE_COUNT];
    ARRAY(struct gpu_row) rows; /* by code object and address, then those without an instruction */
    ARRAY(struct gpu_link) links;
    ARRAY(struct gpu_loop) loops;
    uint32_t main_loop;
    ARRAY(struct gpu_barrier) barriers;
    struct gpu_matrix_pipe matrix;
    struct gpu_occupancy occupancy;
    gpu_groups lines, call_sites;       /* most exposed first */
    ARRAY(struct gpu_finding) findings; /* likewise */
    struct arena arena;
};

/* "" if none was seen. */
const char *gpu_kernel_of(const struct gpu_explanation *explanation);
bool gpu_loop_holds(const struct gpu_explanation *explanation, uint32_t loop, uint32_t row);
/* Matrix cycles over `cycles`. NaN if the loop has no matrix instruction, or one that is not in the table. */
double gpu_matrix_efficiency(const struct gpu_loop *loop, int64_t cycles);
/* Whether a time is far enough above the median to be looked at. */
bool gpu_is_outlier(double cycles, double median);
void gpu_explanation_free(struct gpu_explanation *explanation);

#endif
