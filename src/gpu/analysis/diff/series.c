#include "gpu/analysis/diff/series.h"

#include "gpu/analysis/explain.h"

static bool hold_all(struct gpu_roster *roster, tks_trace *trace, tks_error *error)
{
    roster->holds_all = true;
    if (!gpu_explain_all(trace, &roster->held, error))
        return false;
    return gpu_list_candidates(&roster->held, &roster->candidates) || fail_memory(error);
}

static bool survey_all(struct gpu_roster *roster, tks_trace *trace, tks_error *error)
{
    if (!gpu_require_records(trace, error) || !gpu_survey_read(&roster->survey, trace, error))
        return false;
    for (size_t i = 0; i < roster->survey.dispatches.count; i++) {
        const struct gpu_surveyed *each = &roster->survey.dispatches.items[i];
        struct gpu_candidate candidate = {each->dispatch, each->kernel, each->gpu_node, each->records == 0};
        if (each->usable && !ARRAY_PUSH(&roster->candidates, candidate))
            return fail_memory(error);
    }
    return true;
}

bool gpu_series_read(struct gpu_series *series, tks_trace *const *traces, size_t count, tks_error *error)
{
    *series = (struct gpu_series){.rosters = calloc(count, sizeof *series->rosters)};
    if (!series->rosters)
        return fail_memory(error);
    series->count = count;
    for (size_t i = 0; i < count; i++)
        if (!(gpu_has_many_dispatches(traces[i]) ? survey_all : hold_all)(&series->rosters[i], traces[i], error))
            return false;
    for (struct gpu_roster *older = series->rosters; older != series->rosters + count - 1; older++) {
        older->partners = gpu_pair_candidates(&older->candidates, gpu_series_newest(series));
        if (!older->partners)
            return fail_memory(error);
    }
    return true;
}

void gpu_series_free(struct gpu_series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        struct gpu_roster *roster = &series->rosters[i];
        free(roster->candidates.items);
        free(roster->partners);
        gpu_explanations_free(&roster->held);
        gpu_survey_free(&roster->survey);
    }
    free(series->rosters);
}

const struct gpu_explanation *gpu_roster_explain(const struct gpu_roster *roster, size_t candidate, tks_error *error)
{
    if (roster->holds_all)
        return roster->held.items[candidate];
    return gpu_survey_explain(&roster->survey, roster->candidates.items[candidate].dispatch->index, error);
}

void gpu_roster_release(const struct gpu_roster *roster, const struct gpu_explanation *explanation)
{
    if (!roster->holds_all)
        gpu_explanation_free((struct gpu_explanation *)explanation);
}

bool gpu_series_has_partner(const struct gpu_series *series, size_t candidate)
{
    for (size_t i = 0; i + 1 < series->count; i++)
        if (series->rosters[i].partners[candidate].index != GPU_NONE)
            return true;
    return false;
}

bool *gpu_series_paired(const struct gpu_series *series, size_t version)
{
    const struct gpu_roster *roster = &series->rosters[version];
    bool *is_paired = calloc(roster->candidates.count + 1, sizeof *is_paired);
    for (size_t i = 0; is_paired && i < gpu_series_newest(series)->count; i++) {
        if (!roster->partners)
            is_paired[i] = gpu_series_has_partner(series, i);
        else if (roster->partners[i].index != GPU_NONE)
            is_paired[roster->partners[i].index] = true;
    }
    return is_paired;
}

static bool explain_versions(const struct gpu_series *series, size_t candidate, struct gpu_history *history,
                             tks_error *error)
{
    for (size_t i = 0; i < series->count; i++) {
        const struct gpu_roster *roster = &series->rosters[i];
        struct gpu_partner partner = {.index = (uint32_t)candidate};
        if (roster->partners)
            partner = roster->partners[candidate];
        if (partner.index == GPU_NONE)
            continue;
        history->is_guessed |= partner.is_guessed;
        history->versions[i].explanation = gpu_roster_explain(roster, partner.index, error);
        if (!history->versions[i].explanation)
            return false;
    }
    return true;
}

bool gpu_series_compare(const struct gpu_series *series, size_t candidate, struct gpu_history *history,
                        tks_error *error)
{
    *history = (struct gpu_history){.versions = calloc(series->count, sizeof *history->versions)};
    if (!history->versions)
        return fail_memory(error);
    history->count = series->count;
    if (!explain_versions(series, candidate, history, error))
        return false;
    if (series->count > SIDES)
        return gpu_compare_history(history) || fail_memory(error);
    struct gpu_version *before = &history->versions[BEFORE], *after = &history->versions[AFTER];
    if (!before->explanation)
        return true;
    return gpu_compare_paired(before->explanation, after->explanation, history->is_guessed, &after->since_previous) ||
           fail_memory(error);
}

void gpu_series_release(const struct gpu_series *series, struct gpu_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        gpu_roster_release(&series->rosters[i], history->versions[i].explanation);
    gpu_history_free(history);
}
