/* A process for each dispatch, and in it a group for each engine. A cycle is written as a nanosecond. */
#include "family/timeline_sink.h"
#include "gpu/export/export.h"
#include "gpu/export/job_walk.h"
#include "gpu/read/decoded.h"

#include <inttypes.h>

enum { COUNTERS_IN_BANK = 4, MAX_BANKS = 256 };
/* The order of an engine's tracks. */
enum { RANK_OCCUPANCY = 1, RANK_LANES, RANK_OTHER_SIMD = 1 << 20, RANK_SHADER_DATA, RANK_CUS, RANK_COUNTERS };

struct lane {
    struct timeline_row waves, instructions;
};

struct engine {
    uint64_t track, occupancy, cus, counters;
    int64_t occupancy_time;
    uint64_t cu_tracks[GPU_MAX_CUS];
    struct map counter_tracks;
    struct lane lanes[TKS_GPU_LANES];
    struct timeline_row other_simd, shader_data;
    struct arena names;
};

struct timeline {
    struct gpu_walk walk;
    struct timeline_sink *sink;
    uint64_t dispatch_track;
    struct engine engine;
    uint32_t category_names[TKS_GPU_UNFINISHED + 1], categories[TKS_GPU_UNFINISHED + 1];
    uint32_t stall_key, address_key;
};

/* Memory that runs out fails the job, so any text will do. */
#define NAME(timeline, ...) or_empty(timeline, arena_format(&(timeline)->engine.names, __VA_ARGS__))

static const char *or_empty(struct timeline *timeline, const char *name)
{
    return export_has_memory(timeline->walk.job, name) ? name : "";
}

static const char *cu_name(struct timeline *timeline, unsigned cu)
{
    return NAME(timeline, "%s%s %u", cu >= 128 ? "SA1 " : "", timeline->walk.isa > AMDGPU_GFX9 ? "WGP" : "CU",
                cu % 128);
}

static struct timeline_track dispatch_process(const struct timeline *timeline, const char *name)
{
    return (struct timeline_track){
        .id = timeline->dispatch_track, .name = name, .pid = (int32_t)timeline->walk.dispatch->index + 1};
}

static void begin_dispatch(void *user)
{
    struct timeline *timeline = user;
    timeline->dispatch_track = 0;
    timeline->dispatch_track = timeline_add_track(timeline->sink, dispatch_process(timeline, NULL));
}

static void end_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct timeline *timeline = user;
    bool has_kernel = summary->kernel_count > 0;
    const char *name = NAME(timeline, "Dispatch %" PRIu64 "%s%s%s%s", summary->dispatch->number,
                            summary->dispatch->synthetic ? " (synthetic)" : "",
                            summary->load_address_guessed ? " (guessed load address)" : "", has_kernel ? ": " : "",
                            has_kernel ? summary->kernels[0] : "");
    timeline_add_track(timeline->sink, dispatch_process(timeline, name));
}

static uint64_t engine_track(struct timeline *timeline)
{
    if (!timeline->engine.track)
        timeline->engine.track = timeline_add_track(
            timeline->sink,
            (struct timeline_track){.parent = timeline->dispatch_track,
                                    .name = NAME(timeline, "Engine %u (1 ns = 1 cycle)", timeline->walk.engine),
                                    .description = "Each engine counts cycles from its own origin.",
                                    .rank = timeline->walk.engine + 1});
    return timeline->engine.track;
}

static struct timeline_track in_engine(struct timeline *timeline, const char *name, uint32_t rank, const char *unit)
{
    return (struct timeline_track){.parent = engine_track(timeline), .name = name, .rank = rank, .unit = unit};
}

static uint64_t obtain(struct timeline *timeline, uint64_t *track, const char *name, uint32_t rank, const char *unit)
{
    return *track ? *track : (*track = timeline_add_track(timeline->sink, in_engine(timeline, name, rank, unit)));
}

static struct lane *lane_of(struct timeline *timeline, const struct walk_wave *wave)
{
    struct lane *lane = &timeline->engine.lanes[wave->lane];
    if (!lane->waves.track.name) {
        uint32_t rank = RANK_LANES + 2 * (wave->simd * 256u + wave->slot);
        const char *name = NAME(timeline, "SIMD %u slot %u", wave->simd, wave->slot);
        lane->waves.track = in_engine(timeline, NAME(timeline, "%s waves", name), rank, NULL);
        lane->instructions.track = in_engine(timeline, name, rank + 1, NULL);
    }
    return lane;
}

