/* Walks each wave through its loops, to time iterations and phases. */
#include "gpu/analysis/calls.h"
#include "gpu/analysis/run.h"

enum { MAX_VISITS = 4 * GPU_MAX_LOOP_DEPTH, LEAST_STRETCH = 8 };
static const double main_loop_percent = 10;

/* A loop that the wave is in. */
struct visit {
    uint32_t loop;
    unsigned call_depth;
    struct gpu_sums on_entry;
    int64_t trip_begin, trip_first_instruction;
    struct gpu_place held; /* the trip before, which a short last trip joins */
};

/* A stretch in which a wave was in a loop, or with GPU_NONE its whole life. */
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
    ARRAY(struct stay) stays;               /* of one CU */
    enum gpu_phase first_phase, last_phase; /* of a wave that runs a loop */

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

static void note_phase_in_rows(const struct walker *walker, enum gpu_phase phase)
{
    struct gpu_explanation *explanation = walker->run->explanation;
    const struct gpu_step *steps = explanation->waves.items[walker->wave].steps;
    for (int64_t i = walker->at_phase.instructions; i < walker->sums.instructions; i++)
        explanation->rows.items[steps[i].row].phases |= (uint8_t)(1u << phase);
}

static bool end_phase(struct walker *walker, enum gpu_phase phase, uint32_t header)
{
    struct gpu_place place = {walker->wave, now(walker) - (walker->sums.cycles - walker->at_phase.cycles), now(walker)};
    add_since(&walker->run->explanation->phases[phase], &walker->sums, &walker->at_phase);
    keep_longer(&walker->run->explanation->longest_of_phase[phase], place);
    if (phase != PHASE_LOOP)
        note_phase_in_rows(walker, phase);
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
        (walker->visit_count == 0 &&
         !end_phase(walker, walker->has_looped ? PHASE_BETWEEN : walker->first_phase, GPU_NONE)))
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
    if (!ARRAY_PUSH(&walker->stays, (struct stay){GPU_NONE, wave->begin, wave->end}))
        return false;
    return end_phase(walker, walker->has_looped ? walker->last_phase : PHASE_NO_LOOP, GPU_NONE);
}

static int by_loop_and_begin(const void *left, const void *right)
{
    const struct stay *a = left, *b = right;
    return a->loop != b->loop ? COMPARE(a->loop, b->loop) : COMPARE(a->begin, b->begin);
}

enum holder { OF_SIMD, OF_CU };

static int64_t *covered_cycles(struct gpu_explanation *explanation, uint32_t index, enum holder holder)
{
    if (index == GPU_NONE)
        return holder == OF_CU ? &explanation->cu_cycles : &explanation->simd_cycles;
    struct gpu_loop *loop = &explanation->loops.items[index];
    return holder == OF_CU ? &loop->cu_cycles : &loop->simd_cycles;
}

/* Adds the time that any of the stays from `first` on covers. */
static void add_stays(struct walker *walker, size_t first, enum holder holder)
{
    struct stay *stays = walker->stays.items;
    int64_t covered_until = 0;
    array_sort(stays + first, walker->stays.count - first, sizeof *stays, by_loop_and_begin);
    for (size_t i = first; i < walker->stays.count; i++) {
        bool goes_on = i > first && stays[i - 1].loop == stays[i].loop;
        int64_t from = goes_on ? MAX(covered_until, stays[i].begin) : stays[i].begin;
        covered_until = MAX(stays[i].end, from);
        *covered_cycles(walker->run->explanation, stays[i].loop, holder) += covered_until - from;
    }
}

static int slowest_first(const void *left, const void *right)
{
    const struct gpu_loop_wave *a = left, *b = right;
    int order = COMPARE(ratio(b->cycles, b->iterations), ratio(a->cycles, a->iterations));
    return order ? order : COMPARE(a->place.wave, b->place.wave);
}

/* The loop's waves must still be in the order of the notes. */
static double fastest_stretch(const struct gpu_loop *loop, const struct loop_notes *notes)
{
    double fastest = 0;
    const int64_t *cycles = notes->cycles.items;
    for (size_t wave = 0; cycles && wave < loop->waves.count; wave++) {
        int64_t count = loop->waves.items[wave].iterations;
        int64_t length = MAX((count + 1) / 2, LEAST_STRETCH);
        int64_t sum = 0;
        for (int64_t i = 0; i < count; i++) {
            sum += cycles[i] - (i >= length ? cycles[i - length] : 0);
            if (i + 1 >= length && (fastest == 0 || ratio(sum, length) < fastest))
                fastest = ratio(sum, length);
        }
        cycles += count;
    }
    return fastest;
}

