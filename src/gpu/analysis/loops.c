/* Walks each wave through its loops, to time iterations and phases. */
#include "gpu/analysis/calls.h"
#include "gpu/analysis/run.h"

enum { MAX_VISITS = 4 * GPU_MAX_LOOP_DEPTH };
static const double main_loop_percent = 10;

/* A loop that the wave is in. */
struct visit {
    uint32_t loop;
    unsigned call_depth;
    struct gpu_sums on_entry;
    int64_t trip_begin, trip_first_instruction;
    struct gpu_place held; /* the trip before, which a short last trip joins */
};

struct stay {
    uint32_t loop;
    int64_t begin, end;
};

struct loop_notes {
    int64_t hits; /* of all its instructions */
    ARRAY(int64_t) cycles;
    ARRAY(int64_t) begins; /* of the same iterations */
};

struct walker {
    struct gpu_run *run;
    struct loop_notes *notes;
    ARRAY(struct stay) stays; /* of one SIMD */

    uint32_t wave;
    struct gpu_sums sums, at_phase; /* from the wave's begin to now, and to the start of this phase */
    struct visit visits[MAX_VISITS];
    unsigned visit_count;
    bool has_looped;
};

static int64_t now(const struct walker *walker)
{
    return walker->run->explanation->waves.items[walker->wave].begin + walker->sums.cycles;
}

static void add_since(struct gpu_sums *sums, const struct gpu_sums *to, const struct gpu_sums *from)
{
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        sums->causes[cause] += to->causes[cause] - from->causes[cause];
    sums->cycles += to->cycles - from->cycles;
    sums->instructions += to->instructions - from->instructions;
    sums->matrix_instructions += to->matrix_instructions - from->matrix_instructions;
    sums->matrix_cycles += to->matrix_cycles - from->matrix_cycles;
    sums->unknown_matrix_instructions += to->unknown_matrix_instructions - from->unknown_matrix_instructions;
}

static bool end_phase(struct walker *walker, enum gpu_phase phase, uint32_t header)
{
    struct gpu_place place = {walker->wave, now(walker) - (walker->sums.cycles - walker->at_phase.cycles), now(walker)};
    add_since(&walker->run->explanation->phases[phase], &walker->sums, &walker->at_phase);
    walker->at_phase = walker->sums;
    return place_cycles(place) == 0 ||
           gpu_mark(walker->run, (struct gpu_mark){MARK_PHASE, place, header, GPU_NONE, phase});
}

static bool add_iteration(struct walker *walker, uint32_t index, struct gpu_place place)
{
    struct gpu_loop *loop = &walker->run->explanation->loops.items[index];
    struct loop_notes *notes = &walker->notes[index];
    if (place.wave == GPU_NONE)
        return true;
    if ((loop->waves.count == 0 || ARRAY_LAST(&loop->waves)->place.wave != place.wave) &&
        !ARRAY_PUSH(&loop->waves, (struct gpu_loop_wave){.place = place}))
        return false;
    struct gpu_loop_wave *wave = ARRAY_LAST(&loop->waves);
    wave->place.end = place.end;
    wave->iterations++;
    wave->cycles += place_cycles(place);
    loop->iterations++;
    size_t rank = GPU_OUTLIERS;
    for (; rank > 0 && place_cycles(place) > place_cycles(loop->slowest[rank - 1]); rank--)
        if (rank < GPU_OUTLIERS)
            loop->slowest[rank] = loop->slowest[rank - 1];
    if (rank < GPU_OUTLIERS)
        loop->slowest[rank] = place;
    return ARRAY_PUSH(&notes->cycles, place_cycles(place)) && ARRAY_PUSH(&notes->begins, place.begin);
}

static bool end_trip(struct walker *walker, struct visit *visit)
{
    bool ok = add_iteration(walker, visit->loop, visit->held);
    visit->held = (struct gpu_place){walker->wave, visit->trip_begin, now(walker)};
    visit->trip_begin = now(walker);
    visit->trip_first_instruction = walker->sums.instructions;
    return ok;
}

