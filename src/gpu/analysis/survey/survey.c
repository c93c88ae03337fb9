#include "gpu/analysis/survey/survey.h"

#include "gpu/analysis/engine_events.h"

#include <stdatomic.h>

/* Over fewer ticks of the reference clock, rounding alone would move the shader clock by more than 1%. */
enum { LEAST_TICKS = 200 };

struct surveyor {
    struct gpu_survey *survey;
    atomic_bool out_of_memory;

    /* Of the dispatch in hand: */
    struct gpu_surveyed next;
    double launched_waves;
    double cycles_per_tick; /* on its longest engine */
};

struct engine {
    struct surveyor *surveyor;
    struct gpu_engine_events events;
    ARRAY(struct gpu_wave) waves;
    bool has_readings;
    tks_gpu_realtime first_reading, last_reading;
};

static bool check_memory(struct surveyor *surveyor, bool ok)
{
    if (!ok)
        surveyor->out_of_memory = true;
    return ok;
}

static bool begin_engine(void *user, const tks_gpu_engine *described, void **state)
{
    (void)described;
    struct engine *engine = *state = calloc(1, sizeof *engine);
    if (engine)
        engine->surveyor = user;
    return check_memory(user, engine != NULL);
}

static bool take_piece(void *state, const tks_gpu_piece *piece)
{
    struct engine *engine = state;
    if (!piece->last)
        return true;
    struct gpu_wave wave = {.cu = piece->cu, .simd = piece->simd, .begin = sane_time(piece->begin)};
    wave.end = MAX(sane_time(piece->end), wave.begin);
    return check_memory(engine->surveyor, ARRAY_PUSH(&engine->waves, wave));
}

static bool take_events(void *state, tks_gpu_event_kind kind, const void *events, size_t count)
{
    struct engine *engine = state;
    if (kind == TKS_GPU_OCCUPANCY)
        return check_memory(engine->surveyor, gpu_keep_events(&engine->events, kind, events, count));
    if (kind == TKS_GPU_REALTIME && count > 0) {
        const tks_gpu_realtime *readings = events;
        if (!engine->has_readings)
            engine->first_reading = readings[0];
        engine->last_reading = readings[count - 1];
        engine->has_readings = true;
    }
    return true;
}

/* 0 if it is not known. */
static double cycles_per_tick(const struct engine *engine)
{
    const tks_gpu_realtime *first = &engine->first_reading, *last = &engine->last_reading;
    if (last->time <= first->time || last->ticks < first->ticks || last->ticks - first->ticks < LEAST_TICKS)
        return 0;
    return ((double)last->time - (double)first->time) / (double)(last->ticks - first->ticks);
}

static bool end_engine(void *user, const tks_gpu_engine *described, void *state)
{
    (void)described;
    struct surveyor *surveyor = user;
    struct engine *engine = state;
    struct gpu_engine_time time = {0};
    if (!gpu_time_engine(&engine->events.edges, engine->waves.items, engine->waves.count, &time))
        return check_memory(surveyor, false);
    if (!time.is_whole)
        return true;
    surveyor->next.whole_engines++;
    surveyor->launched_waves += (double)time.waves;
    if (time.cycles > surveyor->next.cycles) {
        surveyor->next.cycles = time.cycles;
        surveyor->cycles_per_tick = cycles_per_tick(engine);
    }
    return true;
}

static void free_engine(void *state)
{
    struct engine *engine = state;
    gpu_engine_events_free(&engine->events);
    free(engine->waves.items);
    free(engine);
}

/* NULL when memory runs out. */
static const char *keep_text(struct gpu_survey *survey, const char *text)
{
    struct map_entry *entry = map_put(&survey->texts, text, strlen(text));
    return entry ? entry->key : NULL;
}

static bool count_warning(struct gpu_survey *survey, const char *given_code, size_t dispatch)
{
    const char *code = keep_text(survey, given_code);
    if (!code)
        return false;
    for (size_t i = 0; i < survey->warnings.count; i++) {
        struct gpu_warning_count *count = &survey->warnings.items[i];
        if (count->code != code)
            continue;
        count->dispatches += count->last_dispatch != dispatch;
        count->last_dispatch = dispatch;
        return true;
    }
    return ARRAY_PUSH(&survey->warnings, (struct gpu_warning_count){code, 1, dispatch});
}

