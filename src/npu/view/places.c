/* A report's figures are medians over runs. This finds the run on the timeline that shows such a figure best. */
#include "npu/report/links.h"
#include "npu/view/view.h"

#include <math.h>

/* A run that finished near the median, or else the one that came furthest. */
static struct model_place typical_run(const struct aie_view *view, size_t program_index)
{
    const tks_aie_program *program = view->timing.report->programs[program_index];
    struct aie_spread time = view->timing.times[program_index];
    struct model_place best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < program->run_count; i++) {
        const struct shown_run *run = &view->runs.items[program->runs[i]];
        double distance =
            time.count > 0 ? fabs(run->seconds - time.median) : (double)(run->place.start - run->place.end);
        if (distance < least) {
            least = distance;
            best = run->place;
        }
    }
    return best;
}

/* A run's own counters may give another verdict than all runs together, and its slice would then belie the report. */
static bool is_more_typical(const struct shown_layer *layer, const struct shown_layer *other)
{
    const tks_aie_layer *joined = layer->joined;
    if (layer->is_outlier != other->is_outlier)
        return other->is_outlier;
    bool agrees = layer->verdict == joined->verdict;
    if (agrees != (other->verdict == joined->verdict))
        return agrees;
    return fabs(layer->seconds - joined->seconds) < fabs(other->seconds - joined->seconds);
}

static struct model_place best_layer(const struct aie_view *view, const tks_aie_program *program, uint32_t index,
                                     bool wants_slowest)
{
    const struct shown_layer *best = NULL;
    for (size_t i = 0; i < program->run_count; i++) {
        const struct shown_layer *layer = aie_shown_layer(view, program->runs[i], index);
        if (!layer->place.track || isnan(layer->seconds))
            continue;
        if (!best || (wants_slowest ? layer->seconds > best->seconds : is_more_typical(layer, best)))
            best = layer;
    }
    return best ? best->place : (struct model_place){0};
}

struct model_place aie_place_of(const struct aie_view *view, size_t program, uint32_t layer, int64_t run)
{
    const tks_aie_report *report = view->timing.report;
    /* A diff reads the files again, and they may have changed since. */
    if (program >= report->program_count)
        return (struct model_place){0};
    if (layer == AIE_WHOLE_RUN)
        return typical_run(view, program);
    if (layer >= report->programs[program]->layer_count)
        return (struct model_place){0};
    if (run >= 0)
        return aie_shown_layer(view, (size_t)run, layer)->place;
    return best_layer(view, report->programs[program], layer, run == AIE_SLOWEST_RUN);
}
