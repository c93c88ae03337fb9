/* Collects each dispatch's records wave by wave, and runs the analyses on them. */
#include "base/text.h"
#include "gpu/analysis/engine_events.h"

#include <inttypes.h>
#include <stdatomic.h>

#define MAX_SUM 0x1p62

struct collector {
    const struct gpu_explain_request *request;
    struct gpu_run run; /* of the dispatch in hand */
    atomic_uint_least64_t held_records;
    atomic_bool out_of_memory, too_long;
    tks_error failure;
};

struct engine {
    struct collector *collector;
    ARRAY(struct gpu_step) lanes[TKS_GPU_LANES];
    ARRAY(struct gpu_wave) waves;
    struct gpu_engine_events events;
};

static bool check_memory(struct collector *collector, bool ok)
{
    if (!ok)
        collector->out_of_memory = true;
    return ok;
}

static uint32_t sane_length(int64_t cycles)
{
    return (uint32_t)MAX(MIN(cycles, UINT32_MAX), 0);
}

static bool begin_engine(void *user, const tks_gpu_engine *described, void **state)
{
    struct engine *engine = *state = calloc(1, sizeof *engine);
    if (engine) {
        engine->collector = user;
        engine->events.engine = described->number;
    }
    return check_memory(user, engine != NULL);
}

static bool take_piece(void *state, const tks_gpu_piece *piece)
{
    struct engine *engine = state;
    struct collector *collector = engine->collector;
    __typeof__(engine->lanes[0]) *steps = &engine->lanes[piece->lane];
    if (atomic_fetch_add(&collector->held_records, piece->record_count) + piece->record_count >
        GPU_EXPLAIN_MAX_RECORDS) {
        collector->too_long = true;
        return false;
    }
    if (!check_memory(collector, ARRAY_RESERVE(steps, steps->count + piece->record_count)))
        return false;
    for (const tks_gpu_record *record = piece->records; record != piece->records + piece->record_count; record++)
        steps->items[steps->count++] = (struct gpu_step){
            .tried = sane_time(record->time),
            .stall = sane_length(record->stall),
            .category = MIN(record->category, TKS_GPU_UNFINISHED),
            .busy = sane_length(sane_time(record->duration) - sane_time(record->stall)),
            .row = record->instruction != TKS_NO_INSTRUCTION ? record->instruction
                                                             : GPU_UNPLACED(MIN(record->category, TKS_GPU_UNFINISHED))};
    if (!piece->last)
        return true;
    int64_t begin = sane_time(piece->begin), end = MAX(sane_time(piece->end), begin);
    struct gpu_wave wave = {engine->events.engine, piece->cu,    piece->simd,   piece->slot, begin, end,
                            steps->items,          steps->count, piece->launch, GPU_NONE};
    if (!check_memory(collector, ARRAY_PUSH(&engine->waves, wave)))
        return false;
    memset(steps, 0, sizeof *steps);
    return true;
}

static bool take_events(void *state, tks_gpu_event_kind kind, const void *events, size_t count)
{
    struct engine *engine = state;
    return check_memory(engine->collector, gpu_keep_events(&engine->events, kind, events, count));
}

/* Of the dispatch in hand. NULL when memory runs out. */
static struct gpu_explanation *current_explanation(struct collector *collector)
{
    if (collector->run.explanation)
        return collector->run.explanation;
    struct gpu_explanation *explanation = calloc(1, sizeof *explanation);
    if (explanation)
        explanation->main_loop = GPU_NONE;
    collector->run.explanation = explanation;
    return explanation;
}

static bool end_engine(void *user, const tks_gpu_engine *described, void *state)
{
    (void)described;
    struct collector *collector = user;
    struct engine *engine = state;
    struct gpu_explanation *explanation = current_explanation(collector);
    if (!explanation ||
        !gpu_hand_over_events(&collector->run, &engine->events, engine->waves.items, engine->waves.count))
        return check_memory(collector, false);
    if (!ARRAY_APPEND(&explanation->waves, engine->waves.items, engine->waves.count))
        return check_memory(collector, false);
    engine->waves.count = 0;
    return true;
}

