#include "npu/view/load.h"

#include "npu/analysis/walk.h"
#include "npu/report/sections.h"
#include "npu/view/view.h"

#include <math.h>
#include <stdio.h>

/* Counters are whole numbers, so they hold thousandths. */
static const double counter_steps = 1000;

struct loader {
    struct model *model;
    struct aie_view *view;
    struct aie_walk walk;
    struct map tracks; /* by their order */
    struct model_track *run_track, *untimed_track;
    int64_t verdict_styles[AIE_VERDICTS], run_style, failed_style;
};

static void free_view(void *context)
{
    struct aie_view *view = context;
    aie_timing_free(&view->timing);
    free(view->layer_rows.items);
    free(view->runs.items);
    free(view->layers.items);
    arena_free(&view->arena);
    pthread_mutex_destroy(&view->lock);
    free(view);
}

/* Tracks are shown by their kind, and then by these two. */
static uint64_t order_of(uint64_t kind, unsigned number, uint32_t rank)
{
    return kind << 48 | (uint64_t)number << 32 | rank;
}

/* Its value is NULL until the track is added. NULL when memory runs out. */
static struct map_entry *entry_of_track(struct loader *loader, uint64_t order)
{
    struct map_entry *entry = map_put(&loader->tracks, &order, sizeof order);
    if (!entry)
        loader->model->out_of_memory = true;
    return entry;
}

static struct model_track *track_of_uc(struct loader *loader, unsigned uc)
{
    uint64_t order = order_of(TRACK_OF_UC, uc, 0);
    struct map_entry *entry = entry_of_track(loader, order);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    char name[32];
    snprintf(name, sizeof name, "uC %u", uc);
    struct model_track_spec spec = {MODEL_SLICES, name, "Layers", order, .tag = TRACK_OF_UC};
    entry->value = model_add_track(loader->model, spec);
    return entry->value;
}

/* What one channel alone moved must not pass for the traffic of both, so it has a track of its own. */
static struct model_track *track_of_gauge(struct loader *loader, unsigned column, const struct aie_gauge *gauge)
{
    int channel = gauge->only_channel;
    uint64_t order = order_of(TRACK_OF_COLUMN, column, gauge->number * (AIE_CHANNELS + 1) + (uint32_t)(channel + 1));
    struct map_entry *entry = entry_of_track(loader, order);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    char group[32], name[64];
    snprintf(group, sizeof group, "Column %u", column);
    struct model_track_spec spec = {MODEL_COUNTER, gauge->name, group, order, .tag = TRACK_OF_COLUMN};
    if (channel >= 0) {
        snprintf(name, sizeof name, "%s, channel %d", gauge->name, channel);
        spec.name = name;
        spec.tag = TRACK_OF_CHANNEL + (uint64_t)channel;
    }
    spec.unit = gauge->unit;
    spec.scale = (gauge->unit[0] == '%' ? 100.0 : 1.0) / counter_steps;
    spec.style = model_style(loader->model, gauge->kind, gauge->color, false);
    entry->value = model_add_track(loader->model, spec);
    return entry->value;
}

static bool keep_layer(struct aie_view *view, size_t run, const struct aie_walked_layer *walked)
{
    struct shown_layer layer = {
        .run = run, .seconds = walked->measure.seconds, .captured = walked->captured, .verdict = walked->verdict};
    for (size_t way = 0; way < AIE_DIRECTIONS; way++) {
        layer.bytes[way] = walked->measure.traffic[way][TKS_AIE_BOTH_CHANNELS].bytes;
        layer.rates[way] = walked->measure.traffic[way][TKS_AIE_BOTH_CHANNELS].gb_per_second;
    }
    layer.reason = arena_string(&view->arena, walked->reason);
    return layer.reason && ARRAY_PUSH(&view->layers, layer);
}

