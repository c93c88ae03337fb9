/* Replays each SIMD's instructions in order of issue to fill its pipes, and charges the matrix pipe's bubbles. */
#include "gpu/analysis/pipes.h"

/* A wave's next instruction that uses a pipe. */
struct cursor {
    int64_t issued;
    const struct gpu_step *step;
    uint32_t wave;
    uint32_t run_length;            /* of its latest run of matrix instructions */
    const struct gpu_step *run_end; /* the step after that run */
};

struct pipe_replay {
    struct gpu_run *run;
    coverage pipes[PIPE_COUNT];
    ARRAY(struct cursor) heap; /* earliest first */
    const struct gpu_neighbour *neighbour, *neighbours_end;
    int64_t first_matrix;
    int64_t last_vector_issue;
};

static bool comes_first(const struct cursor *a, const struct cursor *b)
{
    return a->issued < b->issued || (a->issued == b->issued && a->wave < b->wave);
}

/* False at the end of the wave. */
static inline bool move_on(const struct gpu_explanation *explanation, struct cursor *cursor,
                           const struct gpu_step *step)
{
    const struct gpu_wave *wave = &explanation->waves.items[cursor->wave];
    for (; step != wave->steps + wave->step_count; step++)
        if (explanation->rows.items[step->row].kind < KIND_BRANCH) {
            cursor->step = step;
            cursor->issued = step_issued(step);
            return true;
        }
    return false;
}

static bool admit(struct pipe_replay *replay, uint32_t wave)
{
    const struct gpu_explanation *explanation = replay->run->explanation;
    struct cursor added = {.wave = wave};
    if (!move_on(explanation, &added, explanation->waves.items[wave].steps))
        return true;
    if (!ARRAY_PUSH(&replay->heap, added))
        return false;
    struct cursor *heap = replay->heap.items;
    size_t at = replay->heap.count - 1;
    for (; at > 0 && comes_first(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
    return true;
}

static inline void replace_first(struct pipe_replay *replay, struct cursor cursor)
{
    struct cursor *heap = replay->heap.items;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < replay->heap.count; at = child) {
        child += child + 1 < replay->heap.count && comes_first(&heap[child + 1], &heap[child]);
        if (!comes_first(&heap[child], &cursor))
            break;
        heap[at] = heap[child];
    }
    heap[at] = cursor;
}

/* The wave that ends a bubble was the first that could have avoided it. */
static bool charge_bubble(struct pipe_replay *replay, const struct cursor *cursor, int64_t since)
{
    struct gpu_explanation *explanation = replay->run->explanation;
    struct gpu_matrix_pipe *pipe = &explanation->matrix;
    struct gpu_place place = {cursor->wave, since, cursor->issued};
    struct gpu_activity activity;
    gpu_activity_of(explanation, &explanation->waves.items[cursor->wave], cursor->step, since, place.end, true,
                    &activity);
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
        pipe->causes[cause] += activity.causes[cause];
        keep_worse_bubble(&pipe->worst[cause], activity.causes[cause], place);
    }
    pipe->bubbles += place_cycles(place);
    keep_longer(&pipe->longest, place);
    if (cursor->run_length >= GPU_LONG_MATRIX_RUN && cursor->step != cursor->run_end)
        explanation->rows.items[(cursor->run_end - cursor->run_length)->row].cost.not_overlapped +=
            activity.causes[CAUSE_ISSUE_VECTOR] + activity.causes[CAUSE_ISSUE_MEMORY] +
            activity.causes[CAUSE_ISSUE_SCALAR];
    return gpu_mark(replay->run,
                    (struct gpu_mark){MARK_BUBBLE, place, activity.row, activity.producer, activity.cause});
}

static bool feed_matrix(struct pipe_replay *replay, struct cursor *cursor)
{
    const struct gpu_step *step = cursor->step;
    int64_t free_at = ARRAY_LAST(&replay->pipes[PIPE_MATRIX])->end, begin = MAX(cursor->issued, free_at);
    int64_t cycles = MAX(step->busy, 1);
    if (free_at == INT64_MIN)
        replay->first_matrix = begin;
    else if (begin > free_at && !charge_bubble(replay, cursor, free_at))
        return false;
    cursor->run_length = step == cursor->run_end ? cursor->run_length + 1 : 1;
    cursor->run_end = step + 1;
    struct gpu_row *first = &replay->run->explanation->rows.items[(cursor->run_end - cursor->run_length)->row];
    first->cost.matrix_run = MAX(first->cost.matrix_run, cursor->run_length);
    /* AMD's rule has it hold the vector pipe for three quarters of the time that its record shows. */
    return coverage_queue(&replay->pipes[PIPE_MATRIX], begin, cycles) &&
           coverage_queue(&replay->pipes[PIPE_VECTOR], cursor->issued, 3 * (int64_t)step->issue / 4) &&
           gpu_mark(replay->run,
                    (struct gpu_mark){MARK_MATRIX, {cursor->wave, begin, begin + cycles}, step->row, GPU_NONE, 0});
}

static inline bool feed_neighbours(struct pipe_replay *replay, int64_t until)
{
    for (; replay->neighbour != replay->neighbours_end && replay->neighbour->event.time <= until; replay->neighbour++)
        if (!coverage_queue(&replay->pipes[PIPE_MEMORY], replay->neighbour->event.time,
                            replay->neighbour->event.cycles))
            return false;
    return true;
}