/* The last iteration of the median length, in the first wave that has one. The waves must be as above. */
static void find_typical(struct gpu_loop *loop, const struct loop_notes *notes)
{
    size_t first = 0;
    for (size_t i = 0; i < loop->waves.count && !place_cycles(loop->typical); i++) {
        const struct gpu_loop_wave *wave = &loop->waves.items[i];
        size_t end = MIN(first + (size_t)wave->iterations, notes->cycles.count);
        for (size_t at = first; at < end; at++) {
            if (notes->cycles.items[at] != loop->spread.median)
                continue;
            int64_t begin = notes->begins.items[at];
            loop->typical = (struct gpu_place){wave->place.wave, begin, begin + loop->spread.median};
            loop->typical_number = (int64_t)(at - first) + 1;
        }
        first = end;
    }
}

static void sum_up(const struct walker *walker, uint32_t index)
{
    struct gpu_explanation *explanation = walker->run->explanation;
    const struct loop_notes *notes = &walker->notes[index];
    struct gpu_loop *loop = &explanation->loops.items[index];
    loop->fastest_stretch = fastest_stretch(loop, notes);
    loop->spread = spread_of(notes->cycles.items, notes->cycles.count);
    find_typical(loop, notes);
    ARRAY_SORT(&loop->waves, slowest_first);
    if (walker->first_phase == PHASE_NO_LOOP || walker->last_phase == PHASE_NO_LOOP)
        return;
    int64_t wave_time = 0;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        wave_time += explanation->phases[phase].cycles;
    uint32_t *main = &explanation->main_loop;
    if (loop->iterations > 0 && 100 * ratio(loop->sums.cycles, wave_time) >= main_loop_percent &&
        (*main == GPU_NONE || loop->own_cycles > explanation->loops.items[*main].own_cycles))
        *main = index;
}

/* What lies before a wave's first loop, from there to the end of its last, or after that. */
struct third {
    int64_t cycles, instructions;
};

static void add_third(struct third *third, int64_t cycles, size_t instructions)
{
    third->cycles += cycles;
    third->instructions += (int64_t)instructions;
}

/* An unrolled kernel can have a small loop before or after its main work, which is then no epilogue or prologue. */
static void name_outer_phases(struct walker *walker)
{
    const struct gpu_explanation *explanation = walker->run->explanation;
    const struct gpu_row *rows = explanation->rows.items;
    struct third before = {0}, middle = {0}, after = {0};
    for (size_t i = 0; explanation->loops.count > 0 && i < explanation->waves.count; i++) {
        const struct gpu_wave *wave = &explanation->waves.items[i];
        size_t first = 0, end = wave->step_count;
        while (first < end && rows[wave->steps[first].row].loop == GPU_NONE)
            first++;
        if (first == end)
            continue;
        while (rows[wave->steps[end - 1].row].loop == GPU_NONE)
            end--;
        int64_t entered = wave->steps[first].tried, left = step_end(&wave->steps[end - 1]);
        add_third(&before, entered - wave->begin, first);
        add_third(&middle, left - entered, end - first);
        add_third(&after, wave->end - left, wave->step_count - end);
    }
    bool starts_with_work = before.cycles > middle.cycles + after.cycles && before.instructions > middle.instructions;
    bool ends_with_work = after.cycles > before.cycles + middle.cycles && after.instructions > middle.instructions;
    walker->first_phase = starts_with_work ? PHASE_NO_LOOP : PHASE_PROLOGUE;
    walker->last_phase = ends_with_work ? PHASE_NO_LOOP : PHASE_EPILOGUE;
}

static bool walk_cu(struct walker *walker, size_t wave, size_t cu_end)
{
    walker->stays.count = 0;
    while (wave < cu_end) {
        size_t first_stay = walker->stays.count;
        for (size_t end = gpu_simd_end(walker->run->explanation, wave); wave < end; wave++)
            if (!walk_wave(walker, (uint32_t)wave))
                return false;
        add_stays(walker, first_stay, OF_SIMD);
    }
    add_stays(walker, 0, OF_CU);
    return true;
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
    name_outer_phases(&walker);
    for (size_t wave = 0, end; ok && wave < explanation->waves.count; wave = end) {
        end = gpu_cu_end(explanation, wave);
        ok = walk_cu(&walker, wave, end);
    }
    for (uint32_t i = 0; i < explanation->loops.count; i++) {
        if (ok)
            sum_up(&walker, i);
        free(walker.notes[i].cycles.items);
        free(walker.notes[i].begins.items);
    }
    free(walker.notes);
    free(walker.stays.items);
    return ok;
}
