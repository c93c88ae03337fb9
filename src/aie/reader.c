#include "aie/reader.h"

#include "base/text.h"
#include "base/window.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

enum { MAX_SCRIPT_BYTES = 64 << 20, MAX_CLOCK_MHZ = 100000 };

static const double DEFAULT_CLOCK_MHZ = 1250;

struct known_plan {
    struct aie_plan plan;
    tks_error failure;
};

struct attempt {
    struct aie_plan *plan;
    const char *script;
    uint32_t *values;
};

static struct aie_plan *plan_of_text(struct aie_reader *reader, const char *path, char *text, bool recovered,
                                     tks_error *error)
{
    struct map_entry *entry = map_put(&reader->plans, text, strlen(text));
    struct known_plan *known = entry ? entry->value : NULL;
    if (!known) {
        if (!entry || !(known = entry->value = calloc(1, sizeof *known))) {
            fail_memory(error);
            return NULL;
        }
        const struct aie_elf *elf = reader->elf.path && !recovered ? &reader->elf : NULL;
        aie_plan_make(&known->plan, path, text, elf, &reader->warnings, &known->failure);
        known->plan.recovered = recovered;
    }
    return report(&known->failure, error) == TKS_OK ? &known->plan : NULL;
}

static struct aie_plan *plan_of_file(struct aie_reader *reader, const char *path, tks_error *error)
{
    size_t size;
    char *text = file_read_text(path, MAX_SCRIPT_BYTES, &size, error);
    bool is_text = text && size > 0 && strlen(text) == size;
    if (text && !is_text)
        fail(error, TKS_ERROR_INPUT, "%s is %s, so it is no CT script", path, size ? "not text" : "empty");
    struct aie_plan *plan = is_text ? plan_of_text(reader, path, text, false, error) : NULL;
    free(text);
    return plan;
}

static void forget_plans(struct aie_reader *reader)
{
    for (size_t i = 0; i < reader->plans.capacity; i++) {
        struct known_plan *known = reader->plans.entries[i].key ? reader->plans.entries[i].value : NULL;
        if (known)
            aie_plan_free(&known->plan);
        free(known);
    }
    map_free(&reader->plans);
    reader->plans = (struct map){0};
}

static char *load_result(const struct aie_run *run, size_t *size, tks_error *error)
{
    struct window window;
    if (!(run->form == AIE_BUFFER ? window_open : window_open_text)(&window, run->info.path, error))
        return NULL;
    uint64_t wanted = run->form == AIE_COALESCED ? run->size : window.file_size;
    char *bytes = wanted <= AIE_MAX_RESULT_BYTES ? malloc(wanted + 1) : NULL;
    window_seek(&window, window_offset(&window) + run->offset);
    *size = 0;
    for (size_t got; bytes && *size < wanted && (got = window_fill(&window, 1)) > 0; window.at += got, *size += got)
        memcpy(bytes + *size, window.at, got = MIN(got, wanted - *size));
    if (bytes)
        bytes[*size] = '\0';
    else
        fail(error, TKS_ERROR_INPUT, "%s is too large: the limit is 1 GiB, or the free memory", run->info.path);
    window_close(&window);
    return bytes;
}

