#include "npu/view/load.h"

#include "npu/analysis/programs.h"
#include "npu/analysis/walk.h"

#include <math.h>
#include <stdio.h>

/* Counters are whole numbers, so they hold thousandths. */
static const double counter_steps = 1000;
enum track_order { RUN_TRACK, UC_TRACKS, COLUMN_TRACKS };

/* A layer in one run, over all uCs. */
struct shown_layer {
    size_t run;
    double bytes[AIE_DIRECTIONS], rates[AIE_DIRECTIONS];
    struct aie_captured captured;
    tks_aie_verdict verdict;
    const char *reason;
    struct model_place place;
};

struct shown_run {
    tks_aie_run info;
    size_t first_layer;
};

struct view {
    pthread_mutex_t lock; /* for these two, which describe() reads while they grow */
    ARRAY(struct shown_run) runs;
    ARRAY(struct shown_layer) layers;
    struct aie_tables tables;
    struct arena arena;
};

struct loader {
    struct model *model;
    struct view *view;
    struct aie_walk walk;
    struct map tracks; /* by their order */
    struct model_track *run_track;
    int64_t verdict_styles[AIE_VERDICTS], run_style, failed_style;
};

static void describe_traffic(struct model_details *details, const struct shown_layer *layer, enum aie_direction way)
{
    const bool *channels = layer->captured.ports[way];
    if (isfinite(layer->rates[way]))
        model_detail(details, way == AIE_READ ? "Read, all columns" : "Write, all columns", "%.2f GB/s, %.0f bytes%s",
                     layer->rates[way], layer->bytes[way],
                     !channels[1]   ? " (channel 0 only)"
                     : !channels[0] ? " (channel 1 only)"
                                    : "");
}

static void describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                     struct model_details *details)
{
    (void)level;
    struct view *view = context;
    if (track->spec.kind != MODEL_SLICES)
        return;
    pthread_mutex_lock(&view->lock);
    const struct shown_layer *layer = track->spec.tag == UC_TRACKS ? &view->layers.items[item->detail] : NULL;
    const tks_aie_run *run = &view->runs.items[layer ? layer->run : (size_t)item->detail].info;
    if (layer) {
        model_detail(details, "Bound by", "%s: %s", tks_aie_verdict_name(layer->verdict), layer->reason);
        describe_traffic(details, layer, AIE_READ);
        describe_traffic(details, layer, AIE_WRITE);
    } else {
        model_detail(details, "Outcome", "%s", tks_aie_outcome_name(run->outcome));
        model_detail(details, "Probes fired", "%zu of %zu", run->probes - run->silent_probes, run->probes);
    }
    model_detail(details, "Run", "%s", run->name);
    pthread_mutex_unlock(&view->lock);
}

static void free_view(void *context)
{
    struct view *view = context;
    if (view->tables.report)
        aie_report_free(view->tables.report);
    free(view->tables.runs.items);
    free(view->tables.layers.items);
    free(view->runs.items);
    free(view->layers.items);
    arena_free(&view->arena);
    pthread_mutex_destroy(&view->lock);
    free(view);
}

/* The track of a uC, or with `gauge` that of a column. */
static struct model_track *find_track(struct loader *loader, unsigned number, const struct aie_gauge *gauge)
{
    enum track_order tag = gauge ? COLUMN_TRACKS : UC_TRACKS;
    uint64_t order = (uint64_t)tag << 48 | (uint64_t)number << 32 | (gauge ? gauge->number : 0);
    struct map_entry *entry = map_put(&loader->tracks, &order, sizeof order);
    if (!entry)
        loader->model->out_of_memory = true;
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    char name[32];
    snprintf(name, sizeof name, gauge ? "Column %u" : "uC %u", number);
    struct model_track_spec spec = {.kind = MODEL_SLICES, .name = name, .group = "Layers", .order = order, .tag = tag};
    if (gauge) {
        spec.kind = MODEL_COUNTER;
        spec.name = gauge->name;
        spec.group = name;
        spec.unit = gauge->unit;
        spec.scale = (gauge->unit[0] == '%' ? 100.0 : 1.0) / counter_steps;
        spec.style = model_style(loader->model, gauge->kind, gauge->color, false);
    }
    entry->value = model_add_track(loader->model, spec);
    return entry->value;
}

static bool keep_layer(struct view *view, size_t run, const struct aie_walked_layer *walked)
{
    struct shown_layer layer = {.run = run, .captured = walked->captured, .verdict = walked->verdict};
    for (size_t way = 0; way < AIE_DIRECTIONS; way++) {
        layer.bytes[way] = walked->measure.traffic[way][TKS_AIE_BOTH_CHANNELS].bytes;
        layer.rates[way] = walked->measure.traffic[way][TKS_AIE_BOTH_CHANNELS].gb_per_second;
    }
    layer.reason = arena_string(&view->arena, walked->reason);
    return layer.reason && ARRAY_PUSH(&view->layers, layer);
}

/* Keeps what describe() tells of the run and its layers. */
static bool keep_run(void *user, const struct aie_walked_run *run)
{
    const struct loader *loader = user;
    struct view *view = loader->view;
    pthread_mutex_lock(&view->lock);
    bool ok = ARRAY_PUSH(&view->runs, (struct shown_run){run->reading->info, view->layers.count});
    for (size_t i = 0; ok && i < run->layers.count; i++)
        ok = keep_layer(view, run->reading->index, &run->layers.items[i]);
    pthread_mutex_unlock(&view->lock);
    return ok;
}