/* A loop that tests at its top passes its header once more than it iterates. */
static bool leave_loop(struct walker *walker)
{
    struct gpu_explanation *explanation = walker->run->explanation;
    struct visit *visit = &walker->visits[--walker->visit_count];
    struct gpu_loop *loop = &explanation->loops.items[visit->loop];
    double usual = ratio(walker->notes[visit->loop].hits, explanation->rows.items[loop->header].hits);
    if (2 * (double)(walker->sums.instructions - visit->trip_first_instruction) >= usual && !end_trip(walker, visit))
        return false;
    visit->held.end = now(walker);
    add_since(&loop->sums, &walker->sums, &visit->on_entry);
    struct stay stay = {visit->loop, now(walker) - (walker->sums.cycles - visit->on_entry.cycles), now(walker)};
    return add_iteration(walker, visit->loop, visit->held) && ARRAY_PUSH(&walker->stays, stay) &&
           (walker->visit_count > 0 || end_phase(walker, PHASE_LOOP, loop->header));
}

/* Enters `loop`, and first those between it and `inside`. */
static bool enter_loops(struct walker *walker, uint32_t loop, uint32_t inside, unsigned call_depth)
{
    struct gpu_loop *loops = walker->run->explanation->loops.items;
    if (loop == inside)
        return true;
    if (!enter_loops(walker, loops[loop].parent, inside, call_depth) ||
        (walker->visit_count == 0 && !end_phase(walker, walker->has_looped ? PHASE_BETWEEN : PHASE_PROLOGUE, GPU_NONE)))
        return false;
    walker->has_looped = true;
    if (walker->visit_count < MAX_VISITS) {
        loops[loop].entries++;
        walker->visits[walker->visit_count++] =
            (struct visit){loop, call_depth, walker->sums, now(walker), walker->sums.instructions, {.wave = GPU_NONE}};
    }
    return true;
}

/* Leaves the loops that do not hold `row`, and enters those that do. The loops of callers go on. */
static inline bool move_to(struct walker *walker, uint32_t row, unsigned call_depth)
{
    const struct gpu_explanation *explanation = walker->run->explanation;
    uint32_t loop = explanation->rows.items[row].loop, inside = GPU_NONE;
    while (walker->visit_count > 0) {
        struct visit *visit = &walker->visits[walker->visit_count - 1];
        if (visit->call_depth < call_depth)
            break;
        if (visit->call_depth == call_depth && (visit->loop == loop || gpu_loop_holds(explanation, visit->loop, row))) {
            inside = visit->loop;
            if (explanation->loops.items[inside].header == row && !end_trip(walker, visit))
                return false;
            break;
        }
        if (!leave_loop(walker))
            return false;
    }
    return loop == inside || enter_loops(walker, loop, inside, call_depth);
}

static void add_cycles(struct gpu_sums *sums, uint8_t cause, int64_t cycles)
{
    sums->causes[cause] += cycles;
    sums->cycles += cycles;
}

static bool walk_wave(struct walker *walker, uint32_t index)
{
    struct gpu_explanation *explanation = walker->run->explanation;
    const struct gpu_wave *wave = &explanation->waves.items[index];
    struct gpu_sums *sums = &walker->sums;
    struct gpu_calls calls = {0};
    walker->wave = index;
    walker->has_looped = false;
    walker->at_phase = *sums = (struct gpu_sums){0};
    add_cycles(sums, CAUSE_LAUNCH, wave->steps->tried - wave->begin);
    for (const struct gpu_step *step = wave->steps; step != wave->steps + wave->step_count; step++) {
        const struct gpu_row *row = &explanation->rows.items[step->row];
        if (row->instruction)
            gpu_calls_enter(&calls, row->instruction->function);
        calls.depth = gpu_loses_place(row) ? 0 : calls.depth;
        if ((row->instruction || calls.depth == 0) && !move_to(walker, step->row, calls.depth))
            return false;
        struct gpu_parts parts = step_parts(explanation, wave, step);
        for (size_t part = 0; part < PART_COUNT; part++)
            add_cycles(sums, parts.causes[part], parts.times[part + 1] - parts.times[part]);
        sums->instructions++;
        sums->matrix_instructions += row->kind == KIND_MATRIX;
        sums->unknown_matrix_instructions += row->kind == KIND_MATRIX && !row->matrix_cycles;
        sums->matrix_cycles += row->matrix_cycles;
        if (walker->visit_count > 0)
            explanation->loops.items[walker->visits[walker->visit_count - 1].loop].own_cycles +=
                parts.times[PART_COUNT] - parts.times[0];
    }
    while (walker->visit_count > 0)
        if (!leave_loop(walker))
            return false;
    add_cycles(sums, CAUSE_EXIT, wave->end - now(walker));
    return end_phase(walker, walker->has_looped ? PHASE_EPILOGUE : PHASE_NO_LOOP, GPU_NONE);
}

