#include "gpu/view/analysis.h"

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

/* The user asked for a comparison, so where no dispatch pairs up, the baseline's first with waves stands in. */
static bool compare_with_last(struct analysis *analysis)
{
    const gpu_explanations *baseline = &analysis->versions[analysis->baseline_count - 1];
    struct gpu_partner *partners = gpu_pair_dispatches(baseline, baseline + 1);
    if (!partners)
        return false;
    struct gpu_partner partner = partners[0];
    free(partners);
    if (partner.index == GPU_NONE) {
        partner.index = 0;
        while (partner.index + 1 < baseline->count && baseline->items[partner.index]->why_empty)
            partner.index++;
    }
    return gpu_compare_partners(baseline, partner, analysis->explanation, &analysis->diff);
}

static void compare(struct analysis *analysis, const struct analysis_wish *wish)
{
    size_t count = wish->baseline_count;
    analysis->versions = calloc(count + 1, sizeof *analysis->versions);
    if (!analysis->versions) {
        fail_memory(&analysis->no_diff);
        return;
    }
    analysis->baseline_count = count;
    analysis->versions[count] = (gpu_explanations){&analysis->explanation, .count = 1};
    for (size_t i = 0; i < count; i++)
        if (!gpu_explain_all(wish->baselines[i], &analysis->versions[i], &analysis->no_diff))
            return;
    bool ok = compare_with_last(analysis);
    if (ok && count > 1)
        ok = gpu_trace_histories(analysis->versions, count + 1, &analysis->histories);
    if (!ok)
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
    if (wish->is_asked_for || wish->baseline_count > 0 || wish->baseline_failure)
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
        if (wish->baseline_count > 0)
            compare(analysis, wish);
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
    gpu_histories_free(&analysis->histories);
    for (size_t i = 0; i < analysis->baseline_count; i++)
        gpu_explanations_free(&analysis->versions[i]);
    free(analysis->versions);
    gpu_explanation_free(analysis->explanation);
    map_free(&analysis->lanes);
    map_free(&analysis->first_labels);
    map_free(&analysis->drawn);
    free(analysis);
}
