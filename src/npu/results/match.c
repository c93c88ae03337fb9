#include "npu/results/match.h"

#include "os/text_input.h"

#include <inttypes.h>

/* A range makes many probes of a few bytes, and a result may leave all of them out. */
enum { FREE_PROBES = 1 << 21, BYTES_PER_PROBE = 8, VALUES_PER_PROBE = 32 };

struct known_plan {
    struct aie_plan plan;
    tks_error failure;
};

bool aie_matcher_is_spent(const struct aie_matcher *matcher)
{
    return matcher->probes_handled > FREE_PROBES + matcher->bytes_read / BYTES_PER_PROBE;
}

static bool count_probes(struct aie_matcher *matcher, uint64_t count, const char *name, tks_error *error)
{
    matcher->probes_handled += count;
    return !aie_matcher_is_spent(matcher) ||
           fail(error, TKS_ERROR_INPUT,
                "%s: the runs have more probes than the limit of %d, plus one for each %d bytes of their files. Give "
                "--elf, which tells the lines of a range that hold no instruction",
                name, FREE_PROBES, BYTES_PER_PROBE);
}

/* Only a lack of memory gives NULL. `text` is overwritten. */
static struct known_plan *learn_plan(struct aie_matcher *matcher, const char *name, char *text, bool recovered)
{
    size_t size = strlen(text);
    struct map_entry *entry = map_put(&matcher->plans, text, size);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct known_plan *known = entry->value = calloc(1, sizeof *known);
    if (!known || !count_probes(matcher, 0, name, &known->failure))
        return known;
    matcher->bytes_read += size;
    aie_plan_make(&known->plan, name, text, recovered ? NULL : matcher->elf, matcher->warnings, &known->failure);
    known->plan.recovered = recovered;
    if (recovered)
        known->plan.device = aie_recovered_device(&known->plan.metadata);
    count_probes(matcher, known->plan.script.probes.count, name, &known->failure);
    return known;
}

static struct aie_plan *usable_plan(struct known_plan *known, tks_error *error)
{
    if (!known) {
        fail_memory(error);
        return NULL;
    }
    return error_hand_over(&known->failure, error) == TKS_OK ? &known->plan : NULL;
}

static struct aie_plan *plan_of_script(struct aie_matcher *matcher, const struct input *script, tks_error *error)
{
    struct map_entry *entry = map_put(&matcher->plans_by_name, script->name, strlen(script->name));
    if (!entry || entry->value)
        return usable_plan(entry ? entry->value : NULL, error);
    char *text = input_read_lines(*script, AIE_MAX_SCRIPT_BYTES, NULL, error);
    if (!text)
        return NULL;
    if (!*text) {
        free(text);
        fail(error, TKS_ERROR_INPUT, "%s is empty, so it is no CT script", script->name);
        return NULL;
    }
    entry->value = learn_plan(matcher, script->name, text, false);
    free(text);
    return usable_plan(entry->value, error);
}

void aie_matcher_free(struct aie_matcher *matcher)
{
    for (size_t i = 0; i < matcher->plans.capacity; i++) {
        struct known_plan *known = matcher->plans.entries[i].key ? matcher->plans.entries[i].value : NULL;
        if (known)
            aie_plan_free(&known->plan);
        free(known);
    }
    map_free(&matcher->plans);
    map_free(&matcher->plans_by_name);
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
    matcher->bytes_read += wanted;
    return window_take(&matcher->window, wanted, AIE_MAX_RESULT_BYTES, error);
}

static bool try_plan(const struct aie_run *run, const struct aie_result *result, struct aie_match *attempt,
                     tks_error *error)
{
    size_t count = attempt->plan->value_count;
    attempt->values = malloc((count + 1) * sizeof *attempt->values);
    if (!attempt->values)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        attempt->values[i] = AIE_UNFILLED;
    aie_result_fn *read = run->form == AIE_PYTHON   ? aie_read_python
                          : run->form == AIE_BUFFER ? aie_read_buffer
                                                    : aie_read_json;
    if (read(result, attempt->plan, attempt->values, error))
        return true;
    free(attempt->values);
    attempt->values = NULL;
    return false;
}

