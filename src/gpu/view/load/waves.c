/* Fills a lane for each wave slot, with its instructions, states and waves. */
#include "gpu/view/load/engine.h"

#include <stdio.h>

/* A relayed piece lies in another processor's cache. */
enum { READ_AHEAD_BYTES = 4096 };

static void add_pipes(struct engine_load *engine, unsigned simd)
{
    static const struct {
        const char *name;
        int64_t style;
    } pipes[] = {{"matrix", STYLE_MATRIX}, {"VALU", TKS_GPU_VALU}, {"VMEM", TKS_GPU_VMEM},
                 {"LDS", TKS_GPU_LDS},     {"SALU", TKS_GPU_SALU}, {"SMEM", TKS_GPU_SMEM}};
    if (engine->simds_with_pipes >> simd & 1)
        return;
    engine->simds_with_pipes |= 1u << simd;
    for (unsigned i = 0; i < COUNT_OF(pipes); i++) {
        char name[40];
        snprintf(name, sizeof name, "sm%u %s", simd, pipes[i].name);
        load_add_track(
            engine, SECTION_PIPES, simd * 8 + i,
            (struct model_track_spec){MODEL_LOAD, name, .style = pipes[i].style, .pool = load_pool(engine, simd)});
    }
}

static void add_lane(struct engine_load *engine, struct lane *lane, const tks_gpu_piece *piece)
{
    char name[40];
    if (engine->loader->isa > AMDGPU_GFX9)
        snprintf(name, sizeof name, "slot %u", piece->slot);
    else
        snprintf(name, sizeof name, "sm%u sl%u", piece->simd, piece->slot);
    engine->traced_cu = piece->cu;
    engine->traced_simd = piece->simd;
    engine->has_lanes = true;
    lane->track = load_add_track(
        engine, SECTION_WAVES, piece->lane,
        (struct model_track_spec){MODEL_LANE, name, .pool = load_pool(engine, piece->simd % 4),
                                  .tag = load_tag(ROLE_LANE, engine->number, piece->cu, piece->simd, piece->slot)});
    add_pipes(engine, piece->simd % 4);
}

/* On RDNA a record lasts as long as it executes, so records overlap. Each takes the first sub-row that is free when it
 * issues. On gfx9 the rare overlaps of a few cycles are not worth a taller row. */
static int64_t take_sub_row(struct lane *lane, const tks_gpu_record *record)
{
    int64_t issue = record->time + (record->category == TKS_GPU_IMMED ? 0 : record->stall);
    size_t row = 0;
    while (row + 1 < COUNT_OF(lane->stack_ends) && lane->stack_ends[row] > issue)
        row++;
    lane->stack_ends[row] = record->time + record->duration;
    return (int64_t)row;
}

static void close_wave(struct engine_load *engine, struct lane *lane, int64_t end)
{
    model_add(lane->track, LANE_WAVES,
              (struct model_item){lane->wave_begin, MAX(end - lane->wave_begin, 0), .label = engine->loader->wave_label,
                                  .style = STYLE_WAVE, .detail = (int64_t)lane->wave_first});
    lane->in_wave = false;
}

/* Fills the columns from `at` on, as long as the records' instructions have looks. Returns where it stopped. */
static size_t fill_known(const struct engine_load *engine, struct lane *lane, const tks_gpu_record *records,
                         struct item_columns to, size_t at)
{
    const struct instruction_look *looks = engine->looks.items;
    size_t look_count = engine->looks.count;
    int64_t busy = lane->busy_until;
    for (; at < to.count; at++) {
        tks_gpu_record record = records[at];
        prefetch(&records[at], READ_AHEAD_BYTES);
        if (UNLIKELY(record.instruction >= look_count || !looks[record.instruction].label))
            break;
        struct instruction_look look = looks[record.instruction];
        to.start[at] = record.time;
        to.duration[at] = record.duration;
        to.stall[at] = record.stall;
        to.label[at] = look.label;
        to.style[at] = record.category == look.own.category ? look.own.style : record.category;
        to.detail[at] = MAX(record.time, busy) - busy;
        busy = MAX(busy, record.time + record.duration);
    }
    lane->busy_until = busy;
    return at;
}