/* Keeps what aie_describe() tells of the run and its layers. */
static bool keep_run(void *user, const struct aie_walked_run *run)
{
    const struct loader *loader = user;
    struct aie_view *view = loader->view;
    struct shown_run shown = {.info = run->reading->info,
                              .title = arena_string(&view->arena, run->title),
                              .seconds = ARRAY_LAST(&view->timing.runs)->seconds,
                              .clock_is_unknown = run->reading->clock_is_unknown,
                              .first_layer = view->layers.count};
    pthread_mutex_lock(&view->lock);
    bool ok = shown.title && ARRAY_PUSH(&view->runs, shown);
    for (size_t i = 0; ok && i < run->layers.count; i++)
        ok = keep_layer(view, run->reading->index, &run->layers.items[i]);
    pthread_mutex_unlock(&view->lock);
    return ok;
}

static void add_gauge(void *user, const struct aie_interval *interval, unsigned column, const struct aie_gauge *gauge,
                      double value)
{
    struct loader *loader = user;
    model_add(track_of_gauge(loader, column, gauge), 0,
              (struct model_item){loader->walk.run.origin + interval->start, interval->end - interval->start,
                                  .detail = llround(value * counter_steps)});
}

static void add_interval(void *user, const struct aie_interval *interval)
{
    struct loader *loader = user;
    struct model_track *track = track_of_uc(loader, interval->unit->uc);
    size_t index = ARRAY_LAST(&loader->view->runs)->first_layer + interval->layer;
    struct shown_layer *layer = &loader->view->layers.items[index];
    int64_t origin = loader->walk.run.origin, length = interval->end - interval->start;
    struct model_place place = {track, origin + interval->start, origin + interval->end};
    const char *name = interval->reading->plan->layers.items[interval->layer].name;
    model_add(track, 0,
              (struct model_item){.start = place.start,
                                  .duration = length,
                                  .label = model_label(loader->model, name),
                                  .style = loader->verdict_styles[layer->verdict],
                                  .detail = (int64_t)index});
    if (!layer->place.track || length > layer->place.end - layer->place.start)
        layer->place = place;
}

/* A run that nothing timed is a mark, since a slice of any length would be made up. */
static struct model_track *track_of_run(struct loader *loader, const struct aie_walked_run *run)
{
    if (run->length > 0)
        return loader->run_track;
    if (!loader->untimed_track)
        loader->untimed_track = model_add_track(
            loader->model, (struct model_track_spec){MODEL_MARKS, "Runs without a time", .tag = TRACK_OF_RUNS});
    return loader->untimed_track;
}

/* A narrow slice shows only the start of its label, so that is what tells runs apart. */
static int64_t label_of_run(struct model *model, const struct aie_walked_run *run)
{
    const char *kernel = run->reading->info.kernel;
    char text[sizeof run->label + sizeof run->title];
    snprintf(text, sizeof text, "%s%s%.200s", run->label, kernel[0] ? ", " : "", kernel);
    return model_label(model, text);
}

static bool add_run(void *user, const struct aie_walked_run *run)
{
    struct loader *loader = user;
    struct model_track *track = track_of_run(loader, run);
    model_add(track, 0,
              (struct model_item){run->origin, run->length, .label = label_of_run(loader->model, run),
                                  .style = run->has_failed ? loader->failed_style : loader->run_style,
                                  .detail = (int64_t)run->reading->index});
    ARRAY_LAST(&loader->view->runs)->place = (struct model_place){track, run->origin, run->origin + run->length};
    return true;
}

static void join_layer(struct aie_view *view, const tks_aie_program *program, size_t index)
{
    const tks_aie_layer *joined = program->layers[index];
    for (size_t i = 0; i < program->run_count; i++)
        aie_shown_layer(view, program->runs[i], index)->joined = joined;
    for (size_t i = 0; i < joined->outlier_count; i++) {
        struct shown_run *run = &view->runs.items[joined->outliers[i]];
        aie_shown_layer(view, joined->outliers[i], index)->is_outlier = true;
        if (run->outlier_count++ == 0 || joined->seconds > run->longest_outlier->seconds)
            run->longest_outlier = joined;
    }
}

/* Tells each run's layers what the report says of all runs. */
static void join_layers(struct aie_view *view)
{
    const tks_aie_report *report = view->timing.report;
    pthread_mutex_lock(&view->lock);
    for (size_t program = 0; program < report->program_count; program++)
        for (size_t layer = 0; layer < report->programs[program]->layer_count; layer++)
            join_layer(view, report->programs[program], layer);
    pthread_mutex_unlock(&view->lock);
}