/* Only an ELF with one instance can name the layers of a result that has no script. */
static bool load_only_code(struct aie_matcher *matcher, tks_error *error)
{
    const struct aie_elf *elf = matcher->elf;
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
        plan = usable_plan(learn_plan(matcher, result->name, script.text.items, true), error);
    out_free(&script);
    return plan;
}

static bool try_recovered(struct aie_matcher *matcher, const struct aie_run *run, const struct aie_result *result,
                          struct aie_match *chosen, tks_error *error)
{
    chosen->plan = recover_plan(matcher, result, error);
    if (!chosen->plan || !try_plan(run, result, chosen, error))
        return false;
    warn(matcher->warnings, "NO_SCRIPT",
         "%s has no CT file beside it. Its own metadata is used, so its uCs and places are a guess", result->name);
    return true;
}

/* Where several scripts have the run's slot and uid, only one may fit, or the log may prefer one. */
static bool try_rivals(struct aie_matcher *matcher, const struct aie_run *run, const struct aie_result *result,
                       struct aie_match *chosen, tks_error *error)
{
    const char *rival = NULL;
    for (const struct aie_script_file *file = run->scripts; file; file = file->next) {
        struct aie_match attempt = {plan_of_script(matcher, &file->input, error), file->input.name, NULL};
        if (!attempt.plan || attempt.plan == chosen->plan || !try_plan(run, result, &attempt, error)) {
            if (error->status == TKS_ERROR_MEMORY || aie_matcher_is_spent(matcher))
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
        warn(matcher->warnings, "SCRIPT_GUESSED", "%s fits both %s and %s, which ran at once; the first is a guess",
             result->name, chosen->script, rival);
    return chosen->values != NULL;
}

static bool find_values(struct aie_matcher *matcher, const struct aie_run *run, const struct aie_result *result,
                        struct aie_match *chosen, tks_error *error)
{
    const struct input *preferred = matcher->script;
    if (!preferred && run->logged_script)
        preferred = &run->logged_script->input;
    if (preferred) {
        struct aie_match attempt = {plan_of_script(matcher, preferred, error), preferred->name, NULL};
        if (attempt.plan && try_plan(run, result, &attempt, error))
            *chosen = attempt;
        if (matcher->script || run->script_is_certain || error->status == TKS_ERROR_MEMORY)
            return chosen->values != NULL;
    }
    if (run->scripts)
        return try_rivals(matcher, run, result, chosen, error);
    if (run->form == AIE_PYTHON)
        return try_recovered(matcher, run, result, chosen, error);
    if (run->info.slot < 0)
        return fail(error, TKS_ERROR_INPUT, "%s has no slot and run in its name to find its CT file by; give --ct",
                    result->name);
    return fail(error, TKS_ERROR_INPUT,
                "%s has no CT file: aie_dtrace_ctx_%" PRId64 "_run_%" PRId64 ".ct is not beside it; give --ct",
                result->name, run->info.slot, run->info.uid);
}

static uint64_t probes_of(const struct aie_plan *plan)
{
    uint64_t count = plan->value_count / VALUES_PER_PROBE;
    for (const struct aie_unit *unit = plan->units.items; unit && unit < plan->units.items + plan->units.count; unit++)
        count += unit->points.count * (1 + unit->counters.count / VALUES_PER_PROBE);
    return count;
}

static bool match_result(struct aie_matcher *matcher, const struct aie_run *run, const struct aie_result *result,
                         struct aie_match *match, tks_error *error)
{
    if (result->size == 0)
        return fail(error, TKS_ERROR_INPUT, "%s is empty", result->name);
    if (!find_values(matcher, run, result, match, error))
        return false;
    return count_probes(matcher, probes_of(match->plan), result->name, error);
}

bool aie_match_run(struct aie_matcher *matcher, const struct aie_run *run, struct aie_match *match, tks_error *error)
{
    if (run->info.problem)
        return fail(error, TKS_ERROR_INPUT, "%s", run->info.problem);
    struct aie_result result = {.name = run->input.name, .warnings = matcher->warnings};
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
