#include "npu/results/match.h"

#include "npu/results/names.h"
#include "os/folder.h"
#include "os/text_input.h"

#include <inttypes.h>

void aie_matcher_free(struct aie_matcher *matcher)
{
    aie_plans_free(&matcher->plans);
    aie_progress_free(&matcher->progress);
    aie_code_free(&matcher->only_code);
    if (matcher->window.name)
        window_close(&matcher->window);
    arena_free(&matcher->arena);
}

static bool open_result(struct aie_matcher *matcher, const struct aie_run *run, tks_error *error)
{
    struct window *window = &matcher->window;
    if (window->name && window->name != run->input.name)
        window_close(window);
    if (!window->name) {
        bool is_open = run->form == AIE_BUFFER ? window_open(window, run->input, error)
                                               : window_open_text(window, run->input, error);
        if (!is_open) {
            window->name = NULL;
            return false;
        }
        matcher->text_start = window_offset(window);
    }
    window_seek(window, matcher->text_start + run->offset);
    return true;
}

static char *load_result(struct aie_matcher *matcher, const struct aie_run *run, size_t *size, tks_error *error)
{
    if (!open_result(matcher, run, error))
        return NULL;
    uint64_t wanted = run->form == AIE_COALESCED ? run->size : matcher->window.file_size - matcher->text_start;
    *size = (size_t)wanted;
    matcher->plans.bytes_read += wanted;
    return window_take(&matcher->window, wanted, AIE_MAX_RESULT_BYTES, error);
}

/* Only an ELF with one instance can name the layers of a result that has no script. */
static bool load_only_code(struct aie_matcher *matcher, tks_error *error)
{
    const struct aie_elf *elf = matcher->plans.elf;
    bool is_loaded = matcher->only_code.name != NULL;
    if (is_loaded || !elf || elf->instances.count != 1)
        return true;
    if (aie_code_from_elf(&matcher->only_code, elf, elf->instances.items, AIE_KEEP_TIMESTAMPS, error))
        return true;
    aie_code_free(&matcher->only_code);
    return false;
}

static struct aie_plan *recover_plan(struct aie_matcher *matcher, const struct aie_result *result, tks_error *error)
{
    if (!load_only_code(matcher, error))
        return NULL;
    struct out script = {0};
    struct aie_plan *plan = NULL;
    if (aie_recover_script(result, &matcher->only_code, &script, error))
        plan = aie_plan_of_recovered(&matcher->plans, result->name, script.text.items, error);
    out_free(&script);
    return plan;
}

static bool try_recovered(struct aie_matcher *matcher, const struct aie_run *run, const struct aie_result *result,
                          struct aie_match *chosen, tks_error *error)
{
    chosen->plan = recover_plan(matcher, result, error);
    if (!chosen->plan || !aie_try_plan(run, result, chosen, error))
        return false;
    warn(matcher->plans.warnings, "NO_SCRIPT",
         "%s has no CT file beside it. Its own metadata is used, so its uCs and places are a guess", result->name);
    return true;
}

/* Where several scripts have the run's slot and uid, only one may fit, or the log may prefer one. */
static bool try_rivals(struct aie_matcher *matcher, const struct aie_run *run, const struct aie_result *result,
                       struct aie_match *chosen, tks_error *error)
{
    const char *rival = NULL;
    for (const struct aie_script_file *file = run->scripts; file; file = file->next) {
        struct aie_match attempt = {aie_plan_of_script(&matcher->plans, &file->input, error),
                                    .script = file->input.name};
        if (!attempt.plan || attempt.plan == chosen->plan || !aie_try_plan(run, result, &attempt, error)) {
            if (error->status == TKS_ERROR_MEMORY || aie_plans_are_spent(&matcher->plans))
                return false;
            continue;
        }
        if (chosen->values) {
            rival = attempt.script;
            free(attempt.values);
        } else {
            *chosen = attempt;
        }
    }
    if (rival && chosen->script != run->info.script)
        return fail(error, TKS_ERROR_INPUT, "%s fits both %s and %s, and no log says which made it; give --ct",
                    result->name, chosen->script, rival);
    if (rival)
        warn(matcher->plans.warnings, "SCRIPT_GUESSED",
             "%s fits both %s and %s, which ran at once; the first is a guess", result->name, chosen->script, rival);
    return chosen->values != NULL;
}

