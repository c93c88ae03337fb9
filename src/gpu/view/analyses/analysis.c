#include "gpu/view/analyses/analysis.h"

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

static bool compare_with_older(struct analysis *analysis)
{
    size_t count = analysis->baseline_count;
    analysis->older_diffs = calloc(count, sizeof *analysis->older_diffs);
    if (!analysis->older_diffs || !gpu_trace_histories(analysis->versions, count + 1, &analysis->histories))
        return false;
    for (size_t i = 0; i + 1 < count; i++) {
        const struct gpu_explanation *older = analysis->histories.items->versions[i].explanation;
        if (older && !gpu_compare(older, analysis->explanation, &analysis->older_diffs[i]))
            return false;
    }
    return true;
}

const struct gpu_diff *analysis_diff_against(const struct analysis *analysis, size_t version)
{
    if (analysis->no_diff.status || version == 0 || version > analysis->baseline_count)
        return NULL;
    bool is_last = version == analysis->baseline_count;
    const struct gpu_diff *diff = is_last ? &analysis->diff : &analysis->older_diffs[version - 1];
    return gpu_was_compared(diff) && !diff->why_not ? diff : NULL;
}

static bool set_side_by_side(struct analysis *analysis)
{
    analysis->columns = calloc(analysis->baseline_count, sizeof *analysis->columns);
    if (!analysis->columns)
        return false;
    for (size_t i = 0; i < analysis->baseline_count; i++) {
        const struct gpu_diff *diff = analysis_diff_against(analysis, i + 1);
        if (diff && !gpu_set_side_by_side(diff, &analysis->columns[i]))
            return false;
    }
    return true;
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
    for (size_t i = 0; i + 1 < count; i++)
        if (!gpu_explain_all(wish->baselines[i], &analysis->versions[i], &analysis->no_diff))
            return;
    if (!gpu_explain_all_with_excerpts(wish->baselines[count - 1], &analysis->versions[count - 1], &analysis->no_diff))
        return;
    bool ok = compare_with_last(analysis);
    if (ok && count > 1)
        ok = compare_with_older(analysis);
    if (!ok || !set_side_by_side(analysis))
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
    struct gpu_explain_request request = {tks_gpu_dispatch_at(trace, wish->view), analysis, keep_explanation, draw,
                                          .wants_excerpts = true};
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

void analysis_write_link(struct json_writer *json, const struct analysis *analysis, uint32_t row,
                         struct gpu_place place)
{
    const struct gpu_explanation *explanation = analysis->explanation;
    int64_t label = analysis_label(analysis, explanation, row);
    const struct model_track *lane =
        place_cycles(place) > 0 ? analysis_lane_until(analysis, &explanation->waves.items[place.wave], place.end)
                                : NULL;
    if (!label && !lane)
        return;
    jw_object(json, "link");
    if (label)
        jw_i64(json, "label", label);
    if (lane) {
        jw_object(json, "place");
        jw_u64(json, "track", lane->id);
        jw_i64(json, "from", place.begin + lane->shift);
        jw_i64(json, "to", place.end + lane->shift);
        jw_end_object(json);
    }
    jw_end_object(json);
}

void analysis_free(void *result)
{
    struct analysis *analysis = result;
    gpu_diff_free(&analysis->diff);
    gpu_histories_free(&analysis->histories);
    for (size_t i = 0; i < analysis->baseline_count; i++) {
        if (analysis->older_diffs)
            gpu_diff_free(&analysis->older_diffs[i]);
        if (analysis->columns)
            gpu_side_by_side_free(&analysis->columns[i]);
        gpu_explanations_free(&analysis->versions[i]);
    }
    free(analysis->older_diffs);
    free(analysis->columns);
    free(analysis->versions);
    gpu_explanation_free(analysis->explanation);
    map_free(&analysis->lanes);
    map_free(&analysis->first_labels);
    map_free(&analysis->drawn);
    free(analysis);
}