static void add_outliers(struct model *model, const struct aie_view *view)
{
    struct model_track_spec spec = {MODEL_SLICES, "Outliers", .order = order_of(TRACK_OF_OUTLIERS, 0, 0),
                                    .tag = TRACK_OF_OUTLIERS};
    struct model_track *track = NULL;
    for (size_t i = 0; i < view->layers.count; i++) {
        const struct shown_layer *layer = &view->layers.items[i];
        if (!layer->is_outlier)
            continue;
        if (!track)
            track = model_add_track(model, spec);
        model_add(track, 0,
                  (struct model_item){layer->place.start, layer->place.end - layer->place.start,
                                      .label = model_label(model, layer->joined->name),
                                      .style = model_style(model, "outlier", "#f0e442", true), .detail = (int64_t)i});
    }
}

/* People with any common colour blindness can tell these apart. */
static void add_styles(struct loader *loader)
{
    static const char *const colors[AIE_VERDICTS] = {
        [TKS_AIE_COMPUTE_BOUND] = "#009e73", [TKS_AIE_DDR_BOUND] = "#d55e00",    [TKS_AIE_ON_CHIP_BOUND] = "#e69f00",
        [TKS_AIE_INPUT_BOUND] = "#cc79a7",   [TKS_AIE_OUTPUT_BOUND] = "#56b4e9", [TKS_AIE_NO_VERDICT] = "#a0a7b0",
    };
    for (size_t i = 1; i <= AIE_VERDICTS; i++) {
        tks_aie_verdict verdict = (tks_aie_verdict)(i % AIE_VERDICTS);
        loader->verdict_styles[verdict] = model_style(loader->model, aie_verdict_label(verdict), colors[verdict], true);
    }
    loader->run_style = model_style(loader->model, "run", "#4e79a7", true);
    loader->failed_style = model_style(loader->model, "failed run", "#b3262c", true);
}

static bool set_up(struct loader *loader, const struct aie_inventory *inventory)
{
    struct model *model = loader->model;
    const char **files = arena_alloc(&loader->view->arena, inventory->runs.count * sizeof *files);
    size_t count = 0;
    for (size_t i = 0; files && i < inventory->runs.count; i++) {
        const char *path = inventory->runs.items[i].info.path;
        if (path && (count == 0 || files[count - 1] != path))
            files[count++] = path;
    }
    model_set_up(model, (struct model_setup){MODEL_NANOSECONDS, files, count, loader->view, .describe = aie_describe,
                                             .free_context = free_view});
    model_set_title(model, "NPU runs");
    model_fact(model, inventory->runs.count == 1 ? "run" : "runs", "%zu", inventory->runs.count);
    if (inventory->runs.count > 1)
        model_note(model, MODEL_NOTE, "Runs are shown back to back, without the time between them.");
    add_styles(loader);
    loader->run_track = model_add_track(model, (struct model_track_spec){MODEL_SLICES, "Runs", .tag = TRACK_OF_RUNS});
    return files != NULL;
}

bool aie_load(struct aie_reader *reader, struct model *model, tks_error *error)
{
    struct aie_view *view = calloc(1, sizeof *view);
    if (!view || pthread_mutex_init(&view->lock, NULL) != 0) {
        free(view);
        return fail_memory(error);
    }
    static const struct aie_visitor visitor = {
        .run = keep_run, .interval = add_interval, .gauge = add_gauge, .end_run = add_run};
    struct loader loader = {.model = model, .view = view};
    loader.walk = aie_walk_new(reader, &visitor, &loader);
    if (!set_up(&loader, &reader->inventory))
        return fail_memory(error);
    bool ok = aie_timing_read(&view->timing, reader, aie_walk_take_run, &loader.walk, error);
    aie_walk_free(&loader.walk);
    map_free(&loader.tracks);
    if (!ok)
        return false;
    join_layers(view);
    add_outliers(model, view);
    aie_add_notes(model, view);
    aie_add_tables(model, view);
    model_set_family_view(model, view, false);
    return true;
}
