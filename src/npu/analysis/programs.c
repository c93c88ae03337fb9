#include "npu/analysis/programs.h"

#include "npu/analysis/counts.h"
#include "npu/analysis/spread.h"

#include <math.h>

enum { METRICS = sizeof(struct aie_measure) / sizeof(double), TIME = 0 };

union metrics {
    struct aie_measure measure;
    double values[METRICS];
};

typedef ARRAY(double) numbers;

struct judged_layer {
    tks_aie_layer layer; /* first, so that the two share an address */
    struct aie_judgement judgement;
};

struct group {
    const char *kernel, *device;
    struct aie_rates rates;
    struct judged_layer *layers;
    struct aie_captured *captured; /* for each layer */
    size_t layer_count;
    ARRAY(size_t) runs;
    /* A row of `layer_count` values for each run that has the metric. Every run has a row of times. */
    numbers rows[METRICS];
    struct aie_counts counts;
};

struct builder {
    tks_aie_report report; /* first, so that the two share an address */
    struct arena arena;
    ARRAY(const tks_aie_run *) runs;
    ARRAY(const tks_aie_program *) programs;
};

struct gathering {
    struct builder *builder;
    struct aie_reader *reader;
    tks_aie_grouping grouping;
    unsigned stream_bits; /* as given, or 0 */
    bool has_usable_run;
    ARRAY(struct group *) groups;
    struct map by_signature;
    aie_reading_fn *also;
    void *user;
};

static struct group *find_group(struct gathering *gathering, const struct aie_reading *reading)
{
    const struct aie_plan *plan = reading->plan;
    struct arena *arena = &gathering->builder->arena;
    uint64_t key[] = {hash_bytes(plan->signature, reading->info.kernel, strlen(reading->info.kernel)),
                      plan->layers.count, aie_is_like_ve2(plan->device) ? AIE_DEVICE_VE2 : plan->device,
                      gathering->grouping == TKS_AIE_PER_RUN ? reading->index : 0};
    struct map_entry *entry = map_put(&gathering->by_signature, key, sizeof key);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct group *group = entry->value = arena_alloc(arena, sizeof *group);
    if (!group)
        return NULL;
    group->layers = arena_alloc(arena, plan->layers.count * sizeof *group->layers);
    group->captured = arena_alloc(arena, plan->layers.count * sizeof *group->captured);
    if (!group->layers || !group->captured || !ARRAY_PUSH(&gathering->groups, group))
        return NULL;
    group->kernel = reading->info.kernel;
    group->device = reading->info.device;
    group->rates = aie_rates_of(reading, gathering->stream_bits);
    group->layer_count = plan->layers.count;
    for (size_t i = 0; i < plan->layers.count; i++) {
        tks_aie_layer *layer = &group->layers[i].layer;
        layer->id = plan->layers.items[i].id;
        layer->name = arena_string(arena, plan->layers.items[i].name);
        if (!layer->name)
            return NULL;
    }
    return group;
}

static bool add_rows(struct group *group, const union metrics *layers)
{
    for (size_t metric = 0; metric < METRICS; metric++) {
        bool any = metric == TIME;
        for (size_t i = 0; !any && i < group->layer_count; i++)
            any = !isnan(layers[i].values[metric]);
        for (size_t i = 0; any && i < group->layer_count; i++)
            if (!ARRAY_PUSH(&group->rows[metric], layers[i].values[metric]))
                return false;
    }
    return true;
}

void aie_check_tallies(struct aie_reader *reader, const struct aie_reading *reading, const struct aie_tally *tallies)
{
    bool too_fast = false;
    for (size_t i = 0; i < reading->plan->layers.count; i++)
        too_fast |= tallies[i].too_fast;
    if (too_fast)
        warn(&reader->warnings, "COUNTS_EXCEED_TIME",
             "%s: a counter rose by more cycles than passed, so it was reset, or the timestamps count another clock",
             reading->info.name);
}

static bool add_to_group(struct gathering *gathering, const struct aie_reading *reading)
{
    const struct aie_plan *plan = reading->plan;
    struct group *group = find_group(gathering, reading);
    struct aie_tally *tallies = aie_tally_layers(reading);
    union metrics *layers = calloc(plan->layers.count + 1, sizeof *layers);
    bool ok = group && tallies && layers;
    for (size_t i = 0; ok && i < plan->layers.count; i++)
        aie_measure_tally(&tallies[i], group->rates, &layers[i].measure, &group->captured[i]);
    if (ok)
        aie_check_tallies(gathering->reader, reading, tallies);
    ok = ok && add_rows(group, layers) && ARRAY_PUSH(&group->runs, reading->index);
    ok = ok && aie_counts_add(&group->counts, reading, &gathering->builder->arena);
    free(tallies);
    free(layers);
    return ok;
}