static void intern_row(struct timeline_sink *sink, struct code_row *row)
{
    const tks_source_frame *source = row->instruction->source;
    row->name = timeline_name(sink, row->instruction->text);
    if (source)
        row->source = timeline_source(sink, source->file, source->line,
                                      source->function[0] ? source->function : row->instruction->function->name);
}

/* An operation has a flow for each counter that it raises, since different waits may retire them. */
static uint64_t flow_of(uint64_t step, unsigned counter)
{
    return step * AMDGPU_COUNTER_COUNT + counter;
}

static void add_step(void *user, const struct walk_wave *wave, const struct walk_step *step)
{
    struct timeline *timeline = user;
    const tks_gpu_record *record = step->record;
    struct code_row *row = step->row;
    struct timeline_argument arguments[2];
    uint64_t flows_from[AMDGPU_COUNTER_COUNT], flows_to[AMDGPU_COUNTER_COUNT * AMDGPU_MAX_OUTSTANDING];
    struct timeline_event event = {.name = timeline->category_names[record->category],
                                   .category = timeline->categories[record->category],
                                   .arguments = arguments,
                                   .flows_from = flows_from,
                                   .flows_to = flows_to};
    if (record->stall)
        arguments[event.argument_count++] = (struct timeline_argument){timeline->stall_key, record->stall, NULL};
    if (row) {
        if (!row->name)
            intern_row(timeline->sink, row);
        event.name = row->name;
        event.source = row->source;
        arguments[event.argument_count++] =
            (struct timeline_argument){timeline->address_key, (int64_t)row->instruction->address, NULL};
        for (unsigned left = step->raised_counters; left; left &= left - 1)
            flows_from[event.flow_from_count++] = flow_of(step->id, (unsigned)__builtin_ctz(left));
    }
    for (size_t i = 0; i < step->links.count; i++) {
        const struct amdgpu_wait_link *link = &step->links.items[i];
        if (link->certain)
            flows_to[event.flow_to_count++] = flow_of(link->operation.record, link->counter);
    }
    timeline_slice(timeline->sink, &lane_of(timeline, wave)->instructions, record->time,
                   record->time + record->duration, &event);
}

static void add_wave(void *user, const struct walk_wave *wave)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    const struct timeline_argument arguments[] = {{timeline_key(sink, "cu"), wave->cu, NULL},
                                                  {timeline_key(sink, "records"), (int64_t)wave->records, NULL}};
    timeline_slice(sink, &lane_of(timeline, wave)->waves, wave->begin, wave->end,
                   &(struct timeline_event){.name = timeline_name(sink, wave->complete ? "wave" : "unfinished wave"),
                                            .category = timeline_category(sink, "wave"),
                                            .arguments = arguments,
                                            .argument_count = COUNT_OF(arguments)});
}

static void add_occupancy(struct timeline *timeline, const tks_gpu_occupancy *event)
{
    struct engine *engine = &timeline->engine;
    struct timeline_sink *sink = timeline->sink;
    /* A reader sorts by time, and the counts hold only in the order in which they were made. */
    int64_t time = engine->occupancy_time = MAX(engine->occupancy_time, event->time);
    timeline_count(sink, obtain(timeline, &engine->occupancy, "occupancy", RANK_OCCUPANCY, "waves"), time,
                   timeline->walk.running);
    uint64_t *cu = &engine->cu_tracks[event->cu];
    if (!*cu)
        *cu = timeline_add_track(
            sink, (struct timeline_track){.parent = obtain(timeline, &engine->cus, "Occupancy by CU", RANK_CUS, NULL),
                                          .name = cu_name(timeline, event->cu),
                                          .rank = event->cu + 1u,
                                          .unit = "waves"});
    timeline_count(sink, *cu, time, timeline->walk.running_on[event->cu]);
}

static uint64_t add_counter_track(struct timeline *timeline, unsigned cu, unsigned counter)
{
    const struct att_decoded *decoded = gpu_walk_capture(&timeline->walk)->decoded;
    const char *name = decoded && counter < decoded->counter_name_count
                           ? NAME(timeline, "CU %u %s", cu, decoded->counter_names[counter])
                           : NAME(timeline, "CU %u counter %u", cu, counter);
    uint64_t group = obtain(timeline, &timeline->engine.counters, "Counters", RANK_COUNTERS, NULL);
    return timeline_add_track(timeline->sink,
                              (struct timeline_track){.parent = group,
                                                      .name = name,
                                                      .description = "A sample counts what happened before it.",
                                                      .rank = cu * MAX_BANKS * COUNTERS_IN_BANK + counter + 1,
                                                      .unit = "per sample"});
}

