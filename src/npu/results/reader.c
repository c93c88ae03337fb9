#include "npu/results/reader.h"

#include "base/text.h"
#include "npu/results/locate.h"
#include "npu/results/match.h"
#include "npu/results/pairing.h"
#include "os/folder.h"

#include <inttypes.h>

static const double DEFAULT_CLOCK_MHZ = 1250, STAND_IN_CLOCK_MHZ = 1000, MAX_CLOCK_MHZ = 100000;

/* Nothing is known of the clock of another device than VE2. */
static void choose_clock(struct aie_reader *reader, struct aie_reading *reading)
{
    enum aie_device device = reading->plan->device;
    reading->info.device = aie_device_name(device);
    if (aie_is_like_ve2(device) || reader->options.clock_mhz != 0)
        return;
    reading->clock_mhz = STAND_IN_CLOCK_MHZ;
    reading->clock_is_unknown = true;
    warn(&reader->warnings, "OTHER_DEVICE",
         "%s has the counters of %s, so VE2's clock and stream width do not apply. Times are shown as if a tick were a "
         "nanosecond; give --clock-mhz, and for bytes `aie report --stream-bits`",
         reading->plan->script.name, device == AIE_DEVICE_AIE4 ? "AIE4" : "an unknown device");
}

static bool describe_run(struct aie_reader *reader, struct aie_reading *reading)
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
            backwards += aie_increase(before, now, &ticks) && aie_runs_backwards(reading, before, now);
        }
    }
    info->seconds = aie_run_ticks(reading) / (reading->clock_mhz * 1e6);
    /* A log may know only the kernel, where the script also knows the instance. */
    if (!strchr(info->kernel, ':') && plan->script.kernel[0])
        info->kernel = arena_string(&reader->inventory.arena, plan->script.kernel);
    if (!info->kernel)
        return false;
    if (info->silent_probes > 0)
        warn(&reader->warnings, "PROBES_SILENT", "%s: %zu of %zu probes did not fire, so their layers are missing%s",
             info->name, info->silent_probes, info->probes,
             in_ranges && !plan->bound && !plan->recovered ? "; --elf tells which lines of a range hold no instruction"
                                                           : "");
    if (backwards > 0)
        warn(&reader->warnings, "OUT_OF_ORDER",
             "%s: %zu probes fired before the one that precedes them in the script, so those layers are missing",
             info->name, backwards);
    return true;
}

static bool read_run(struct aie_reader *reader, struct aie_matcher *matcher, size_t index, struct aie_match *chosen,
                     struct aie_reading *reading, tks_error *error)
{
    const struct aie_run *run = &reader->inventory.runs.items[index];
    *reading =
        (struct aie_reading){.info = run->info, .index = index, .time = run->time, .clock_mhz = reader->clock_mhz};
    if (!run->info.path) {
        warn(&reader->warnings, "NO_RESULT", "run %" PRId64 " of slot %" PRId64 " started at %s and left no result",
             run->info.uid, run->info.slot, run->info.started);
        return true;
    }
    tks_error problem = {0};
    if (aie_match_run(matcher, run, chosen, &problem)) {
        reading->plan = chosen->plan;
        reading->values = chosen->values;
        reading->info.script = chosen->script;
        if (chosen->kernel && !reading->info.kernel[0])
            reading->info.kernel = chosen->kernel;
        choose_clock(reader, reading);
        return describe_run(reader, reading) || fail_memory(error);
    }
    if (aie_plans_are_spent(&matcher->plans)) {
        error_hand_over(&problem, error);
        return false;
    }
    if (problem.status == TKS_ERROR_MEMORY)
        return fail_memory(error);
    reading->info.problem = arena_string(&reader->inventory.arena, problem.message);
    return reading->info.problem || fail_memory(error);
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
    struct aie_matcher matcher = {
        .plans = {.elf = reader->elf.name ? &reader->elf : NULL, .warnings = &reader->warnings},
        .script = reader->script.name ? &reader->script : NULL};
    for (size_t i = 0; ok && i < count; i++) {
        done += reader->inventory.runs.items[i].size;
        struct aie_match chosen = {0};
        struct aie_reading reading;
        ok = read_run(reader, &matcher, i, &chosen, &reading, error) && visit(user, &reading, error);
        if (ok && options->on_progress && !options->on_progress(options->user, done, total))
            ok = fail_stopped(error);
        free(chosen.values);
        usable += reading.plan != NULL;
        if (reading.info.problem && count > 1)
            warn(&reader->warnings, "RESULT_UNUSABLE", "%s", reading.info.problem);
        first_problem = first_problem ? first_problem : reading.info.problem;
    }
    if (ok && !matcher.script)
        aie_check_progress(&matcher.progress, &reader->warnings);
    if (!warnings_deliver(&reader->warnings, options->on_warning, options->user))
        ok = fail_memory(error);
    aie_matcher_free(&matcher);
    if (ok && usable == 0)
        return fail(error, TKS_ERROR_INPUT, "%s", first_problem ? first_problem : "there is no run");
    return ok;
}

