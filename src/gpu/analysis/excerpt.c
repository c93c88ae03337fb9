/* Keeps an excerpt for each loop, while the steps are still there. */
#include "gpu/analysis/excerpt.h"

#include "gpu/analysis/run.h"

enum {
    MOST_SAMPLES_OF_SLOT = 2000, /* about a screen's width */
    /* Of all loops together. Past it, only the main loop still gets an excerpt. */
    MOST_KEPT_STEPS = 1 << 20,
};

/* A matrix instruction, and when the pipe took it. */
struct feed {
    const struct gpu_step *step;
    int64_t begin;
    uint32_t wave;
};

struct keeper {
    struct gpu_explanation *explanation;
    size_t kept_steps;

    /* Of the SIMD in hand: */
    size_t first_wave, wave_end;
    ARRAY(struct feed) feeds;

    /* Of the excerpt in hand: */
    struct gpu_excerpt *excerpt;
    struct gpu_place window;
    ARRAY(uint32_t) waves; /* those that live in the window */
    ARRAY(struct gpu_excerpt_slot) slots;
    ARRAY(struct gpu_place) lives;
    ARRAY(struct gpu_excerpt_step) steps;
    ARRAY(struct gpu_excerpt_pipe) pipe;
};

static int64_t feed_end(const struct feed *feed)
{
    return feed->begin + MAX(feed->step->busy, 1);
}

static int by_issue(const void *left, const void *right)
{
    const struct feed *a = left, *b = right;
    int order = COMPARE(a->begin, b->begin);
    order = order ? order : COMPARE(a->wave, b->wave);
    return order ? order : COMPARE(a->step, b->step);
}

/* The pipe takes instructions in order of issue, each when the one before is done, as in pipes.c. */
static bool fill_matrix_pipe(struct keeper *keeper)
{
    const struct gpu_explanation *explanation = keeper->explanation;
    keeper->feeds.count = 0;
    for (size_t index = keeper->first_wave; index < keeper->wave_end; index++) {
        const struct gpu_wave *wave = &explanation->waves.items[index];
        for (const struct gpu_step *step = wave->steps; step != wave->steps + wave->step_count; step++) {
            bool is_matrix = explanation->rows.items[step->row].kind == KIND_MATRIX;
            if (is_matrix && !ARRAY_PUSH(&keeper->feeds, (struct feed){step, step_issued(step), (uint32_t)index}))
                return false;
        }
    }
    ARRAY_SORT(&keeper->feeds, by_issue);
    struct feed *feeds = keeper->feeds.items;
    for (size_t i = 1; i < keeper->feeds.count; i++)
        feeds[i].begin = MAX(feeds[i].begin, feed_end(&feeds[i - 1]));
    return true;
}

/* How many of the window's stretches have their middle before `time`. */
static int64_t middles_before(const struct keeper *keeper, int64_t time)
{
    int64_t grain = keeper->excerpt->grain;
    int64_t inside = MIN(MAX(time, keeper->window.begin), keeper->window.end) - keeper->window.begin;
    return (inside + grain / 2) / grain;
}

/* For something that lies in the window, at least in part. */
static bool is_sampled(const struct keeper *keeper, int64_t begin, int64_t end)
{
    return keeper->excerpt->grain == 1 || middles_before(keeper, end) > middles_before(keeper, begin);
}

struct step_range {
    size_t first, end;
};

static struct step_range steps_in_window(const struct keeper *keeper, const struct gpu_wave *wave)
{
    struct gpu_place window = keeper->window;
    struct step_range range;
    PARTITION_POINT(range.first, wave->step_count, i, step_end(&wave->steps[i]) <= window.begin);
    PARTITION_POINT(range.end, wave->step_count, i, wave->steps[i].tried < window.end);
    return range;
}

static bool find_waves(struct keeper *keeper)
{
    const struct gpu_wave *waves = keeper->explanation->waves.items;
    keeper->waves.count = 0;
    for (size_t index = keeper->first_wave; index < keeper->wave_end; index++) {
        if (waves[index].end <= keeper->window.begin || waves[index].begin >= keeper->window.end)
            continue;
        if (!ARRAY_PUSH(&keeper->waves, (uint32_t)index))
            return false;
    }
    return true;
}