static void add_counters(struct timeline *timeline, const tks_gpu_counters *sample)
{
    struct map *banks = &timeline->engine.counter_tracks;
    struct map_entry *bank = map_put(banks, (uint8_t[]){sample->cu, sample->bank}, 2);
    if (bank && !bank->value)
        bank->value = arena_alloc(&banks->keys, COUNTERS_IN_BANK * sizeof(uint64_t));
    uint64_t *tracks = bank ? bank->value : NULL;
    if (!export_has_memory(timeline->walk.job, tracks))
        return;
    for (unsigned i = 0; i < COUNTERS_IN_BANK; i++) {
        tracks[i] = tracks[i] ? tracks[i] : add_counter_track(timeline, sample->cu, sample->bank * 4u + i);
        timeline_count(timeline->sink, tracks[i], sample->time, sample->counts[i]);
    }
}

static void add_shader_data(struct timeline *timeline, const tks_gpu_shader_data *data)
{
    struct timeline_sink *sink = timeline->sink;
    struct timeline_row *row = &timeline->engine.shader_data;
    row->track = in_engine(timeline, "shader data", RANK_SHADER_DATA, NULL);
    const struct timeline_argument arguments[] = {{timeline_key(sink, "value"), (int64_t)data->value, NULL},
                                                  {timeline_key(sink, "cu"), data->cu, NULL},
                                                  {timeline_key(sink, "simd"), data->simd, NULL},
                                                  {timeline_key(sink, "slot"), data->slot, NULL}};
    timeline_instant(sink, row, data->time,
                     &(struct timeline_event){.name = timeline_name(sink, "s_ttracedata"),
                                              .category = timeline_category(sink, "shader data"),
                                              .arguments = arguments,
                                              .argument_count = COUNT_OF(arguments)});
}

static void add_other_simd(struct timeline *timeline, const tks_gpu_other_simd *record)
{
    struct timeline_row *row = &timeline->engine.other_simd;
    row->track = in_engine(timeline, "other SIMD", RANK_OTHER_SIMD, NULL);
    timeline_slice(timeline->sink, row, record->time, record->time + record->cycles,
                   &(struct timeline_event){.name = timeline->category_names[MIN(record->category, TKS_GPU_UNFINISHED)],
                                            .category = timeline_category(timeline->sink, "other SIMD")});
}

static void add_event(void *user, tks_gpu_event_kind kind, const void *event)
{
    if (kind == TKS_GPU_OCCUPANCY)
        add_occupancy(user, event);
    else if (kind == TKS_GPU_COUNTERS)
        add_counters(user, event);
    else if (kind == TKS_GPU_SHADER_DATA)
        add_shader_data(user, event);
    else if (kind == TKS_GPU_OTHER_SIMD)
        add_other_simd(user, event);
}

static void forget_engine(void *user)
{
    struct engine *engine = &((struct timeline *)user)->engine;
    for (size_t i = 0; i < TKS_GPU_LANES; i++) {
        timeline_row_free(&engine->lanes[i].waves);
        timeline_row_free(&engine->lanes[i].instructions);
    }
    timeline_row_free(&engine->other_simd);
    timeline_row_free(&engine->shader_data);
    map_free(&engine->counter_tracks);
    arena_free(&engine->names);
    memset(engine, 0, sizeof *engine);
}

void gpu_walk_timeline(struct timeline_sink *sink)
{
    struct export_job *job = sink->job;
    static const struct gpu_writer writer = {.begin_dispatch = begin_dispatch,
                                             .step = add_step,
                                             .end_wave = add_wave,
                                             .event = add_event,
                                             .end_engine = forget_engine,
                                             .end_dispatch = end_dispatch,
                                             .needs_records = true};
    struct timeline *timeline = calloc(1, sizeof *timeline);
    if (!timeline) {
        fail_memory(&job->failure);
        return;
    }
    timeline->walk = (struct gpu_walk){.job = job, .writer = &writer, .user = timeline};
    timeline->sink = sink;
    for (unsigned i = 0; i < COUNT_OF(timeline->categories); i++) {
        timeline->category_names[i] = timeline_name(sink, tks_gpu_category_name(i));
        timeline->categories[i] = timeline_category(sink, tks_gpu_category_name(i));
    }
    timeline->stall_key = timeline_key(sink, "stall");
    timeline->address_key = timeline_key(sink, "vaddr");
    gpu_walk_run(&timeline->walk);
    forget_engine(timeline);
    free(timeline);
}