static void add_gauge(void *user, const struct aie_interval *interval, unsigned column, const struct aie_gauge *gauge,
                      double value)
{
    struct loader *loader = user;
    model_add(find_track(loader, column, gauge), 0,
              (struct model_item){loader->walk.run.origin + interval->start, interval->end - interval->start,
                                  .detail = llround(value * counter_steps)});
}

static void add_interval(void *user, const struct aie_interval *interval)
{
    struct loader *loader = user;
    struct model_track *track = find_track(loader, interval->unit->uc, NULL);
    size_t index = ARRAY_LAST(&loader->view->runs)->first_layer + interval->layer;
    struct shown_layer *layer = &loader->view->layers.items[index];
    int64_t origin = loader->walk.run.origin;
    struct model_place place = {track, origin + interval->start, origin + interval->end};
    const char *name = interval->reading->plan->layers.items[interval->layer].name;
    model_add(track, 0,
              (struct model_item){.start = place.start,
                                  .duration = interval->end - interval->start,
                                  .label = model_label(loader->model, name),
                                  .style = loader->verdict_styles[layer->verdict],
                                  .detail = (int64_t)index});
    if (!layer->place.track)
        layer->place = place;
}

static bool add_run(void *user, const struct aie_walked_run *run)
{
    struct loader *loader = user;
    model_add(loader->run_track, 0,
              (struct model_item){run->origin, run->length, .label = model_label(loader->model, run->title),
                                  .style = run->has_failed ? loader->failed_style : loader->run_style,
                                  .detail = (int64_t)run->reading->index});
    struct model_place place = {loader->run_track, run->origin, run->origin + run->length};
    return ARRAY_PUSH(&loader->view->tables.runs, place);
}

/* A layer's row leads to the first run that has it. */
static bool list_layers(struct view *view)
{
    const tks_aie_report *report = view->tables.report;
    for (size_t p = 0; p < report->program_count; p++) {
        const tks_aie_program *program = report->programs[p];
        for (size_t i = 0; i < program->layer_count; i++) {
            struct aie_layer_row row = {.program = program, .index = i};
            for (size_t k = 0; !row.place.track && k < program->run_count; k++)
                row.place = view->layers.items[view->runs.items[program->runs[k]].first_layer + i].place;
            if (!ARRAY_PUSH(&view->tables.layers, row))
                return false;
        }
    }
    return true;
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
    model_set_up(model, (struct model_setup){MODEL_NANOSECONDS, files, count, loader->view, .describe = describe,
                                             .free_context = free_view});
    model_set_title(model, "NPU runs");
    model_fact(model, "runs", "%zu", inventory->runs.count);
    if (inventory->runs.count > 1)
        model_note(model, MODEL_NOTE, "Runs are shown back to back, without the time between them.");
    loader->verdict_styles[TKS_AIE_COMPUTE_BOUND] = model_style(model, "bound by compute", "#59a14f", true);
    loader->verdict_styles[TKS_AIE_DDR_BOUND] = model_style(model, "bound by DDR", "#e15759", true);
    loader->verdict_styles[TKS_AIE_ON_CHIP_BOUND] = model_style(model, "bound by on-chip memory", "#f28e2b", true);
    loader->verdict_styles[TKS_AIE_INPUT_BOUND] = model_style(model, "bound by input", "#b07aa1", true);
    loader->verdict_styles[TKS_AIE_OUTPUT_BOUND] = model_style(model, "bound by output", "#9c755f", true);
    loader->verdict_styles[TKS_AIE_NO_VERDICT] = model_style(model, "no verdict", "#a0a7b0", true);
    loader->run_style = model_style(model, "run", "#4e79a7", false);
    loader->failed_style = model_style(model, "failed run", "#8b1a1a", true);
    loader->run_track = model_add_track(model, (struct model_track_spec){.kind = MODEL_SLICES, .name = "Runs"});
    return files != NULL;
}

/* Only the runs tell the device, and with it what may be assumed. */
static void add_assumptions(struct model *model, const tks_aie_report *report)
{
    if (report->stream_bits == 0)
        model_fact(model, "device", "%s", report->device);
    if (report->clock_is_unknown)
        model_fact(model, "clock", "not known; a tick is shown as 1 ns");
    else
        model_fact(model, "assumed clock", "%.10g MHz", report->clock_mhz);
    if (report->stream_bits != 0)
        model_fact(model, "assumed width", "%u bits", report->stream_bits);
}

bool aie_load(struct aie_reader *reader, struct model *model, tks_error *error)
{
    struct view *view = calloc(1, sizeof *view);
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
    tks_aie_report *report =
        aie_report_make(reader, &(tks_aie_report_options){0}, aie_walk_take_run, &loader.walk, error);
    aie_walk_free(&loader.walk);
    map_free(&loader.tracks);
    if (!report)
        return false;
    view->tables.report = report;
    if (!list_layers(view))
        return fail_memory(error);
    add_assumptions(model, report);
    if (report->synthetic)
        model_note(model, MODEL_NOTE, "Synthetic data: these results are made up, not measured.");
    if (report->guessed)
        model_note(
            model, MODEL_NOTE,
            "A guess: the script names no events or channels, so its port counters are taken as running cycles.");
    aie_add_tables(model, &view->tables);
    return true;
}