static void fill_instructions(struct engine_load *engine, struct lane *lane, const tks_gpu_record *records,
                              struct item_columns to)
{
    for (size_t at = 0; at < to.count;) {
        at = fill_known(engine, lane, records, to, at);
        if (at == to.count)
            break;
        const tks_gpu_record *record = &records[at];
        if (record->instruction != TKS_NO_INSTRUCTION && load_looks(engine, record->instruction))
            continue;
        to.start[at] = record->time;
        to.duration[at] = record->duration;
        to.stall[at] = record->stall;
        to.label[at] = engine->loader->category_labels[record->category];
        to.style[at] = record->category;
        to.detail[at++] = 0;
    }
    for (size_t i = 0; engine->loader->isa > AMDGPU_GFX9 && i < to.count; i++)
        to.stack[i] = take_sub_row(lane, &records[i]);
    lane->latest_end = item_end(to.start[to.count - 1], to.duration[to.count - 1]);
}

static void add_instructions(struct engine_load *engine, struct lane *lane, const tks_gpu_piece *piece)
{
    for (size_t done = 0; done < piece->record_count;) {
        struct item_columns room = model_room(lane->track, LANE_INSTRUCTIONS, piece->record_count - done);
        if (room.count == 0)
            break;
        fill_instructions(engine, lane, piece->records + done, room);
        model_add_filled(lane->track, LANE_INSTRUCTIONS, room.count);
        done += room.count;
    }
    lane->count += piece->record_count;
}

static void add_spans(struct lane *lane, const tks_gpu_piece *piece)
{
    const tks_gpu_span *span = piece->spans;
    int64_t time = lane->spans_end;
    for (size_t left = piece->span_count; left > 0;) {
        struct item_columns room = model_room(lane->track, LANE_STATES, left);
        if (room.count == 0)
            break;
        size_t filled = 0;
        for (; left > 0 && filled < room.count; left--, span++) {
            prefetch(span, READ_AHEAD_BYTES);
            int64_t cycles = span->cycles, state = span->state;
            room.start[filled] = time;
            room.duration[filled] = cycles;
            room.style[filled] = STYLE_STATES + state - TKS_GPU_IDLE;
            filled += cycles > 0 && state != TKS_GPU_EMPTY;
            time = wrapping_add(time, cycles);
            if (UNLIKELY(time > ATT_MAX_CLOCK || time < -ATT_MAX_CLOCK))
                time = time > 0 ? ATT_MAX_CLOCK : -ATT_MAX_CLOCK;
        }
        model_add_filled(lane->track, LANE_STATES, filled);
    }
    lane->spans_end = time;
}

void load_piece(struct engine_load *engine, const tks_gpu_piece *piece)
{
    struct lane *lane = &engine->lanes[piece->lane];
    if (!lane->track)
        add_lane(engine, lane, piece);
    if (piece->first)
        *lane = (struct lane){.track = lane->track,
                              .count = lane->count,
                              .in_wave = true,
                              .wave_begin = piece->begin,
                              .latest_end = piece->begin,
                              .spans_end = piece->begin,
                              .busy_until = piece->begin,
                              .wave_first = lane->count,
                              .stack_ends = {INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN}};
    add_instructions(engine, lane, piece);
    add_spans(lane, piece);
    if (piece->last)
        close_wave(engine, lane, piece->end);
}

void load_close_waves(struct engine_load *engine)
{
    for (struct lane *lane = engine->lanes; lane < engine->lanes + TKS_GPU_LANES; lane++)
        if (lane->in_wave)
            close_wave(engine, lane, lane->latest_end);
}
