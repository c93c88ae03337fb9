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

/* Its tracks are added at their first use, and are 0 until then. */
struct engine {
    uint64_t track, occupancy, cu_group, counter_group;
    int64_t occupancy_time;
    uint64_t cu_tracks[GPU_MAX_CUS];
    struct map counter_tracks; /* by CU and bank: a track for each counter */
    struct lane lanes[TKS_GPU_LANES];
    struct timeline_row other_simd, shader_data;
    struct arena names; /* of tracks */
};

struct timeline {
    struct gpu_walk walk;
    struct timeline_sink *sink;
    uint64_t dispatch_track;
    struct engine engine;
    /* The sink's numbers for texts that each record needs: */
    uint32_t category_names[TKS_GPU_UNFINISHED + 1], categories[TKS_GPU_UNFINISHED + 1];
    uint32_t stall_key, address_key;
};

/* Memory that runs out fails the job, so any text will do. */
static const char *name_or_empty(struct timeline *timeline, const char *name)
{
    return export_has_memory(timeline->walk.job, name) ? name : "";
}

/* Formats a name that lasts until the engine ends. */
#define NAME(timeline, ...) name_or_empty(timeline, arena_format(&(timeline)->engine.names, __VA_ARGS__))

/* The top bit of a CU's number is its shader array. */
static const char *cu_name(struct timeline *timeline, unsigned cu)
{
    return NAME(timeline, "%s%s %u", cu >= 128 ? "SA1 " : "", timeline->walk.isa > AMDGPU_GFX9 ? "WGP" : "CU",
                cu % 128);
}

static struct timeline_track dispatch_process(const struct timeline *timeline, const char *name)
{
    uint32_t place = (uint32_t)timeline->walk.dispatch->index + 1;
    return (struct timeline_track){.id = timeline->dispatch_track, .name = name, .rank = place, .pid = (int32_t)place};
}

/* Its kernel is known only at its end, so that is when the process gets its name. */
static void begin_dispatch(void *user)
{
    struct timeline *timeline = user;
    timeline->dispatch_track = 0; /* asks for a new track */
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
    struct timeline_track process = dispatch_process(timeline, name);
    if (summary->dispatch->rank_name[0])
        process.label = summary->dispatch->rank_name;
    timeline_add_track(timeline->sink, process);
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

static struct timeline_track track_in_engine(struct timeline *timeline, const char *name, uint32_t rank,
                                             const char *unit)
{
    return (struct timeline_track){.parent = engine_track(timeline), .name = name, .rank = rank, .unit = unit};
}

static uint64_t add_track_once(struct timeline *timeline, uint64_t *track, const char *name, uint32_t rank,
                               const char *unit)
{
    if (!*track)
        *track = timeline_add_track(timeline->sink, track_in_engine(timeline, name, rank, unit));
    return *track;
}

static struct lane *lane_of(struct timeline *timeline, const struct walk_wave *wave)
{
    struct lane *lane = &timeline->engine.lanes[wave->lane];
    if (!lane->waves.track.name) {
        uint32_t rank = RANK_LANES + 2 * (wave->simd * 256u + wave->slot);
        const char *name = NAME(timeline, "SIMD %u slot %u", wave->simd, wave->slot);
        lane->waves.track = track_in_engine(timeline, NAME(timeline, "%s waves", name), rank, NULL);
        lane->instructions.track = track_in_engine(timeline, name, rank + 1, NULL);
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

static uint64_t cu_track(struct timeline *timeline, unsigned cu)
{
    struct engine *engine = &timeline->engine;
    if (!engine->cu_tracks[cu]) {
        uint64_t group = add_track_once(timeline, &engine->cu_group, "Occupancy by CU", RANK_CUS, NULL);
        struct timeline_track track = {.parent = group, .name = cu_name(timeline, cu), .rank = cu + 1, .unit = "waves"};
        engine->cu_tracks[cu] = timeline_add_track(timeline->sink, track);
    }
    return engine->cu_tracks[cu];
}

static void add_occupancy(struct timeline *timeline, const tks_gpu_occupancy *event)
{
    struct engine *engine = &timeline->engine;
    const struct gpu_walk *walk = &timeline->walk;
    /* A reader sorts by time, and the counts hold only in the order in which they were made. */
    engine->occupancy_time = MAX(engine->occupancy_time, event->time);
    uint64_t whole = add_track_once(timeline, &engine->occupancy, "occupancy", RANK_OCCUPANCY, "waves");
    timeline_count(timeline->sink, whole, engine->occupancy_time, walk->running);
    timeline_count(timeline->sink, cu_track(timeline, event->cu), engine->occupancy_time, walk->running_on[event->cu]);
}

static uint64_t add_counter_track(struct timeline *timeline, unsigned cu, unsigned counter)
{
    const struct att_decoded *decoded = gpu_walk_capture(&timeline->walk)->decoded;
    const char *name = decoded && counter < decoded->counter_name_count
                           ? NAME(timeline, "CU %u %s", cu, decoded->counter_names[counter])
                           : NAME(timeline, "CU %u counter %u", cu, counter);
    uint64_t group = add_track_once(timeline, &timeline->engine.counter_group, "Counters", RANK_COUNTERS, NULL);
    return timeline_add_track(timeline->sink,
                              (struct timeline_track){.parent = group,
                                                      .name = name,
                                                      .description = "A sample counts what happened before it.",
                                                      .rank = cu * MAX_BANKS * COUNTERS_IN_BANK + counter + 1,
                                                      .unit = "per sample"});
}

/* NULL when memory runs out. */
static uint64_t *tracks_of_bank(struct map *banks, const tks_gpu_counters *sample)
{
    const uint8_t key[] = {sample->cu, sample->bank};
    struct map_entry *bank = map_put(banks, key, sizeof key);
    if (!bank)
        return NULL;
    if (!bank->value)
        bank->value = arena_alloc(&banks->keys, COUNTERS_IN_BANK * sizeof(uint64_t));
    return bank->value;
}

static void add_counters(struct timeline *timeline, const tks_gpu_counters *sample)
{
    uint64_t *tracks = tracks_of_bank(&timeline->engine.counter_tracks, sample);
    if (!export_has_memory(timeline->walk.job, tracks))
        return;
    unsigned first_counter = sample->bank * (unsigned)COUNTERS_IN_BANK;
    for (unsigned i = 0; i < COUNTERS_IN_BANK; i++) {
        if (!tracks[i])
            tracks[i] = add_counter_track(timeline, sample->cu, first_counter + i);
        timeline_count(timeline->sink, tracks[i], sample->time, sample->counts[i]);
    }
}

static void add_shader_data(struct timeline *timeline, const tks_gpu_shader_data *data)
{
    struct timeline_sink *sink = timeline->sink;
    struct timeline_row *row = &timeline->engine.shader_data;
    row->track = track_in_engine(timeline, "shader data", RANK_SHADER_DATA, NULL);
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
    row->track = track_in_engine(timeline, "other SIMD", RANK_OTHER_SIMD, NULL);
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
    static const struct gpu_writer writer = {.begin_dispatch = begin_dispatch,
                                             .step = add_step,
                                             .end_wave = add_wave,
                                             .event = add_event,
                                             .end_engine = forget_engine,
                                             .end_dispatch = end_dispatch,
                                             .needs_records = true};
    struct timeline *timeline = calloc(1, sizeof *timeline);
    if (!timeline) {
        fail_memory(&sink->job->failure);
        return;
    }
    timeline->walk = (struct gpu_walk){.job = sink->job, .writer = &writer, .user = timeline};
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