static int by_loop_and_begin(const void *left, const void *right)
{
    const struct stay *a = left, *b = right;
    return a->loop != b->loop ? COMPARE(a->loop, b->loop) : COMPARE(a->begin, b->begin);
}

static void end_simd(struct walker *walker)
{
    const struct stay *stays = walker->stays.items;
    int64_t covered_until = 0;
    ARRAY_SORT(&walker->stays, by_loop_and_begin);
    for (size_t i = 0; i < walker->stays.count; i++) {
        int64_t from =
            i > 0 && stays[i - 1].loop == stays[i].loop ? MAX(covered_until, stays[i].begin) : stays[i].begin;
        covered_until = MAX(stays[i].end, from);
        walker->run->explanation->loops.items[stays[i].loop].simd_cycles += covered_until - from;
    }
    walker->stays.count = 0;
}

static int slowest_first(const void *left, const void *right)
{
    const struct gpu_loop_wave *a = left, *b = right;
    int order = COMPARE(ratio(b->cycles, b->iterations), ratio(a->cycles, a->iterations));
    return order ? order : COMPARE(a->place.wave, b->place.wave);
}

static void sum_up(struct gpu_explanation *explanation, uint32_t index, const struct loop_notes *notes)
{
    struct gpu_loop *loop = &explanation->loops.items[index];
    loop->spread = spread_of(notes->cycles.items, notes->cycles.count);
    for (size_t wave = 0, at = 0; wave < loop->waves.count && !place_cycles(loop->typical); wave++)
        for (size_t end = at + (size_t)loop->waves.items[wave].iterations; at < end && at < notes->cycles.count; at++)
            if (notes->cycles.items[at] == loop->spread.median)
                loop->typical = (struct gpu_place){loop->waves.items[wave].place.wave, notes->begins.items[at],
                                                   notes->begins.items[at] + loop->spread.median};
    ARRAY_SORT(&loop->waves, slowest_first);
    int64_t wave_time = 0;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        wave_time += explanation->phases[phase].cycles;
    uint32_t *main = &explanation->main_loop;
    if (loop->iterations > 0 && 100 * ratio(loop->sums.cycles, wave_time) >= main_loop_percent &&
        (*main == GPU_NONE || loop->own_cycles > explanation->loops.items[*main].own_cycles))
        *main = index;
}

bool gpu_measure_loops(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct walker walker = {run, .notes = calloc(explanation->loops.count + 1, sizeof *walker.notes)};
    if (!walker.notes)
        return false;
    for (size_t i = 0; i < explanation->rows.count; i++)
        for (uint32_t loop = explanation->rows.items[i].loop; loop != GPU_NONE;
             loop = explanation->loops.items[loop].parent)
            walker.notes[loop].hits += explanation->rows.items[i].hits;
    bool ok = true;
    for (size_t wave = 0; ok && wave < explanation->waves.count; end_simd(&walker))
        for (size_t end = gpu_simd_end(explanation, wave); ok && wave < end; wave++)
            ok = walk_wave(&walker, (uint32_t)wave);
    for (uint32_t i = 0; i < explanation->loops.count; i++) {
        if (ok)
            sum_up(explanation, i, &walker.notes[i]);
        free(walker.notes[i].cycles.items);
        free(walker.notes[i].begins.items);
    }
    free(walker.notes);
    free(walker.stays.items);
    return ok;
}