/* Also counts the instructions of the iteration itself. */
static void choose_grain(struct keeper *keeper)
{
    bool is_used[UINT8_MAX + 1] = {0};
    int64_t slots = 0, steps = 0;
    for (size_t i = 0; i < keeper->waves.count; i++) {
        const struct gpu_wave *wave = &keeper->explanation->waves.items[keeper->waves.items[i]];
        struct step_range range = steps_in_window(keeper, wave);
        slots += !is_used[wave->slot];
        is_used[wave->slot] = true;
        steps += (int64_t)(range.end - range.first);
        if (keeper->waves.items[i] == keeper->window.wave)
            keeper->excerpt->instructions = (int64_t)(range.end - range.first);
    }
    int64_t samples = MIN(GPU_EXCERPT_STEPS / MAX(slots, 1), MOST_SAMPLES_OF_SLOT);
    int64_t coarse = MAX((place_cycles(keeper->window) + samples - 1) / samples, 2);
    keeper->excerpt->grain = steps > GPU_EXCERPT_STEPS ? coarse : 1;
}

/* A row has the category of one of its records, but that of a branch tells each time whether it was taken. */
static uint8_t category_of(const struct gpu_explanation *explanation, const struct gpu_wave *wave, size_t index)
{
    const struct gpu_row *row = &explanation->rows.items[wave->steps[index].row];
    bool is_branch = row->category == TKS_GPU_JUMP || row->category == TKS_GPU_NEXT;
    if (!is_branch || !row->instruction || index + 1 == wave->step_count)
        return row->category;
    const struct gpu_row *next = &explanation->rows.items[wave->steps[index + 1].row];
    return next->index == row->index + 1 ? TKS_GPU_NEXT : TKS_GPU_JUMP;
}

static bool add_wave(struct keeper *keeper, uint32_t index)
{
    const struct gpu_explanation *explanation = keeper->explanation;
    const struct gpu_wave *wave = &explanation->waves.items[index];
    struct gpu_place life = {index, wave->begin, wave->end};
    if (is_sampled(keeper, life.begin, life.end) && !ARRAY_PUSH(&keeper->lives, life))
        return false;
    struct step_range range = steps_in_window(keeper, wave);
    for (size_t i = range.first; i < range.end; i++) {
        const struct gpu_step *step = &wave->steps[i];
        if (!is_sampled(keeper, step->tried, step_end(step)))
            continue;
        const struct gpu_link *link = step_link(explanation, step);
        struct gpu_excerpt_step kept = {.tried = step->tried,
                                        .stall = step->stall,
                                        .issue = step->issue,
                                        .row = step->row,
                                        .producer = link ? link->producer : GPU_NONE,
                                        .cause = step_parts(explanation, wave, step).causes[PART_STALL],
                                        .category = category_of(explanation, wave, i)};
        if (!ARRAY_PUSH(&keeper->steps, kept))
            return false;
    }
    return true;
}

/* A copy of an array's items that lasts as long as the explanation. Its arena remembers a failure. */
#define KEEP(keeper, array)                                                                                            \
    ((array).count ? arena_copy(&(keeper)->explanation->arena, (array).items, (array).count * sizeof *(array).items)   \
                   : NULL)

static bool add_slot(struct keeper *keeper, unsigned number)
{
    struct gpu_excerpt_slot slot = {.wave = GPU_NONE};
    keeper->lives.count = 0;
    keeper->steps.count = 0;
    for (size_t i = 0; i < keeper->waves.count; i++) {
        uint32_t wave = keeper->waves.items[i];
        if (keeper->explanation->waves.items[wave].slot != number)
            continue;
        slot.wave = MIN(slot.wave, wave);
        if (!add_wave(keeper, wave))
            return false;
    }
    if (slot.wave == GPU_NONE)
        return true;
    slot.lives = KEEP(keeper, keeper->lives);
    slot.life_count = keeper->lives.count;
    slot.steps = KEEP(keeper, keeper->steps);
    slot.step_count = keeper->steps.count;
    keeper->kept_steps += slot.step_count;
    return ARRAY_PUSH(&keeper->slots, slot);
}

static int64_t cycles_in_window(const struct keeper *keeper, struct gpu_place place)
{
    return MAX(MIN(place.end, keeper->window.end) - MAX(place.begin, keeper->window.begin), 0);
}