static bool try_plan(const struct aie_run *run, const struct aie_result *result, struct attempt *attempt,
                     tks_error *error)
{
    size_t count = attempt->plan->value_count;
    if (!(attempt->values = malloc((count + 1) * sizeof *attempt->values)))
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

static bool try_recovered(struct aie_reader *reader, const struct aie_run *run, const struct aie_result *result,
                          struct attempt *chosen, tks_error *error)
{
    struct out script = {0};
    const struct aie_elf *elf = &reader->elf;
    if (elf->instances.count == 1 && !reader->only_code.path &&
        !aie_code_from_elf(&reader->only_code, elf, elf->instances.items, AIE_KEEP_TIMESTAMPS, error)) {
        aie_code_free(&reader->only_code);
        return false;
    }
    bool ok = aie_recover_script(result, &reader->only_code, &script, error) &&
              (chosen->plan = plan_of_text(reader, result->name, script.text.items, true, error)) &&
              try_plan(run, result, chosen, error);
    out_free(&script);
    if (ok)
        warn(&reader->warnings, "NO_SCRIPT",
             "%s has no CT file beside it. Its own metadata is used, so its uCs and places are a guess", result->name);
    return ok;
}

/* Where several scripts have the run's slot and uid, only one may fit, or the log may prefer one. */
static bool try_rivals(struct aie_reader *reader, const struct aie_run *run, const struct aie_result *result,
                       struct attempt *chosen, tks_error *error)
{
    const char *rival = NULL;
    for (const struct aie_script_file *file = run->scripts; file; file = file->next) {
        struct attempt attempt = {plan_of_file(reader, file->path, error), file->path, NULL};
        if (!attempt.plan || attempt.plan == chosen->plan || !try_plan(run, result, &attempt, error))
            continue;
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
        warn(&reader->warnings, "SCRIPT_GUESSED", "%s fits both %s and %s, which ran at once; the first is a guess",
             result->name, chosen->script, rival);
    return chosen->values != NULL;
}

static bool find_values(struct aie_reader *reader, const struct aie_run *run, const struct aie_result *result,
                        struct attempt *chosen, tks_error *error)
{
    const char *preferred = reader->script ? reader->script : run->info.script;
    if (preferred) {
        struct attempt attempt = {plan_of_file(reader, preferred, error), preferred, NULL};
        if (attempt.plan && try_plan(run, result, &attempt, error))
            *chosen = attempt;
        if (reader->script || run->script_is_certain)
            return chosen->values != NULL;
    }
    if (run->scripts)
        return try_rivals(reader, run, result, chosen, error);
    if (run->form == AIE_PYTHON)
        return try_recovered(reader, run, result, chosen, error);
    if (run->info.slot < 0)
        return fail(error, TKS_ERROR_INPUT, "%s has no slot and run in its name to find its CT file by; give --ct",
                    result->name);
    return fail(error, TKS_ERROR_INPUT,
                "%s has no CT file: aie_dtrace_ctx_%" PRId64 "_run_%" PRId64 ".ct is not beside it; give --ct",
                result->name, run->info.slot, run->info.uid);
}

static bool read_values(struct aie_reader *reader, const struct aie_run *run, struct attempt *chosen, tks_error *error)
{
    if (run->info.problem)
        return fail(error, TKS_ERROR_INPUT, "%s", run->info.problem);
    struct aie_result result = {.name = run->info.path, .warnings = &reader->warnings};
    if (run->form == AIE_COALESCED &&
        !(result.name = arena_format(&reader->inventory.arena, "%s in %s", run->info.name, run->info.path)))
        return fail_memory(error);
    char *bytes = load_result(run, &result.size, error);
    result.bytes = bytes;
    bool ok = bytes && (result.size > 0 || fail(error, TKS_ERROR_INPUT, "%s is empty", result.name)) &&
              find_values(reader, run, &result, chosen, error);
    free(bytes);
    return ok;
}

/* A step back looks like a step of nearly 2^32. It is one if both points lie within a short run. */
static bool runs_backwards(const struct aie_reading *reading, uint32_t from, uint32_t to)
{
    const struct aie_plan *plan = reading->plan;
    uint32_t whole;
    if (to - from <= INT32_MAX || plan->start_time == AIE_NONE || plan->end_time == AIE_NONE)
        return false;
    uint32_t start = reading->values[plan->start_time];
    return aie_increase(start, reading->values[plan->end_time], &whole) && whole <= INT32_MAX &&
           from - start <= whole && to - start <= whole;
}

bool aie_interval_ticks(const struct aie_reading *reading, const struct aie_unit *unit, size_t index, uint32_t *ticks)
{
    uint32_t from = reading->values[unit->points.items[index].time];
    uint32_t to = reading->values[unit->points.items[index + 1].time];
    return aie_increase(from, to, ticks) && !runs_backwards(reading, from, to);
}

void aie_point_times(const struct aie_reading *reading, const struct aie_unit *unit, int64_t *times)
{
    uint32_t last = reading->plan->start_time == AIE_NONE ? AIE_UNFILLED : reading->values[reading->plan->start_time];
    int64_t time = 0;
    for (size_t i = 0, fired = 0; i < unit->points.count; i++) {
        uint32_t now = reading->values[unit->points.items[i].time], step;
        /* Another uC may be on its way before uC 0 has run the begin probe. */
        if (aie_increase(last, now, &step) && (fired > 0 || unit->uc == 0 || step <= INT32_MAX))
            time += runs_backwards(reading, last, now) ? -(int64_t)(last - now) : step;
        times[i] = now == AIE_UNFILLED ? -1 : MAX(time, 0);
        last = now == AIE_UNFILLED ? last : now;
        fired += now != AIE_UNFILLED;
    }
}

/* The end probe follows uC 0's last point, and the points bridge the wraps before it. */
static double run_ticks(const struct aie_reading *reading)
{
    const struct aie_plan *plan = reading->plan;
    if (plan->start_time == AIE_NONE || plan->end_time == AIE_NONE)
        return NAN;
    uint32_t whole;
    if (!aie_increase(reading->values[plan->start_time], reading->values[plan->end_time], &whole))
        return NAN;
    uint64_t bridged = 0;
    for (size_t i = 0; plan->units.count > 0 && i + 1 < plan->units.items[0].points.count; i++) {
        uint32_t ticks;
        bridged += aie_interval_ticks(reading, plan->units.items, i, &ticks) ? ticks : 0;
    }
    uint64_t wraps = bridged > whole + (uint64_t)INT32_MAX ? (bridged - whole + INT32_MAX) >> 32 : 0;
    return (double)(whole + (wraps << 32));
}

static void describe(struct aie_reader *reader, struct aie_reading *reading)
{
    const struct aie_plan *plan = reading->plan;
    tks_aie_run *info = &reading->info;
    size_t backwards = 0;
    bool in_ranges = false;
    for (size_t u = 0; u < plan->units.count; u++) {
        const struct aie_unit *unit = &plan->units.items[u];
        info->probes += unit->points.count;
        for (size_t i = 0; i < unit->points.count; i++) {
            uint32_t now = reading->values[unit->points.items[i].time], ticks;
            uint32_t before = i > 0 ? reading->values[unit->points.items[i - 1].time] : AIE_UNFILLED;
            info->silent_probes += now == AIE_UNFILLED;
            in_ranges |= now == AIE_UNFILLED && unit->points.items[i].probe->range;
            backwards += aie_increase(before, now, &ticks) && runs_backwards(reading, before, now);
        }
    }
    info->seconds = run_ticks(reading) / (reader->clock_mhz * 1e6);
    if (!strchr(info->kernel, ':') && plan->script.kernel[0]) {
        const char *kernel = arena_string(&reader->inventory.arena, plan->script.kernel);
        info->kernel = kernel ? kernel : info->kernel;
    }
    if (info->silent_probes > 0)
        warn(&reader->warnings, "PROBES_SILENT", "%s: %zu of %zu probes did not fire, so their layers are missing%s",
             info->name, info->silent_probes, info->probes,
             in_ranges && !plan->bound && !plan->recovered ? "; --elf tells which lines of a range hold no instruction"
                                                           : "");
    if (backwards > 0)
        warn(&reader->warnings, "OUT_OF_ORDER",
             "%s: %zu probes fired before the one that precedes them in the script, so those layers are missing",
             info->name, backwards);
}

static bool read_run(struct aie_reader *reader, size_t index, struct attempt *chosen, struct aie_reading *reading,
                     tks_error *error)
{
    const struct aie_run *run = &reader->inventory.runs.items[index];
    *reading = (struct aie_reading){.info = run->info, .index = index, .time = run->time};
    tks_error problem = {0};
    if (!run->info.path) {
        warn(&reader->warnings, "NO_RESULT", "run %" PRId64 " of slot %" PRId64 " started at %s and left no result",
             run->info.uid, run->info.slot, run->info.started);
    } else if (read_values(reader, run, chosen, &problem) && chosen->values) {
        reading->plan = chosen->plan;
        reading->values = chosen->values;
        reading->info.script = chosen->script;
        describe(reader, reading);
    } else if (problem.status == TKS_ERROR_MEMORY ||
               !(reading->info.problem = arena_string(&reader->inventory.arena, problem.message))) {
        return fail_memory(error);
    }
    return true;
}

bool aie_reader_read(struct aie_reader *reader, aie_reading_fn *visit, void *user, tks_error *error)
{
    const tks_options *options = &reader->options;
    const char *first_problem = NULL;
    size_t usable = 0, count = reader->inventory.runs.count;
    bool ok = true;
    uint64_t done = 0, total = 0;
    for (size_t i = 0; i < count; i++)
        total += reader->inventory.runs.items[i].size;
    warnings_copy(&reader->warnings, &reader->inventory.warnings);
    for (size_t i = 0; ok && i < count; i++) {
        done += reader->inventory.runs.items[i].size;
        struct attempt chosen = {0};
        struct aie_reading reading;
        ok = read_run(reader, i, &chosen, &reading, error) && visit(user, &reading, error) &&
             (!options->on_progress || options->on_progress(options->user, done, total) || fail_stopped(error));
        free(chosen.values);
        usable += reading.plan != NULL;
        if (reading.info.problem && count > 1)
            warn(&reader->warnings, "RESULT_UNUSABLE", "%s", reading.info.problem);
        first_problem = first_problem ? first_problem : reading.info.problem;
    }
    for (size_t i = 0; options->on_warning && i < reader->warnings.list.count; i++)
        options->on_warning(options->user, reader->warnings.list.items[i]);
    warnings_free(&reader->warnings);
    forget_plans(reader);
    return ok && (usable > 0 || fail(error, TKS_ERROR_INPUT, "%s", first_problem ? first_problem : "there is no run"));
}

static bool prepare(struct aie_reader *reader, const char *const *paths, size_t count, tks_error *error)
{
    const tks_options *options = &reader->options;
    struct arena *arena = &reader->inventory.arena;
    reader->clock_mhz = options->clock_mhz != 0 ? options->clock_mhz : DEFAULT_CLOCK_MHZ;
    if (!(reader->clock_mhz >= 1 && reader->clock_mhz <= MAX_CLOCK_MHZ))
        return fail(error, TKS_ERROR_ARGUMENT, "the clock must be from 1 to %d MHz", MAX_CLOCK_MHZ);
    const char *script = options->ct ? arena_string(arena, options->ct) : NULL;
    const char *elf = options->elf ? arena_string(arena, options->elf) : NULL;
    if ((options->ct && !script) || (options->elf && !elf))
        return fail_memory(error);
    if (script && access(script, R_OK) != 0)
        return fail_errno(error, "open", script);
    if (elf && !aie_elf_open(&reader->elf, elf, error))
        return false;
    if (elf && !aie_elf_find(&reader->elf, NULL, ".dump")) {
        warn(&reader->inventory.warnings, "NO_DUMP", "%s has no .dump section, so it cannot name the layers", elf);
        aie_elf_close(&reader->elf);
    }
    reader->script = script && !path_is_folder(script) ? script : NULL;
    for (size_t i = 0; i < count; i++)
        if (!aie_inventory_add(&reader->inventory, paths[i], error))
            return false;
    return aie_inventory_finish(&reader->inventory, reader->script ? NULL : script, error);
}

struct aie_reader *aie_reader_open(const char *const *paths, size_t count, const tks_options *options, tks_error *error)
{
    struct aie_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        fail_memory(error);
        return NULL;
    }
    reader->options = *options;
    if (prepare(reader, paths, count, error))
        return reader;
    aie_reader_close(reader);
    return NULL;
}

void aie_reader_close(struct aie_reader *reader)
{
    aie_elf_close(&reader->elf);
    aie_code_free(&reader->only_code);
    aie_inventory_free(&reader->inventory);
    free(reader);
}