static bool open_elf(struct aie_reader *reader, tks_error *error)
{
    const char *path = arena_string(&reader->inventory.arena, reader->options.elf);
    if (!path)
        return fail_memory(error);
    if (!aie_elf_open(&reader->elf, input_of_file(path), error))
        return false;
    if (!aie_elf_find(&reader->elf, NULL, ".dump")) {
        warn(&reader->inventory.warnings, "NO_DUMP", "%s has no .dump section, so it cannot name the layers", path);
        aie_elf_close(&reader->elf);
    }
    return true;
}

/* What is wrong with the options is said before anything about the results. */
static bool take_options(struct aie_reader *reader, tks_error *error)
{
    const tks_options *options = &reader->options;
    reader->clock_mhz = options->clock_mhz != 0 ? options->clock_mhz : DEFAULT_CLOCK_MHZ;
    if (!(reader->clock_mhz >= 1 && reader->clock_mhz <= MAX_CLOCK_MHZ))
        return fail(error, TKS_ERROR_ARGUMENT, "the clock must be from 1 to %.0f MHz", MAX_CLOCK_MHZ);
    if (options->ct && !path_is_readable(options->ct))
        return fail_errno(error, "open", options->ct);
    return !options->elf || open_elf(reader, error);
}

/* The option `ct` names the script of all runs, or a folder in which to look for that of each. */
static bool pair_runs(struct aie_reader *reader, tks_error *error)
{
    const char *given = reader->options.ct;
    if (given && path_is_folder(given)) {
        reader->script_folder = aie_locate_folder(&reader->inventory, given, error);
        if (!reader->script_folder)
            return false;
    } else if (given) {
        const char *path = arena_string(&reader->inventory.arena, given);
        if (!path)
            return fail_memory(error);
        reader->script = input_of_file(path);
    }
    return aie_pair_runs(&reader->inventory, reader->script_folder) || fail_memory(error);
}

static bool take_name(struct aie_reader *reader, const char *name, tks_error *error)
{
    char *copy = arena_string(&reader->inventory.arena, name);
    if (!copy)
        return fail_memory(error);
    text_clean(copy, strlen(copy));
    reader->name = copy;
    return true;
}

static struct aie_reader *new_reader(const char *name, const tks_options *options, tks_error *error)
{
    struct aie_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        fail_memory(error);
        return NULL;
    }
    reader->options = *options;
    if (take_name(reader, name, error) && take_options(reader, error))
        return reader;
    aie_reader_close(reader);
    return NULL;
}

struct aie_reader *aie_reader_open(const char *const *paths, size_t count, const tks_options *options, tks_error *error)
{
    struct aie_reader *reader = new_reader(paths[0], options, error);
    if (!reader)
        return NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = aie_locate_results(&reader->inventory, paths[i], error);
    if (ok && pair_runs(reader, error))
        return reader;
    aie_reader_close(reader);
    return NULL;
}

void aie_reader_close(struct aie_reader *reader)
{
    aie_elf_close(&reader->elf);
    aie_inventory_free(&reader->inventory);
    free(reader);
}
