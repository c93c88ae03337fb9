#include "gpu/analysis/engine_events.h"

#include "base/bytes.h"
#include "gpu/read/decoded.h"

enum { COUNTERS_IN_BANK = 4, FROM_TRAP_HANDLER = 2 };

static bool keep_edge(struct gpu_engine_events *kept, const tks_gpu_occupancy *event)
{
    struct gpu_wave_edge edge = {MAX(sane_time(event->time), 0), event->cu, event->simd, event->slot,
                                 event->start != 0};
    return ARRAY_PUSH(&kept->edges, edge);
}

static bool keep_neighbour(struct gpu_engine_events *kept, const tks_gpu_other_simd *event)
{
    if (event->time != sane_time(event->time))
        return true;
    return ARRAY_PUSH(&kept->neighbours, (struct gpu_neighbour){kept->engine, *event});
}

static bool keep_marker(struct gpu_engine_events *kept, const tks_gpu_shader_data *event)
{
    if (event->flags & FROM_TRAP_HANDLER)
        return true;
    return ARRAY_PUSH(&kept->markers, *event);
}

static void add_sample(struct gpu_engine_events *kept, const tks_gpu_counters *sample)
{
    if (sample->cu >= GPU_COUNTED_CUS || sample->bank >= GPU_MAX_COUNTERS / COUNTERS_IN_BANK)
        return;
    for (size_t i = 0; i < COUNTERS_IN_BANK; i++) {
        struct gpu_counter *counter = &kept->counters[sample->cu][(size_t)sample->bank * COUNTERS_IN_BANK + i];
        counter->was_sampled = true;
        counter->total += sample->counts[i];
    }
}

bool gpu_keep_events(struct gpu_engine_events *kept, tks_gpu_event_kind kind, const void *events, size_t count)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (kind == TKS_GPU_OCCUPANCY)
            ok = keep_edge(kept, (const tks_gpu_occupancy *)events + i);
        else if (kind == TKS_GPU_OTHER_SIMD)
            ok = keep_neighbour(kept, (const tks_gpu_other_simd *)events + i);
        else if (kind == TKS_GPU_SHADER_DATA)
            ok = keep_marker(kept, (const tks_gpu_shader_data *)events + i);
        else if (kind == TKS_GPU_COUNTERS)
            add_sample(kept, (const tks_gpu_counters *)events + i);
    }
    return ok;
}

static bool add_engine_time(struct gpu_explanation *explanation, struct gpu_engine_events *kept,
                            const struct gpu_wave *waves, size_t wave_count)
{
    struct gpu_engine_time engine = {.engine = kept->engine};
    if (!gpu_time_engine(&kept->edges, waves, wave_count, &engine))
        return false;
    struct gpu_occupancy *occupancy = &explanation->occupancy;
    occupancy->span = wrapping_add(occupancy->span, engine.cycles);
    occupancy->tail = wrapping_add(occupancy->tail, engine.tail);
    occupancy->idle_end = wrapping_add(occupancy->idle_end, engine.idle_end);
    occupancy->peak += engine.peak;
    occupancy->waves_queued |= engine.waves_queued;
    return ARRAY_PUSH(&explanation->engines, engine);
}

static void add_counters(struct gpu_explanation *explanation, const struct gpu_counter of_cu[GPU_MAX_COUNTERS])
{
    for (size_t i = 0; i < GPU_MAX_COUNTERS; i++) {
        explanation->counters[i].was_sampled |= of_cu[i].was_sampled;
        explanation->counters[i].total += of_cu[i].total;
    }
}

bool gpu_hand_over_events(struct gpu_run *run, struct gpu_engine_events *kept, const struct gpu_wave *waves,
                          size_t wave_count)
{
    bool is_traced[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < wave_count; i++)
        is_traced[waves[i].cu] = true;
    for (size_t cu = 0; cu < GPU_COUNTED_CUS; cu++)
        if (is_traced[cu])
            add_counters(run->explanation, kept->counters[cu]);
    for (size_t i = 0; i < kept->markers.count; i++) {
        struct gpu_marker marker = {kept->engine, kept->markers.items[i]};
        if (is_traced[marker.event.cu] && !ARRAY_PUSH(&run->markers, marker))
            return false;
    }
    if (!ARRAY_APPEND(&run->neighbours, kept->neighbours.items, kept->neighbours.count))
        return false;
    return add_engine_time(run->explanation, kept, waves, wave_count);
}

void gpu_engine_events_free(struct gpu_engine_events *kept)
{
    free(kept->edges.items);
    free(kept->neighbours.items);
    free(kept->markers.items);
}

/* A stream does not name its counters; only a ui_output folder does. */
bool gpu_name_counters(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    const tks_gpu_summary *summary = &explanation->summary;
    const char *names[GPU_MAX_COUNTERS] = {0};
    for (size_t i = 0; i < MIN(summary->counter_name_count, GPU_MAX_COUNTERS); i++)
        names[i] = summary->counter_names[i];
    const struct att_capture *capture = &run->reader->inventory.captures.items[summary->dispatch->index];
    bool needs_folder = summary->counter_events > 0 && summary->dispatch->form == TKS_GPU_RAW;
    if (needs_folder && !att_decoded_counter_names(capture, &explanation->arena, names, GPU_MAX_COUNTERS))
        return false;
    for (size_t i = 0; i < GPU_MAX_COUNTERS; i++)
        explanation->counters[i].name = names[i];
    return true;
}