static void set_assumptions(tks_aie_report *report, const struct aie_reading *reading, unsigned stream_bits)
{
    struct aie_rates rates = aie_rates_of(reading, stream_bits);
    report->device = reading->info.device;
    report->clock_mhz = rates.clock_mhz;
    report->stream_bits = rates.stream_bits;
    report->clock_is_unknown = rates.clock_is_unknown;
}

static bool gather(void *user, const struct aie_reading *reading, tks_error *error)
{
    struct gathering *gathering = user;
    struct builder *builder = gathering->builder;
    const tks_aie_run *run = arena_copy(&builder->arena, &reading->info, sizeof reading->info);
    if (!run || !ARRAY_PUSH(&builder->runs, run))
        return fail_memory(error);
    if (!gathering->has_usable_run)
        set_assumptions(&builder->report, reading, gathering->stream_bits);
    if (reading->plan && !reading->plan->script.is_idle) {
        gathering->has_usable_run = true;
        builder->report.synthetic |= reading->plan->script.synthetic;
        builder->report.guessed |= reading->plan->metadata.guessed;
        if (gathering->grouping != TKS_AIE_RUNS_ONLY && !add_to_group(gathering, reading))
            return fail_memory(error);
    }
    return !gathering->also || gathering->also(gathering->user, reading, error);
}

/* Copies the layer's known values of a metric to `scratch`, and returns how many there are. */
static size_t known_values(const struct group *group, size_t metric, size_t layer, double *scratch)
{
    size_t count = 0;
    for (size_t i = layer; i < group->rows[metric].count; i += group->layer_count)
        if (!isnan(group->rows[metric].items[i]))
            scratch[count++] = group->rows[metric].items[i];
    return count;
}

static bool find_spread(struct arena *arena, const struct group *group, size_t index, double *scratch)
{
    tks_aie_layer *layer = &group->layers[index].layer;
    struct aie_spread spread = aie_spread_of(scratch, known_values(group, TIME, index, scratch));
    layer->runs = spread.count;
    layer->seconds = spread.median;
    layer->min_seconds = spread.least;
    layer->max_seconds = spread.most;
    layer->deviation_seconds = spread.deviation;

    double limit = aie_outlier_distance(spread);
    ARRAY(size_t) outliers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < group->runs.count; i++)
        if (fabs(group->rows[TIME].items[i * group->layer_count + index] - layer->seconds) > limit)
            ok = ARRAY_PUSH(&outliers, group->runs.items[i]);
    layer->outliers = arena_copy(arena, outliers.items, outliers.count * sizeof *outliers.items);
    layer->outlier_count = outliers.count;
    free(outliers.items);
    return ok && layer->outliers;
}

static bool finish_layer(struct arena *arena, const struct group *group, size_t index, double *scratch)
{
    tks_aie_layer *layer = &group->layers[index].layer;
    const struct aie_captured *captured = &group->captured[index];
    union metrics *medians = arena_alloc(arena, sizeof *medians);
    if (!medians || !find_spread(arena, group, index, scratch))
        return false;
    for (size_t metric = 0; metric < METRICS; metric++)
        medians->values[metric] = aie_median(scratch, known_values(group, metric, index, scratch));
    aie_measure_totals(&medians->measure, captured);
    for (size_t way = 0; way < AIE_DIRECTIONS; way++) {
        const tks_aie_traffic **traffic = way == AIE_READ ? layer->read : layer->write;
        for (size_t channel = 0; channel < AIE_CHANNELS; channel++) {
            if (!captured->ports[way][channel])
                continue;
            traffic[channel] = &medians->measure.traffic[way][channel];
            traffic[TKS_AIE_BOTH_CHANNELS] = &medians->measure.traffic[way][TKS_AIE_BOTH_CHANNELS];
        }
    }
    layer->core = captured->core ? &medians->measure.core : NULL;
    char reason[AIE_REASON_BYTES];
    group->layers[index].judgement = aie_judge(&medians->measure, captured, reason);
    layer->verdict = group->layers[index].judgement.verdict;
    layer->reason = arena_string(arena, reason);
    return layer->reason != NULL;
}