static inline bool feed(struct pipe_replay *replay, struct cursor *cursor)
{
    static const uint8_t pipes[] = {[KIND_VECTOR] = PIPE_VECTOR,
                                    [KIND_MEMORY] = PIPE_MEMORY,
                                    [KIND_LDS] = PIPE_MEMORY,
                                    [KIND_SCALAR] = PIPE_SCALAR};
    struct gpu_row *row = &replay->run->explanation->rows.items[cursor->step->row];
    uint8_t kind = row->kind;
    if (kind == KIND_MATRIX || kind == KIND_VECTOR) {
        row->cost.paired += cursor->issued == replay->last_vector_issue;
        replay->last_vector_issue = cursor->issued;
    }
    if (kind == KIND_MATRIX)
        return feed_matrix(replay, cursor);
    return feed_neighbours(replay, cursor->issued) &&
           coverage_queue(&replay->pipes[pipes[kind]], cursor->issued, cursor->step->busy);
}

static int by_cu_and_time(const void *left, const void *right)
{
    const struct gpu_neighbour *a = left, *b = right;
    int order = COMPARE(a->engine, b->engine);
    order = order ? order : COMPARE(a->event.cu, b->event.cu);
    return order ? order : COMPARE(a->event.time, b->event.time);
}

static const struct gpu_neighbour *neighbour_from(const struct gpu_run *run, const struct gpu_wave *wave, int64_t time)
{
    struct gpu_neighbour key = {wave->engine, {.time = time, .cu = wave->cu}};
    size_t found;
    PARTITION_POINT(found, run->neighbours.count, i, by_cu_and_time(&run->neighbours.items[i], &key) < 0);
    return run->neighbours.count ? run->neighbours.items + found : NULL;
}

static bool fill_pipes(struct pipe_replay *replay, size_t first, size_t end)
{
    const struct gpu_explanation *explanation = replay->run->explanation;
    const struct gpu_wave *waves = explanation->waves.items;
    coverage *pipes = replay->pipes;
    bool ok = true;
    replay->last_vector_issue = INT64_MIN;
    replay->neighbour = neighbour_from(replay->run, &waves[first], INT64_MIN);
    replay->neighbours_end = neighbour_from(replay->run, &waves[first], INT64_MAX);
    for (size_t pipe = 0; ok && pipe < PIPES_TO_VECTOR; pipe++)
        ok = coverage_clear(&pipes[pipe]);
    for (size_t next = first; ok && (next < end || replay->heap.count > 0);) {
        if (next < end && (replay->heap.count == 0 || waves[next].begin <= replay->heap.items->issued)) {
            ok = admit(replay, (uint32_t)next++);
            continue;
        }
        struct cursor cursor = replay->heap.items[0];
        ok = feed(replay, &cursor);
        if (!move_on(explanation, &cursor, cursor.step + 1))
            cursor = replay->heap.items[--replay->heap.count];
        replace_first(replay, cursor);
    }
    if (!ok || !feed_neighbours(replay, INT64_MAX))
        return false;
    return coverage_unite(&pipes[PIPES_TO_VECTOR], &pipes[PIPE_MATRIX], &pipes[PIPE_VECTOR]) &&
           coverage_unite(&pipes[PIPES_TO_MEMORY], &pipes[PIPES_TO_VECTOR], &pipes[PIPE_MEMORY]) &&
           coverage_unite(&pipes[PIPES_TO_SCALAR], &pipes[PIPES_TO_MEMORY], &pipes[PIPE_SCALAR]);
}

static bool measure_simd(struct pipe_replay *replay, size_t first, size_t end)
{
    struct gpu_explanation *explanation = replay->run->explanation;
    if (!fill_pipes(replay, first, end))
        return false;
    const struct stretch *matrix = ARRAY_LAST(&replay->pipes[PIPE_MATRIX]);
    int64_t last = matrix->end;
    for (size_t i = first; i < end; i++) {
        gpu_tally_wave(explanation, &explanation->waves.items[i], replay->pipes);
        last = MAX(last, explanation->waves.items[i].end);
        struct gpu_place life = {(uint32_t)i, explanation->waves.items[i].begin, explanation->waves.items[i].end};
        if (!gpu_mark(replay->run, (struct gpu_mark){MARK_WAVE, life, GPU_NONE, GPU_NONE, 0}))
            return false;
    }
    int64_t span = last - explanation->waves.items[first].begin;
    explanation->matrix.span += span;
    explanation->matrix.busy += matrix->covered;
    explanation->matrix.edges += span - (matrix->covered ? matrix->end - replay->first_matrix : 0);
    return true;
}

bool gpu_measure_pipes(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct pipe_replay replay = {.run = run};
    bool ok = true;
    size_t in_order = 1; /* as a rule, all of them */
    while (in_order < run->neighbours.count &&
           by_cu_and_time(&run->neighbours.items[in_order - 1], &run->neighbours.items[in_order]) <= 0)
        in_order++;
    if (in_order < run->neighbours.count)
        ARRAY_SORT(&run->neighbours, by_cu_and_time);
    for (size_t first = 0, end; ok && first < explanation->waves.count; first = end) {
        end = gpu_simd_end(explanation, first);
        ok = measure_simd(&replay, first, end);
    }
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        explanation->total = tally_sum(explanation->total, explanation->budget[cause]);
    for (size_t i = 0; i < explanation->links.count; i++) {
        const struct gpu_link *link = &explanation->links.items[i];
        struct gpu_row *producer = link->producer != GPU_NONE ? &explanation->rows.items[link->producer] : NULL;
        if (producer)
            producer->cost.charged = tally_sum(producer->cost.charged, link->stall);
    }
    for (size_t pipe = 0; pipe < PIPE_COUNT; pipe++)
        free(replay.pipes[pipe].items);
    free(replay.heap.items);
    return ok;
}