static bool note_troubles(struct gpu_survey *survey, const tks_gpu_summary *summary)
{
    for (size_t i = 0; i < summary->warning_count; i++)
        if (!count_warning(survey, summary->warnings[i]->code, summary->dispatch->index))
            return false;
    if (!summary->why_empty)
        return true;
    survey->empty_count++;
    if (survey->why_empty)
        return true;
    survey->first_empty = summary->dispatch->index;
    survey->why_empty = keep_text(survey, summary->why_empty);
    return survey->why_empty != NULL;
}

static bool end_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct surveyor *surveyor = user;
    struct gpu_survey *survey = surveyor->survey;
    struct gpu_surveyed record = surveyor->next;
    record.dispatch = summary->dispatch;
    record.kernel = keep_text(survey, summary->kernel_count > 0 ? summary->kernels[0] : "");
    record.chip = keep_text(survey, summary->chip);
    record.family = keep_text(survey, summary->family);
    record.kernel_count = summary->kernel_count;
    record.gpu_node = att_gpu_node(summary);
    record.usable = summary->usable;
    record.has_all_code = summary->placed_records == summary->records;
    record.records = summary->records;
    record.waves_per_engine = surveyor->launched_waves / MAX(record.whole_engines, 1);
    record.clock_hz = surveyor->cycles_per_tick * (double)summary->realtime_hz;
    record.records_per_wave = ratio((int64_t)summary->records, (int64_t)summary->waves);
    surveyor->next = (struct gpu_surveyed){0};
    surveyor->launched_waves = 0;
    surveyor->cycles_per_tick = 0;
    if (!check_memory(surveyor, record.kernel && record.chip && record.family && note_troubles(survey, summary)))
        return false;
    return check_memory(surveyor, ARRAY_PUSH(&survey->dispatches, record));
}

bool gpu_survey_read(struct gpu_survey *survey, tks_trace *trace, tks_error *error)
{
    *survey = (struct gpu_survey){.trace = trace};
    struct surveyor surveyor = {.survey = survey};
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = &surveyor,
                               .flags = TKS_GPU_HOLD_FEW,
                               .begin_engine = begin_engine,
                               .piece = take_piece,
                               .events = take_events,
                               .end_engine = end_engine,
                               .end_dispatch = end_dispatch,
                               .free_state = free_engine};
    bool ok = tks_gpu_read(trace, &visitor, error) == TKS_OK;
    return surveyor.out_of_memory ? fail_memory(error) : ok;
}

void gpu_survey_free(struct gpu_survey *survey)
{
    free(survey->dispatches.items);
    free(survey->warnings.items);
    map_free(&survey->texts);
}

static bool keep_explanation(void *user, struct gpu_explanation *explanation)
{
    *(struct gpu_explanation **)user = explanation;
    return true;
}

/* A bar that ran from start to end for each of many dispatches would only flicker, so they show as work that is done.
 * The caller can still cancel. */
static bool pass_on_progress(void *user, uint64_t done, uint64_t total)
{
    (void)done;
    const tks_options *options = user;
    return options->on_progress(options->user, total, total);
}

struct gpu_explanation *gpu_survey_explain(const struct gpu_survey *survey, size_t dispatch, tks_error *error)
{
    struct gpu_explanation *explanation = NULL;
    const struct gpu_explain_request request = {
        .only = survey->dispatches.items[dispatch].dispatch, .user = (void *)&explanation, .take = keep_explanation};
    tks_options *options = &gpu_reader(survey->trace)->options;
    tks_options given = *options;
    options->user = &given;
    options->on_warning = NULL;
    options->on_progress = given.on_progress ? pass_on_progress : NULL;
    bool ok = gpu_explain(survey->trace, &request, error);
    *options = given;
    if (ok)
        return explanation;
    gpu_explanation_free(explanation);
    return NULL;
}