static bool finish_group(struct builder *builder, struct group *group)
{
    struct arena *arena = &builder->arena;
    const tks_aie_layer **layers = arena_alloc(arena, group->layer_count * sizeof *layers);
    tks_aie_program program = {group->kernel,
                               arena_copy(arena, group->runs.items, group->runs.count * sizeof(size_t)),
                               group->runs.count,
                               layers,
                               group->layer_count,
                               .device = group->device,
                               .clock_mhz = group->rates.clock_mhz,
                               .stream_bits = group->rates.stream_bits,
                               .clock_is_unknown = group->rates.clock_is_unknown};
    const tks_aie_program *kept = arena_copy(arena, &program, sizeof program);
    if (!layers || !program.runs || !kept)
        return false;
    if (!ARRAY_PUSH(&builder->programs, kept))
        return false;
    double *scratch = calloc(group->runs.count + 1, sizeof *scratch);
    bool ok = scratch != NULL;
    aie_counts_sort(&group->counts);
    for (size_t i = 0, next_count = 0; ok && i < group->layer_count; i++) {
        tks_aie_layer *layer = &group->layers[i].layer;
        layers[i] = layer;
        ok = finish_layer(arena, group, i, scratch) &&
             aie_counts_take(&group->counts, i, &next_count, group->rates, layer, arena);
    }
    free(scratch);
    return ok;
}

tks_aie_report *aie_report_make(struct aie_reader *reader, const tks_aie_report_options *options, aie_reading_fn *also,
                                void *user, tks_error *error)
{
    struct builder *builder = calloc(1, sizeof *builder);
    if (!builder) {
        fail_memory(error);
        return NULL;
    }
    tks_aie_report *report = &builder->report;
    struct gathering gathering = {.builder = builder,
                                  .reader = reader,
                                  .grouping = options->grouping,
                                  .stream_bits = options->stream_bits,
                                  .also = also,
                                  .user = user};
    bool ok = aie_reader_read(reader, gather, &gathering, error);
    for (size_t i = 0; i < gathering.groups.count; i++) {
        struct group *group = gathering.groups.items[i];
        ok = ok && (finish_group(builder, group) || fail_memory(error));
        free(group->runs.items);
        aie_counts_free(&group->counts);
        for (size_t metric = 0; metric < METRICS; metric++)
            free(group->rows[metric].items);
    }
    free(gathering.groups.items);
    map_free(&gathering.by_signature);
    report->runs = builder->runs.items;
    report->run_count = builder->runs.count;
    report->programs = builder->programs.items;
    report->program_count = builder->programs.count;
    if (!ok)
        aie_report_free(report);
    return ok ? report : NULL;
}

const struct aie_judgement *aie_judgement_of(const tks_aie_layer *layer)
{
    return &((const struct judged_layer *)layer)->judgement;
}

static void add_channels(struct aie_captured *captured, const tks_aie_layer *layer)
{
    for (size_t channel = 0; channel < AIE_CHANNELS; channel++) {
        captured->ports[AIE_READ][channel] |= layer->read[channel] != NULL;
        captured->ports[AIE_WRITE][channel] |= layer->write[channel] != NULL;
    }
}

struct aie_captured aie_channels_of_layer(const tks_aie_layer *layer)
{
    struct aie_captured captured = {0};
    add_channels(&captured, layer);
    return captured;
}

struct aie_captured aie_channels_of_program(const tks_aie_program *program)
{
    struct aie_captured captured = {0};
    for (size_t i = 0; i < program->layer_count; i++)
        add_channels(&captured, program->layers[i]);
    return captured;
}

double aie_rate_of(const tks_aie_layer *layer, enum aie_direction way)
{
    const tks_aie_traffic *both = (way == AIE_READ ? layer->read : layer->write)[TKS_AIE_BOTH_CHANNELS];
    return both ? both->gb_per_second : NAN;
}

void aie_report_free(tks_aie_report *report)
{
    struct builder *builder = (struct builder *)report;
    free(builder->runs.items);
    free(builder->programs.items);
    arena_free(&builder->arena);
    free(builder);
}

const char *tks_aie_verdict_name(tks_aie_verdict verdict)
{
    static const char *const names[AIE_VERDICTS] = {"unknown", "compute", "DDR", "on-chip memory", "input", "output"};
    return names[verdict < COUNT_OF(names) ? verdict : 0];
}

const char *tks_aie_outcome_name(tks_aie_outcome outcome)
{
    static const char *const names[] = {"unknown", "completed", "failed", "unfinished"};
    return names[outcome < COUNT_OF(names) ? outcome : 0];
}