static void free_engine(void *state)
{
    struct engine *engine = state;
    for (size_t lane = 0; lane < TKS_GPU_LANES; lane++)
        free(engine->lanes[lane].items);
    for (size_t i = 0; i < engine->waves.count; i++)
        free(engine->waves.items[i].steps);
    free(engine->waves.items);
    gpu_engine_events_free(&engine->events);
    free(engine);
}

static bool keep_text(struct arena *arena, const char **text)
{
    if (!*text)
        return true;
    *text = arena_string(arena, *text);
    return *text != NULL;
}

static bool keep_texts(struct arena *arena, const char *const **texts, size_t count)
{
    const char **kept = count ? arena_copy(arena, *texts, count * sizeof *kept) : NULL;
    bool ok = kept || count == 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = keep_text(arena, &kept[i]);
    *texts = kept;
    return ok;
}

static bool keep_warnings(struct arena *arena, tks_gpu_summary *summary)
{
    const tks_warning **kept = arena_alloc(arena, (summary->warning_count + 1) * sizeof *kept);
    if (!kept)
        return false;
    for (size_t i = 0; i < summary->warning_count; i++) {
        tks_warning *warning = arena_copy(arena, summary->warnings[i], sizeof *warning);
        if (!warning || !keep_text(arena, &warning->message))
            return false;
        kept[i] = warning;
    }
    summary->warnings = kept;
    return true;
}

/* The reader's summary is gone after the callback. */
static bool keep_summary(struct gpu_explanation *explanation, const tks_gpu_summary *given)
{
    struct arena *arena = &explanation->arena;
    tks_gpu_summary *summary = &explanation->summary;
    *summary = *given;
    explanation->gpu_node = att_gpu_node(given);
    if (!keep_warnings(arena, summary))
        return false;
    if (!keep_text(arena, &summary->chip) || !keep_text(arena, &summary->why_empty))
        return false;
    return keep_texts(arena, &summary->kernels, summary->kernel_count) &&
           keep_texts(arena, &summary->code_files, summary->code_file_count) &&
           keep_texts(arena, &summary->counter_names, summary->counter_name_count);
}

static int by_simd(const void *left, const void *right)
{
    const struct gpu_wave *a = left, *b = right;
    int order = COMPARE(a->engine, b->engine);
    order = order ? order : COMPARE(a->cu << 8 | a->simd, b->cu << 8 | b->simd);
    order = order ? order : COMPARE(a->begin, b->begin);
    order = order ? order : COMPARE(a->slot, b->slot);
    return order ? order : COMPARE(a->end, b->end);
}

/* Every sum that the analyses form is at most the waves' lifetimes plus the time between them. */
static bool sums_fit(const struct gpu_explanation *explanation)
{
    double sum = 0;
    const struct gpu_wave *waves = explanation->waves.items;
    for (size_t i = 0; i < explanation->waves.count; i++)
        sum += (double)(waves[i].end - waves[i].begin) + (i ? (double)MAX(waves[i].begin - waves[i - 1].end, 0) : 0);
    return sum < MAX_SUM;
}

static void set_silent_waves_aside(struct gpu_explanation *explanation)
{
    size_t kept = 0;
    for (size_t i = 0; i < explanation->waves.count; i++) {
        struct gpu_wave wave = explanation->waves.items[i];
        if (wave.step_count > 0) {
            explanation->waves.items[kept++] = wave;
            continue;
        }
        explanation->silent_waves++;
        explanation->silent_cycles += wave.end - wave.begin;
        free(wave.steps);
    }
    explanation->waves.count = kept;
}

