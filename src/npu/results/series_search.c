#include "npu/results/series_search.h"

/* A JSON result also fits a script that reads more than it has, so that is the weaker fit. */
enum fit { FIT_NONE, FIT_LOOSE, FIT_EXACT };

static enum fit fit_of(const struct aie_match *attempt)
{
    for (size_t u = 0; u < attempt->plan->units.count; u++) {
        const struct aie_unit *unit = &attempt->plan->units.items[u];
        for (const struct aie_point *point = unit->points.items; point < unit->points.items + unit->points.count;
             point++) {
            uint32_t last = point->first_value + aie_block_of(&attempt->plan->script, point->probe)->scalar_count - 1;
            if (attempt->values[point->time] != AIE_UNFILLED && attempt->values[last] == AIE_UNFILLED)
                return FIT_LOOSE;
        }
    }
    return FIT_EXACT;
}

struct search {
    struct aie_plans *plans;
    const struct aie_progress *progress;
    const struct aie_run *run;
    const struct aie_result *result;
    struct aie_match *chosen;
    struct aie_turn turn; /* of the chosen one */
    enum fit fit;
    const char *rival;  /* a script of another kernel that fits as well */
    tks_error *problem; /* why the first that was tried does not fit, or why the search cannot go on */
};

/* Of kernels that fit alike, one that has had no result yet is the more likely. */
static bool wins_tie(const struct search *search, const struct aie_series *series)
{
    const struct aie_progress *progress = search->progress;
    bool has_begun = aie_series_has_begun(progress, search->run, series);
    if (has_begun != aie_series_has_begun(progress, search->run, search->turn.series))
        return !has_begun;
    return strcmp(series->kernel, search->turn.series->kernel) < 0;
}

/* False if the search cannot go on. */
static bool try_turn(struct search *search, struct aie_turn turn)
{
    struct aie_plans *plans = search->plans;
    const struct input *script = aie_script_of_turn(turn);
    tks_error problem = {0};
    struct aie_match attempt = {aie_plan_of_script(plans, script, &problem), script->name,
                                .kernel = turn.series->kernel};
    if (attempt.plan && aie_plans_charge(plans, attempt.plan, search->result->name, &problem))
        aie_try_plan(search->run, search->result, &attempt, &problem);
    bool is_fatal = problem.status == TKS_ERROR_MEMORY || aie_plans_are_spent(plans);
    if (is_fatal || search->problem->status == TKS_OK)
        *search->problem = problem;
    enum fit fit = attempt.values ? fit_of(&attempt) : FIT_NONE;
    bool is_tie = fit != FIT_NONE && fit == search->fit && turn.series != search->turn.series;
    if (fit > search->fit || (is_tie && wins_tie(search, turn.series))) {
        search->rival = is_tie ? search->chosen->script : NULL;
        free(search->chosen->values);
        *search->chosen = attempt;
        search->turn = turn;
        search->fit = fit;
    } else {
        search->rival = is_tie ? attempt.script : search->rival;
        free(attempt.values);
    }
    return !is_fatal;
}

/* A result that is gone makes the due script the wrong one, which shows if another fits better. */
static bool try_later_turns(struct search *search, const struct aie_series *series)
{
    struct aie_turn due = aie_due_turn(search->progress, search->run, series);
    for (size_t i = 1; i < series->scripts.count && search->fit != FIT_EXACT; i++)
        if (!try_turn(search, (struct aie_turn){series, (due.index + i) % series->scripts.count}))
            return false;
    return true;
}

static bool find_best(struct search *search)
{
    const struct aie_progress *progress = search->progress;
    const struct aie_run *run = search->run;
    const struct aie_series *known = aie_known_series(progress, run);
    if (known && !try_turn(search, aie_due_turn(progress, run, known)))
        return false;
    if (search->fit == FIT_EXACT)
        return true;
    for (const struct aie_series *series = run->series; series; series = series->next)
        if (series != known && !try_turn(search, aie_due_turn(progress, run, series)))
            return false;
    for (const struct aie_series *series = run->series; series; series = series->next)
        if (!try_later_turns(search, series))
            return false;
    return true;
}

bool aie_search_series(struct aie_plans *plans, struct aie_progress *progress, const struct aie_run *run,
                       const struct aie_result *result, struct aie_match *chosen, tks_error *error)
{
    *error = (tks_error){0};
    struct search search = {plans, progress, run, result, chosen, .problem = error};
    if (!find_best(&search) || search.fit == FIT_NONE)
        return false;
    bool lacks_place = run->series->next && run->passed_over > 0 && search.turn.series->scripts.count > 1;
    if (search.rival)
        warn(result->warnings, "SCRIPT_GUESSED", "%s fits both %s and %s; the first is a guess", result->name,
             chosen->script, search.rival);
    else if (lacks_place || search.turn.index != aie_due_turn(progress, run, search.turn.series).index)
        warn(result->warnings, "SCRIPT_GUESSED",
             "%s is read with %s, which fits it; that is a guess, since earlier results are not among those read",
             result->name, chosen->script);
    return aie_take_turn(progress, run, search.turn) || fail_memory(error);
}
