#include "gpu/view/analyses/causes.h"

#include "gpu/analysis/run.h"
#include "gpu/view/load/engine.h"

struct drawer {
    const struct analysis *analysis;
    const struct gpu_explanation *explanation;
    struct model_track *lane;
    int64_t loaded_until; /* a cause beyond it would have no instruction to select */
    /* Of the latest instruction. Labels follow each other within a function, which saves looking up each. */
    const tks_gpu_function *function;
    int64_t label_less_index;
};

static int64_t label_of(struct drawer *drawer, uint32_t row_index)
{
    const struct gpu_row *row = &drawer->explanation->rows.items[row_index];
    if (!row->instruction)
        return 0;
    if (row->instruction->function != drawer->function) {
        int64_t label = analysis_label(drawer->analysis, drawer->explanation, row_index);
        if (label == 0)
            return 0;
        drawer->function = row->instruction->function;
        drawer->label_less_index = label - row->index;
    }
    return drawer->label_less_index + row->index;
}

static void draw_part(const struct drawer *drawer, int64_t begin, int64_t end, unsigned cause, int64_t label,
                      int64_t producer)
{
    if (end > begin && end <= drawer->loaded_until)
        model_add(
            drawer->lane, LANE_CAUSES,
            (struct model_item){begin, end - begin, .label = label, .style = STYLE_CAUSES + cause, .detail = producer});
}

static void draw_step(struct drawer *drawer, const struct gpu_wave *wave, const struct gpu_step *step)
{
    struct gpu_parts parts = step_parts(drawer->explanation, wave, step);
    const struct gpu_link *link = step_link(drawer->explanation, step);
    int64_t producer = link && link->producer != GPU_NONE ? label_of(drawer, link->producer) : 0;
    int64_t label = label_of(drawer, step->row);
    /* An s_nop, for one, stalls and issues for the same cause, and is then one bar. */
    if (parts.causes[PART_STALL] == parts.causes[PART_ISSUE])
        parts.times[PART_ISSUE] = parts.times[PART_COUNT];
    draw_part(drawer, parts.times[PART_GAP], parts.times[PART_STALL], parts.causes[PART_GAP], 0, 0);
    draw_part(drawer, parts.times[PART_STALL], parts.times[PART_ISSUE], parts.causes[PART_STALL], label, producer);
    draw_part(drawer, parts.times[PART_ISSUE], parts.times[PART_COUNT], parts.causes[PART_ISSUE], label, 0);
}

void analysis_draw_causes(struct analysis *analysis, const struct gpu_explanation *explanation,
                          const struct gpu_wave *wave, const struct model_track *lane)
{
    struct drawer drawer = {analysis, explanation, .lane = analysis->model->tracks.items[lane->id],
                            .loaded_until = analysis_lane(analysis, wave)->loaded_until};
    const struct gpu_step *last = wave->steps + wave->step_count - 1;
    analysis->has_drawn = true;
    draw_part(&drawer, wave->begin, wave->steps->tried, CAUSE_LAUNCH, 0, 0);
    for (const struct gpu_step *step = wave->steps; step <= last; step++)
        draw_step(&drawer, wave, step);
    draw_part(&drawer, step_end(last), wave->end, CAUSE_EXIT, 0, 0);
}
