#include "gpu/view/analysis.h"

#include "base/text.h"

/* Up to here the analyses take a fraction of a second, and so are part of loading. */
enum { MAX_UNASKED_RECORDS = 2000000 };

static bool keep_explanation(void *user, struct gpu_explanation *explanation)
{
    ((struct analysis *)user)->explanation = explanation;
    return true;
}

static bool draw(void *user, const struct gpu_explanation *explanation, const struct gpu_mark *mark)
{
    return analysis_draw(user, explanation, mark);
}

/* The baseline's first dispatch of the same kernel, else its first with waves. */
static const struct gpu_explanation *counterpart(const struct analysis *analysis)
{
    const struct gpu_explanation *found = NULL;
    for (size_t i = 0; i < analysis->baselines.count; i++) {
        const struct gpu_explanation *each = analysis->baselines.items[i];
        if (!each->why_empty && text_equal(gpu_kernel_of(each), gpu_kernel_of(analysis->explanation)))
            return each;
        if (!found || (found->why_empty && !each->why_empty))
            found = each;
    }
    return found;
}

static void compare(struct analysis *analysis, tks_trace *baseline)
{
    analysis->has_baseline = true;
    if (!gpu_explain_all(baseline, &analysis->baselines, &analysis->no_diff))
        return;
    if (!gpu_compare(counterpart(analysis), analysis->explanation, &analysis->diff))
        fail_memory(&analysis->no_diff);
}

static size_t count_records(struct model *model)
{
    size_t count = 0;
    pthread_mutex_lock(&model->lock);
    for (size_t i = 0; i < model->tracks.count; i++)
        if (model->tracks.items[i]->spec.kind == MODEL_LANE)
            count += model_series(model->tracks.items[i], LANE_INSTRUCTIONS)->count;
    pthread_mutex_unlock(&model->lock);
    return count;
}

static bool is_wanted(struct model *model, const struct analysis_wish *wish)
{
    if (wish->is_asked_for || wish->baseline || wish->baseline_failure)
        return true;
    return !model->item_limit && count_records(model) <= MAX_UNASKED_RECORDS;
}

void *analysis_run(tks_trace *trace, struct model *model, const struct analysis_wish *wish)
{
    if (!is_wanted(model, wish))
        return NULL;
    struct analysis *analysis = calloc(1, sizeof *analysis);
    if (analysis)
        analysis->model = model;
    struct gpu_explain_request request = {tks_gpu_dispatch_at(trace, wish->view), analysis, keep_explanation, draw};
    if (!analysis || !analysis_survey(analysis)) {
        model->out_of_memory = true;
    } else if (gpu_explain(trace, &request, &analysis->failure)) {
        if (wish->baseline)
            compare(analysis, wish->baseline);
        else if (wish->baseline_failure)
            analysis->no_diff = *wish->baseline_failure;
    } else if (model->cancelled && !analysis->has_drawn) {
        analysis_free(analysis);
        return NULL;
    } else if (analysis->failure.status != TKS_ERROR_INPUT) {
        model_note(model, MODEL_WARNING, "The analyses are missing: %s", analysis->failure.message);
    }
    return analysis;
}

void analysis_free(void *result)
{
    struct analysis *analysis = result;
    gpu_diff_free(&analysis->diff);
    gpu_explanations_free(&analysis->baselines);
    gpu_explanation_free(analysis->explanation);
    map_free(&analysis->lanes);
    map_free(&analysis->first_labels);
    map_free(&analysis->drawn);
    free(analysis);
}