static bool add_idle(struct keeper *keeper, const struct feed *next, int64_t since)
{
    struct gpu_place place = {next->wave, since, next->begin};
    if (cycles_in_window(keeper, place) == 0 || !is_sampled(keeper, place.begin, place.end))
        return true;
    struct gpu_activity activity;
    gpu_activity_of(keeper->explanation, &keeper->explanation->waves.items[next->wave], next->step, place.begin,
                    place.end, false, &activity);
    return ARRAY_PUSH(&keeper->pipe, (struct gpu_excerpt_pipe){place, next->begin, true, activity.cause, activity.row});
}

static bool add_busy(struct keeper *keeper, const struct feed *feed)
{
    struct gpu_place place = {feed->wave, feed->begin, feed_end(feed)};
    int64_t cycles = cycles_in_window(keeper, place);
    if (cycles == 0)
        return true;
    keeper->excerpt->matrix_busy += cycles;
    keeper->excerpt->has_guessed_matrix |= keeper->explanation->rows.items[feed->step->row].matrix_cycles == 0;
    if (!is_sampled(keeper, place.begin, place.end))
        return true;
    return ARRAY_PUSH(&keeper->pipe, (struct gpu_excerpt_pipe){place, step_issued(feed->step), .row = feed->step->row});
}

static bool add_matrix_pipe(struct keeper *keeper)
{
    const struct feed *feeds = keeper->feeds.items;
    size_t first;
    PARTITION_POINT(first, keeper->feeds.count, i, feed_end(&feeds[i]) <= keeper->window.begin);
    keeper->pipe.count = 0;
    for (size_t i = first; i < keeper->feeds.count; i++) {
        if (i > 0 && !add_idle(keeper, &feeds[i], feed_end(&feeds[i - 1])))
            return false;
        if (!add_busy(keeper, &feeds[i]))
            return false;
        if (feed_end(&feeds[i]) >= keeper->window.end)
            break;
    }
    keeper->excerpt->pipe = KEEP(keeper, keeper->pipe);
    keeper->excerpt->pipe_count = keeper->pipe.count;
    return true;
}

static bool keep_excerpt(struct keeper *keeper, struct gpu_loop *loop)
{
    struct arena *arena = &keeper->explanation->arena;
    keeper->window = loop->typical;
    keeper->excerpt = arena_alloc(arena, sizeof *keeper->excerpt);
    if (!keeper->excerpt || !find_waves(keeper))
        return false;
    choose_grain(keeper);
    keeper->slots.count = 0;
    for (unsigned slot = 0; slot <= UINT8_MAX; slot++)
        if (!add_slot(keeper, slot))
            return false;
    keeper->excerpt->slots = KEEP(keeper, keeper->slots);
    keeper->excerpt->slot_count = keeper->slots.count;
    if (!add_matrix_pipe(keeper))
        return false;
    loop->excerpt = keeper->excerpt;
    return !arena->failed;
}

static bool keep_of_simd(struct keeper *keeper)
{
    struct gpu_explanation *explanation = keeper->explanation;
    bool has_pipe = false;
    for (uint32_t index = 0; index < explanation->loops.count; index++) {
        struct gpu_loop *loop = &explanation->loops.items[index];
        bool is_here = loop->typical.wave >= keeper->first_wave && loop->typical.wave < keeper->wave_end;
        bool has_room = keeper->kept_steps < MOST_KEPT_STEPS || index == explanation->main_loop;
        if (!is_here || !has_room || place_cycles(loop->typical) == 0)
            continue;
        if (!has_pipe && !fill_matrix_pipe(keeper))
            return false;
        has_pipe = true;
        if (!keep_excerpt(keeper, loop))
            return false;
    }
    return true;
}

bool gpu_keep_excerpts(struct gpu_run *run)
{
    if (!run->request->wants_excerpts)
        return true;
    struct keeper keeper = {.explanation = run->explanation};
    bool ok = true;
    while (ok && keeper.wave_end < run->explanation->waves.count) {
        keeper.first_wave = keeper.wave_end;
        keeper.wave_end = gpu_simd_end(run->explanation, keeper.first_wave);
        ok = keep_of_simd(&keeper);
    }
    free(keeper.feeds.items);
    free(keeper.waves.items);
    free(keeper.slots.items);
    free(keeper.lives.items);
    free(keeper.steps.items);
    free(keeper.pipe.items);
    return ok;
}