static bool analyse(struct collector *collector)
{
    struct gpu_run *run = &collector->run;
    struct gpu_explanation *explanation = run->explanation;
    const tks_gpu_summary *summary = &explanation->summary;
    ARRAY_SORT(&explanation->waves, by_simd);
    if (!sums_fit(explanation))
        return fail(&collector->failure, TKS_ERROR_INPUT,
                    "the waves of dispatch %" PRIu64 " last over 2^62 cycles together: their times are damaged",
                    summary->dispatch->number);
    set_silent_waves_aside(explanation);
    if (explanation->waves.count == 0) {
        explanation->why_empty = summary->dispatch->form == TKS_GPU_TOTALS
                                     ? "It holds only totals per instruction, which `tickscope stats` shows. "
                                       "Records are in the dispatch's .att files or wave files."
                                 : summary->why_empty ? summary->why_empty
                                                      : "It holds no executed instruction.";
        return true;
    }
    run->isa = AMDGPU_GFX1250;
    while (run->isa != AMDGPU_ISA_UNKNOWN && !text_equal(amdgpu_isa_name(run->isa), summary->family))
        run->isa--;
    run->chip = amdgpu_chip_by_name(summary->chip);
    if (gpu_run_passes(run))
        return true;
    if (!run->stopped)
        collector->out_of_memory = true;
    return false;
}

static bool end_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct collector *collector = user;
    struct gpu_explanation *explanation = current_explanation(collector);
    if (!check_memory(collector, explanation && keep_summary(explanation, summary)) || !analyse(collector))
        return false;
    for (size_t i = 0; i < explanation->waves.count; i++) {
        free(explanation->waves.items[i].steps);
        explanation->waves.items[i].steps = NULL;
    }
    collector->held_records -= summary->records;
    collector->run.explanation = NULL;
    collector->run.neighbours.count = 0;
    collector->run.markers.count = 0;
    if (summary->usable)
        return collector->request->take(collector->request->user, explanation);
    gpu_explanation_free(explanation);
    return true;
}

bool gpu_require_records(const tks_trace *trace, tks_error *error)
{
    size_t count = tks_gpu_dispatch_count(trace);
    for (size_t i = 0; i < count; i++)
        if (tks_gpu_dispatch_at(trace, i)->form != TKS_GPU_TOTALS)
            return true;
    return count == 0 || fail(error, TKS_ERROR_INPUT,
                              "%s holds only totals per instruction, which `tickscope stats` shows. The analyses need "
                              "the dispatch's .att files or its ui_output folder with wave files",
                              tks_gpu_dispatch_at(trace, 0)->path);
}

bool gpu_explain(tks_trace *trace, const struct gpu_explain_request *request, tks_error *error)
{
    if (tks_kind(trace) != TKS_TRACE_GPU)
        return fail(error, TKS_ERROR_ARGUMENT,
                    "the analyses are for AMD GPU thread traces; `tickscope stats` sums up others");
    struct collector collector = {.request = request, .run = {.request = request, .reader = gpu_reader(trace)}};
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = &collector,
                               .flags = TKS_GPU_HOLD_FEW,
                               .begin_engine = begin_engine,
                               .piece = take_piece,
                               .events = take_events,
                               .end_engine = end_engine,
                               .end_dispatch = end_dispatch,
                               .free_state = free_engine,
                               .only = request->only};
    bool ok = tks_gpu_read(trace, &visitor, error) == TKS_OK;
    gpu_explanation_free(collector.run.explanation);
    free(collector.run.neighbours.items);
    free(collector.run.markers.items);
    if (collector.too_long)
        return fail(error, TKS_ERROR_INPUT,
                    "the analyses hold at most %d executed instructions at a time, and this trace has more. "
                    "`tickscope stats` has no limit; or trace fewer shader engines",
                    GPU_EXPLAIN_MAX_RECORDS);
    if (collector.failure.status)
        error_hand_over(&collector.failure, error);
    if (collector.out_of_memory)
        return fail_memory(error);
    return ok;
}