static bool find_values(struct aie_matcher *matcher, const struct aie_run *run, const struct aie_result *result,
                        struct aie_match *chosen, tks_error *error)
{
    const struct input *preferred = matcher->script;
    if (!preferred && run->logged_script)
        preferred = &run->logged_script->input;
    if (preferred) {
        struct aie_match attempt = {aie_plan_of_script(&matcher->plans, preferred, error), .script = preferred->name};
        if (attempt.plan && aie_try_plan(run, result, &attempt, error))
            *chosen = attempt;
        if (matcher->script || run->script_is_certain || error->status == TKS_ERROR_MEMORY)
            return chosen->values != NULL;
    }
    if (run->scripts && try_rivals(matcher, run, result, chosen, error)) {
        if (run->series && !preferred && !chosen->plan->script.is_idle)
            warn(result->warnings, "SCRIPT_GUESSED",
                 "%s has the name of a run, and its slot also has scripts for inferences; as a guess, the run's wins",
                 chosen->script);
        return true;
    }
    if (run->scripts && (chosen->values || !run->series || error->status == TKS_ERROR_MEMORY))
        return false;
    if (chosen->values)
        return true;
    if (run->series)
        return aie_search_series(&matcher->plans, &matcher->progress, run, result, chosen, error);
    if (run->form == AIE_PYTHON)
        return try_recovered(matcher, run, result, chosen, error);
    if (run->info.slot < 0)
        return fail(error, TKS_ERROR_INPUT, "%s has no slot and run in its name to find its CT file by; give --ct",
                    result->name);
    return fail(error, TKS_ERROR_INPUT,
                "%s has no CT file: aie_dtrace_ctx_%" PRId64 "_run_%" PRId64 ".ct is not beside it; give --ct",
                result->name, run->info.slot, run->info.uid);
}

static bool match_result(struct aie_matcher *matcher, const struct aie_run *run, const struct aie_result *result,
                         struct aie_match *match, tks_error *error)
{
    if (result->size == 0)
        return fail(error, TKS_ERROR_INPUT, "%s is empty", result->name);
    if (!find_values(matcher, run, result, match, error))
        return false;
    return aie_plans_charge(&matcher->plans, match->plan, result->name, error);
}

static bool match_run(struct aie_matcher *matcher, const struct aie_run *run, struct aie_match *match, tks_error *error)
{
    if (run->info.problem)
        return fail(error, TKS_ERROR_INPUT, "%s", run->info.problem);
    struct aie_result result = {.name = run->input.name, .warnings = matcher->plans.warnings};
    if (run->form == AIE_COALESCED)
        result.name = arena_format(&matcher->arena, "%s in %s", run->info.name, run->input.name);
    if (!result.name)
        return fail_memory(error);
    char *bytes = load_result(matcher, run, &result.size, error);
    if (!bytes)
        return false;
    result.bytes = bytes;
    bool ok = match_result(matcher, run, &result, match, error);
    free(bytes);
    return ok;
}

/* The script that the run would get if none were given, where names alone tell; or NULL. */
static const struct input *own_script(const struct aie_matcher *matcher, const struct aie_run *run)
{
    if (run->logged_script)
        return &run->logged_script->input;
    if (run->scripts)
        return run->scripts->next ? NULL : &run->scripts->input;
    const struct aie_series *series = run->series ? aie_known_series(&matcher->progress, run) : NULL;
    return series ? aie_script_of_turn(aie_due_turn(&matcher->progress, run, series)) : NULL;
}

static bool has_scripts_in_turn(const struct aie_run *run)
{
    return run->series && run->series->scripts.count > 1;
}

/* One script for all runs is wrong where their own scripts read different counters. False when memory runs out. */
static bool check_given_script(struct aie_matcher *matcher, const struct aie_run *run)
{
    const struct input *own = own_script(matcher, run);
    struct aie_inference_name name;
    bool may_have_others =
        !own && (has_scripts_in_turn(run) || aie_inference_in(path_name(matcher->script->name), &name));
    /* What is wrong with a script that is not used is of no interest. */
    struct warnings unheard = {0}, *warnings = matcher->plans.warnings;
    tks_error problem = {0};
    matcher->plans.warnings = &unheard;
    const struct aie_plan *plan = own ? aie_plan_of_script(&matcher->plans, own, &problem) : NULL;
    matcher->plans.warnings = warnings;
    warnings_free(&unheard);
    if (!matcher->first_own_plan)
        matcher->first_own_plan = plan;
    if (plan && !aie_metadata_equal(&plan->metadata, &matcher->first_own_plan->metadata))
        warn(warnings, "ONE_SCRIPT",
             "--ct reads all runs with %s, but their own scripts read different counters, so some are misread. Leave "
             "--ct out, or give it the folder of the scripts",
             matcher->script->name);
    else if (may_have_others && matcher->runs_with_given > 0)
        warn(warnings, "ONE_SCRIPT",
             "--ct reads all runs with %s. If each inference had a script of its own, as with profile_runs, the others "
             "are misread; then give --ct the folder of the scripts",
             matcher->script->name);
    matcher->runs_with_given++;
    return problem.status != TKS_ERROR_MEMORY;
}

bool aie_match_run(struct aie_matcher *matcher, const struct aie_run *run, struct aie_match *match, tks_error *error)
{
    bool ok = match_run(matcher, run, match, error);
    if (ok && matcher->script && !check_given_script(matcher, run))
        return fail_memory(error);
    /* A result that was not read with the due script has still used it up. */
    bool has_skipped_turn = (!ok || matcher->script) && run->series && !run->scripts && !run->logged_script;
    const struct aie_series *series = has_skipped_turn ? aie_known_series(&matcher->progress, run) : NULL;
    if (series && !aie_take_turn(&matcher->progress, run, aie_due_turn(&matcher->progress, run, series)))
        return fail_memory(error);
    return ok;
}
