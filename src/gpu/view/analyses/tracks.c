/* Draws the analyses on the timeline: phases, the matrix pipe with its bubbles, and loads in flight. */
#include "base/bytes.h"
#include "gpu/view/analyses/analysis.h"
#include "gpu/view/analyses/causes.h"
#include "gpu/view/load/engine.h"

#include <inttypes.h>
#include <stdio.h>

/* Places within an engine's tracks, after its lanes and before its pipes. */
enum { PLACE_BITS = 20, PHASES_PLACE = 0x8000, MATRIX_PLACE = 0x8100, IN_FLIGHT_PLACE = 0x9000 };

static const struct model_style phase_styles[PHASE_COUNT] = {
    [PHASE_PROLOGUE] = {"prologue", "#6fa8c9", true},
    [PHASE_LOOP] = {"loop", "#2f6f8f", true},
    [PHASE_BETWEEN] = {"between loops", "#a9b8c2", true},
    [PHASE_EPILOGUE] = {"epilogue", "#c98fa5", true},
};

static const struct model_style wait_bubble = {"bubble: wait", "#e8b04a", false},
                                barrier_bubble = {"bubble: barrier", "#d98a7a", false},
                                other_bubble = {"bubble: other", "#b9bec7", false};

/* A lane keeps its first wave's CU. */
static uint64_t lane_key(uint64_t tag)
{
    return tag & ~load_tag(ROLE_NONE, 0, UINT8_MAX, 0, 0);
}

static int64_t loaded_until(const struct model *model, const struct model_track *lane)
{
    if (model->coverage != MODEL_PART)
        return INT64_MAX;
    const struct series *instructions = model_series(lane, LANE_INSTRUCTIONS);
    return instructions->count > 0 ? instructions->end : INT64_MIN;
}

static bool add_lane(struct analysis *analysis, const struct model_track *lane)
{
    uint64_t key = lane_key(lane->spec.tag);
    struct map_entry *entry = map_put(&analysis->lanes, &key, sizeof key);
    if (!entry)
        return false;
    const struct lane_tracks tracks = {lane, loaded_until(analysis->model, lane), .phase_level = SIZE_MAX};
    entry->value = arena_copy(&analysis->lanes.keys, &tracks, sizeof tracks);
    return entry->value != NULL;
}

bool analysis_survey(struct analysis *analysis)
{
    struct model *model = analysis->model;
    bool ok = true;
    pthread_mutex_lock(&model->lock);
    for (size_t i = 0; ok && i < model->tracks.count; i++)
        ok = model->tracks.items[i]->spec.kind != MODEL_LANE || add_lane(analysis, model->tracks.items[i]);
    for (uint32_t label = 0; ok && label < model->labels.count; label++) {
        const tks_gpu_instruction *instruction = model->labels.items[label].instruction;
        if (!instruction)
            continue;
        uint32_t *first =
            map_index(&analysis->first_labels, &instruction->function->first_instruction, sizeof(uint32_t));
        ok = first != NULL;
        if (first)
            *first = label;
        label += instruction->function->instruction_count - 1;
    }
    pthread_mutex_unlock(&model->lock);
    return ok;
}

struct lane_tracks *analysis_lane(const struct analysis *analysis, const struct gpu_wave *wave)
{
    uint64_t key = load_tag(ROLE_LANE, wave->engine, 0, wave->simd, wave->slot);
    return map_get(&analysis->lanes, &key, sizeof key);
}

const struct model_track *analysis_lane_until(const struct analysis *analysis, const struct gpu_wave *wave, int64_t end)
{
    const struct lane_tracks *tracks = analysis_lane(analysis, wave);
    return tracks && end <= tracks->loaded_until ? tracks->lane : NULL;
}

int64_t analysis_label(const struct analysis *analysis, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_row *row = index != GPU_NONE ? &explanation->rows.items[index] : NULL;
    if (!row || !row->instruction)
        return 0;
    const uint32_t *first_index = &row->instruction->function->first_instruction;
    const uint32_t *first = map_get(&analysis->first_labels, first_index, sizeof *first_index);
    return first ? *first + (row->index - *first_index) : 0;
}

static struct model_track *add_track(struct analysis *analysis, const struct model_track *lane, unsigned place,
                                     struct model_track_spec spec)
{
    spec.group = spec.group ? spec.group : lane->spec.group;
    spec.order = lane->spec.order >> PLACE_BITS << PLACE_BITS | place;
    struct model_track *track = model_add_track(analysis->model, spec);
    model_shift_track(track, lane->shift);
    analysis->has_drawn = true;
    return track;
}

/* A track for several lanes of an engine. */
struct shared_track {
    struct model_track *track;
    size_t levels;
};

