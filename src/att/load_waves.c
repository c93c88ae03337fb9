#include "amdgpu/operands.h"
#include "att/load_engine.h"

#include <stdio.h>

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

static bool add_function(struct loader *loader, const struct amdgpu_function *function)
{
    size_t count = function->info.instruction_count;
    bool *is_matrix = arena_alloc(&loader->arena, count);
    for (size_t i = 0; is_matrix && i < count; i++)
        is_matrix[i] = amdgpu_is_matrix(function->instructions[i].text);
    return is_matrix &&
           ARRAY_PUSH(&loader->functions,
                      (struct loaded_function){function, model_add_code(loader->model, function->instructions, count),
                                               is_matrix});
}

bool load_function(struct loader *loader, const struct amdgpu_function *function, struct loaded_function *loaded)
{
    pthread_mutex_lock(&loader->lock);
    size_t at = 0;
    while (at < loader->functions.count && loader->functions.items[at].function != function)
        at++;
    bool ok = at < loader->functions.count || add_function(loader, function);
    if (ok)
        *loaded = loader->functions.items[at];
    else
        loader->model->out_of_memory = true;
    pthread_mutex_unlock(&loader->lock);
    return ok;
}

static void name_item(struct engine_load *engine, uint32_t instruction, struct model_item *item)
{
    struct loader *loader = engine->loader;
    struct loaded_function *loaded = &engine->function;
    item->label = loader->category_labels[item->style];
    if (instruction == TKS_NO_INSTRUCTION)
        return;
    if ((!loaded->function ||
         instruction - loaded->function->info.first_instruction >= loaded->function->info.instruction_count) &&
        !load_function(loader, att_reader_function_of(loader->reader, instruction), loaded))
        return;
    uint32_t index = instruction - loaded->function->info.first_instruction;
    item->label = loaded->first_label + index;
    item->style = item->style == TKS_GPU_VALU && loaded->is_matrix[index] ? STYLE_MATRIX : item->style;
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

static void add_spans(struct lane *lane, const tks_gpu_piece *piece)
{
    for (const tks_gpu_span *span = piece->spans; span < piece->spans + piece->span_count; span++) {
        if (span->cycles > 0 && span->state != TKS_GPU_EMPTY)
            model_add(
                lane->track, LANE_STATES,
                (struct model_item){lane->spans_end, span->cycles, .style = STYLE_STATES + span->state - TKS_GPU_IDLE});
        lane->spans_end = MAX(MIN(lane->spans_end + span->cycles, ATT_MAX_CLOCK), -ATT_MAX_CLOCK);
    }
}

void load_piece(struct engine_load *engine, const tks_gpu_piece *piece)
{
    struct lane *lane = &engine->lanes[piece->lane];
    if (!lane->track)
        add_lane(engine, lane, piece);
    if (piece->first)
        *lane = (struct lane){lane->track,  lane->count,  true,        piece->begin,
                              piece->begin, piece->begin, lane->count, {INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN}};
    bool overlaps = engine->loader->isa > AMDGPU_GFX9;
    for (const tks_gpu_record *record = piece->records; record < piece->records + piece->record_count; record++) {
        struct model_item item = {record->time, record->duration, record->stall, .style = record->category,
                                  .stack = overlaps ? take_sub_row(lane, record) : 0};
        name_item(engine, record->instruction, &item);
        model_add(lane->track, LANE_INSTRUCTIONS, item);
        lane->latest_end = model_item_end(&item);
    }
    lane->count += piece->record_count;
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
