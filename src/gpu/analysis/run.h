/* What the analyses of one dispatch share while they run: each wave's life, cut into parts with one cause each. */
#ifndef GPU_ANALYSIS_RUN_H
#define GPU_ANALYSIS_RUN_H

#include "gpu/analysis/explain.h"
#include "gpu/read/trace.h"

/* One executed instruction. Steps do not overlap, and lie within their wave's life. */
struct gpu_step {
    int64_t tried;
    uint32_t stall;
    union {
        uint32_t issue;
        uint32_t category; /* of its record, until gpu_make_rows_and_steps() */
    };
    uint32_t row;
    union {
        uint32_t busy; /* the cycles for which it holds its pipe */
        uint32_t link; /* of a wait that blocked */
    };
};

/* Until gpu_make_rows_and_steps(), a step's `row` is its instruction, or this for a record without one. */
#define GPU_UNPLACED(category) (UINT32_MAX - (category))

/* A memory instruction of the SIMD that shares its pipes with a traced one. */
struct gpu_neighbour {
    unsigned engine;
    tks_gpu_other_simd event;
};

/* A value that a wave of a traced CU wrote with s_ttracedata. */
struct gpu_marker {
    unsigned engine;
    tks_gpu_shader_data event;
};

struct gpu_run {
    struct gpu_explanation *explanation;
    const struct gpu_explain_request *request;
    struct att_reader *reader;
    enum amdgpu_isa isa;
    const struct amdgpu_chip *chip; /* NULL if it is not known */
    ARRAY(struct gpu_neighbour) neighbours;
    ARRAY(struct gpu_marker) markers;
    bool stopped; /* by the taker of marks */
};

enum gpu_part_name { PART_GAP, PART_STALL, PART_ISSUE, PART_COUNT };

/* Part `i` of a step lasts from times[i] to times[i + 1]. */
struct gpu_parts {
    int64_t times[PART_COUNT + 1];
    uint8_t causes[PART_COUNT];
};

extern const uint8_t gpu_stall_causes[KIND_COUNT], gpu_issue_causes[KIND_COUNT];

static inline int64_t step_issued(const struct gpu_step *step)
{
    return step->tried + step->stall;
}

static inline int64_t step_end(const struct gpu_step *step)
{
    return step_issued(step) + step->issue;
}

static inline bool step_is_blocked_wait(const struct gpu_explanation *explanation, const struct gpu_step *step)
{
    return step->stall > 0 && explanation->rows.items[step->row].kind == KIND_WAIT;
}

/* NULL unless the step is a wait that blocked. */
static inline struct gpu_link *step_link(const struct gpu_explanation *explanation, const struct gpu_step *step)
{
    return step_is_blocked_wait(explanation, step) ? &explanation->links.items[step->link] : NULL;
}

/* The first step has no gap: the time before it is the wave's launch. */
static inline struct gpu_parts step_parts(const struct gpu_explanation *explanation, const struct gpu_wave *wave,
                                          const struct gpu_step *step)
{
    const struct gpu_row *rows = explanation->rows.items;
    const struct gpu_link *link = step_link(explanation, step);
    bool is_first = step == wave->steps;
    uint8_t kind = rows[step->row].kind;
    return (struct gpu_parts){
        {is_first ? step->tried : step_end(step - 1), step->tried, step_issued(step), step_end(step)},
        {!is_first && rows[step[-1].row].kind == KIND_BRANCH ? CAUSE_BRANCH : CAUSE_GAP,
         link ? link->cause : gpu_stall_causes[kind], gpu_issue_causes[kind]}};
}

/* What a wave did in a stretch of time. */
struct gpu_activity {
    int64_t causes[CAUSE_COUNT];
    uint8_t cause;          /* the main one */
    uint32_t row, producer; /* of its longest part */
};

/* Looks at the time from `since` up to `until`, which lies in `step`. If that time is a bubble, it is also charged to
 * the rows and links. */
void gpu_activity_of(struct gpu_explanation *explanation, const struct gpu_wave *wave, const struct gpu_step *step,
                     int64_t since, int64_t until, bool is_bubble, struct gpu_activity *activity);

/* The index after the waves that share the first one's CU, or its SIMD. */
size_t gpu_cu_end(const struct gpu_explanation *explanation, size_t first);
size_t gpu_simd_end(const struct gpu_explanation *explanation, size_t first);

/* Hands a mark to its taker, if there is one. False if that stops the run. */
static inline bool gpu_mark(struct gpu_run *run, struct gpu_mark mark)
{
    const struct gpu_explain_request *request = run->request;
    if (!request->mark)
        return true;
    run->stopped = !request->mark(request->user, run->explanation, &mark);
    return !run->stopped;
}

/* Runs the passes below. Each returns false if memory ran out or the run was stopped. */
bool gpu_run_passes(struct gpu_run *run);
bool gpu_make_rows_and_steps(struct gpu_run *run);
bool gpu_blame_waits(struct gpu_run *run);
bool gpu_measure_pipes(struct gpu_run *run);
bool gpu_measure_spreads(struct gpu_run *run);
bool gpu_find_loops(struct gpu_run *run);
bool gpu_measure_loops(struct gpu_run *run);
bool gpu_measure_barriers(struct gpu_run *run);
bool gpu_measure_occupancy(struct gpu_run *run);
bool gpu_measure_bounds(struct gpu_run *run);
bool gpu_measure_regions(struct gpu_run *run);
bool gpu_name_counters(struct gpu_run *run);
bool gpu_group_by_source(struct gpu_run *run);
bool gpu_keep_excerpts(struct gpu_run *run);

/* The cycles of the fastest instruction. */
static inline uint32_t gpu_tick(const struct gpu_run *run)
{
    return run->isa == AMDGPU_GFX9 ? 4 : 1;
}

/* Waves that leave a barrier within so many cycles leave it together. */
static inline int64_t gpu_release_tolerance(const struct gpu_run *run)
{
    return run->isa == AMDGPU_GFX9 ? 8 : 16;
}

/* The pipe that a kind of instruction needs; UNIT_NONE for waits and the like. */
enum gpu_unit gpu_unit_of(enum gpu_kind kind);
/* Decides what bounds a loop or a kernel whose figures are all set, and words it. `causes` are its cycles. */
void gpu_judge_bound(struct gpu_explanation *explanation, struct gpu_bound *bound, const int64_t causes[CAUSE_COUNT]);

/* A run of this many matrix instructions leaves room for other work. */
enum { GPU_LONG_MATRIX_RUN = 16 };

#endif