static struct model_track *add_shared_track(struct analysis *analysis, const struct model_track *lane,
                                            const struct gpu_wave *wave, bool is_phases)
{
    uint64_t tag = load_tag(is_phases ? ROLE_PHASES : ROLE_MATRIX_PIPE, wave->engine, wave->cu, 0, 0);
    if (is_phases)
        return add_track(analysis, lane, PHASES_PLACE, (struct model_track_spec){MODEL_THIN, "phases", .tag = tag});
    char name[40];
    snprintf(name, sizeof name, "SIMD %u matrix pipe", wave->simd);
    return add_track(analysis, lane, MATRIX_PLACE + wave->simd,
                     (struct model_track_spec){MODEL_SLICES, name, .tag = tag});
}

/* The engine's phases, or the matrix pipe of the wave's SIMD. NULL when memory runs out. */
static struct shared_track *shared_track(struct analysis *analysis, const struct model_track *lane,
                                         const struct gpu_wave *wave, bool is_phases)
{
    const unsigned key[] = {wave->engine, is_phases ? PHASES_PLACE : MATRIX_PLACE + wave->simd};
    struct map_entry *entry = map_put(&analysis->drawn, key, sizeof key);
    if (entry && entry->value)
        return entry->value;
    struct shared_track *shared = entry ? arena_alloc(&analysis->drawn.keys, sizeof *shared) : NULL;
    if (!shared) {
        analysis->model->out_of_memory = true;
        return NULL;
    }
    shared->track = add_shared_track(analysis, lane, wave, is_phases);
    entry->value = shared;
    return shared;
}

static int64_t style_of(struct model *model, const struct model_style *style)
{
    return model_style(model, style->name, style->color, style->in_legend);
}

static void draw_in_flight(struct analysis *analysis, struct lane_tracks *tracks, const struct gpu_wave *wave,
                           const struct gpu_mark *mark)
{
    if (!tracks->in_flight) {
        char group[60];
        snprintf(group, sizeof group, "Engine %u, loads in flight", wave->engine);
        tracks->in_flight =
            add_track(analysis, tracks->lane, IN_FLIGHT_PLACE + bits(tracks->lane->spec.order, 0, 7),
                      (struct model_track_spec){MODEL_COUNTER, tracks->lane->spec.name, group, .folded = true,
                                                .unit = "not yet waited for", .style = TKS_GPU_VMEM});
    }
    tracks->held.duration = mark->place.begin - tracks->held.start;
    if (tracks->held.detail > 0 && tracks->held.duration > 0)
        model_add(tracks->in_flight, 0, tracks->held);
    tracks->held = (struct model_item){mark->place.begin, .style = TKS_GPU_VMEM, .detail = mark->value};
}

bool analysis_draw(struct analysis *analysis, const struct gpu_explanation *explanation, const struct gpu_mark *mark)
{
    struct model *model = analysis->model;
    const struct gpu_wave *wave = &explanation->waves.items[mark->place.wave];
    struct lane_tracks *tracks = analysis_lane(analysis, wave);
    struct model_item item = {mark->place.begin, place_cycles(mark->place),
                              .detail = load_two_labels(analysis_label(analysis, explanation, mark->row),
                                                        analysis_label(analysis, explanation, mark->producer))};
    if (!tracks || (mark->kind == MARK_PHASE && mark->value == PHASE_NO_LOOP))
        return true;
    if (mark->kind == MARK_WAVE) {
        analysis_draw_causes(analysis, explanation, wave, tracks->lane);
        return !model->cancelled && !model->out_of_memory;
    }
    struct shared_track *shared =
        mark->kind == MARK_IN_FLIGHT ? NULL : shared_track(analysis, tracks->lane, wave, mark->kind == MARK_PHASE);
    if (mark->kind == MARK_IN_FLIGHT) {
        draw_in_flight(analysis, tracks, wave, mark);
    } else if (shared && mark->kind == MARK_PHASE) {
        tracks->phase_level = tracks->phase_level == SIZE_MAX ? shared->levels++ : tracks->phase_level;
        item.label = model_label(model, phase_styles[mark->value].name);
        item.style = style_of(model, &phase_styles[mark->value]);
        item.detail = load_two_labels(analysis_label(analysis, explanation, mark->row), wave->simd << 8 | wave->slot);
        model_add(shared->track, tracks->phase_level, item);
    } else if (shared && mark->kind == MARK_MATRIX) {
        item.label = model_label(
            model, explanation->rows.items[mark->row].matrix_cycles ? "busy" : "busy (a guess: unknown opcode)");
        item.style = STYLE_MATRIX;
        model_add(shared->track, 0, item);
    } else if (shared) {
        bool is_wait = mark->value >= CAUSE_WAIT_MEMORY && mark->value <= CAUSE_WAIT_OTHER;
        item.label = model_label(model, gpu_causes[mark->value].label);
        item.style = style_of(model, is_wait                        ? &wait_bubble
                                     : mark->value == CAUSE_BARRIER ? &barrier_bubble
                                                                    : &other_bubble);
        model_add(shared->track, 0, item);
    }
    return !model->cancelled && !model->out_of_memory;
}
