#include "apple/opening/trace.h"

#include "apple/instruments/kdebug_pass.h"
#include "os/folder.h"
#include "os/zip.h"

#include <sys/stat.h>

bool apple_recognises(const char *path, tks_error *error)
{
    return kdebug_recognises(path, error) || (error->status != TKS_ERROR_MEMORY && bundle_recognises(path, error));
}

bool apple_holds_renamed(const char *folder, tks_error *error)
{
    return kdebug_holds_renamed(folder, error) || (error->status != TKS_ERROR_MEMORY && bundle_lies_in(folder, error));
}

static bool is_of_instruments_folder(const char *folder, uint32_t run, tks_error *obstacle)
{
    if (run == 0 && kdebug_folder_holds_trace(folder, obstacle))
        return false;
    if (bundle_recognises(folder, obstacle))
        return true;
    return !kdebug_holds_renamed(folder, obstacle) && bundle_lies_in(folder, obstacle);
}

/* The raw reader can save a part of a damaged file, but would blame the format for a failed read or a broken zip. */
static bool choose_for_file(const char *path, bool *is_of_instruments, tks_error *error)
{
    tks_error obstacle = {0};
    *is_of_instruments = bundle_recognises(path, &obstacle);
    if (obstacle.status == TKS_ERROR_INPUT && !zip_is_archive(input_of_file(path), NULL))
        return true;
    return error_hand_over(&obstacle, error) == TKS_OK;
}

bool apple_choose_reader(const char *path, uint32_t run, bool *is_of_instruments, tks_error *error)
{
    tks_error obstacle = {0};
    struct stat status;
    *is_of_instruments = false;
    /* A pipe must not be looked into, and the raw reader says best why a path cannot be opened. */
    if (path_is_folder(path))
        *is_of_instruments = is_of_instruments_folder(path, run, &obstacle);
    else if (path_leading_file(path, &status) > 0 && path_is_readable(path))
        return choose_for_file(path, is_of_instruments, error);
    return obstacle.status != TKS_ERROR_MEMORY || fail_memory(error);
}

void apple_trace_close(struct apple_trace *trace)
{
    if (!trace)
        return;
    bundle_free(&trace->bundle);
    arena_free(&trace->arena);
    free(trace);
}

static bool keep_options(struct apple_trace *trace, const char *path, const tks_options *options)
{
    const char **symbols = (const char **)arena_alloc(&trace->arena, (options->symbol_count + 1) * sizeof *symbols);
    for (size_t i = 0; symbols && i < options->symbol_count; i++)
        symbols[i] = arena_string(&trace->arena, options->symbols[i]);
    trace->path = arena_string(&trace->arena, path);
    trace->options = (tks_kdebug_options){.size = sizeof trace->options,
                                          .user = options->user,
                                          .on_warning = options->on_warning,
                                          .on_progress = options->on_progress,
                                          .codes = options->codes ? arena_string(&trace->arena, options->codes) : NULL,
                                          .timebase_numerator = options->timebase_numerator,
                                          .timebase_denominator = options->timebase_denominator,
                                          .run = options->run,
                                          .symbols = symbols,
                                          .symbol_count = options->symbol_count};
    return !trace->arena.failed;
}

static bool check_raw(struct apple_trace *trace, tks_error *error)
{
    const tks_kdebug_options quiet = {.codes = trace->options.codes, .run = trace->options.run};
    tks_kdebug *pass = apple_open_pass(trace, &quiet, error);
    if (!pass)
        return false;
    trace->file = arena_string(&trace->arena, pass->source.name);
    tks_kdebug_close(pass);
    tks_error obstacle = {0};
    trace->hides_a_bundle = path_is_folder(trace->path) && bundle_recognises(trace->path, &obstacle);
    return (trace->file && obstacle.status != TKS_ERROR_MEMORY) || fail_memory(error);
}

static bool check_bundle(struct apple_trace *trace, tks_error *error)
{
    if (trace->options.timebase_numerator)
        return fail(error, TKS_ERROR_ARGUMENT, KDEBUG_NEEDS_NO_TIMEBASE);
    return bundle_find(&trace->bundle, trace->path, error) &&
           recording_choose_run(&trace->bundle, trace->options.run, &trace->options.run, error);
}

struct apple_trace *apple_trace_open(const char *path, const tks_options *options, tks_error *error)
{
    struct apple_trace *trace = calloc(1, sizeof *trace);
    if (!trace) {
        fail_memory(error);
        return NULL;
    }
    bool ok = keep_options(trace, path, options) || fail_memory(error);
    if (ok)
        ok = apple_choose_reader(path, options->run, &trace->is_of_instruments, error);
    if (ok && (trace->is_of_instruments ? check_bundle : check_raw)(trace, error))
        return trace;
    apple_trace_close(trace);
    return NULL;
}

struct recording *apple_open_recording(const struct apple_trace *trace, uint32_t run, tks_error *error)
{
    struct recording_options options = recording_options_of(&trace->options);
    options.run = run ? run : options.run;
    return recording_open(&trace->bundle, &options, error);
}

tks_kdebug *apple_open_pass(const struct apple_trace *trace, const tks_kdebug_options *options, tks_error *error)
{
    if (trace->is_of_instruments)
        return kdebug_pass_of_bundle(trace->bundle.name, &trace->bundle, options, error);
    return kdebug_pass_open((struct kdebug_location){.path = trace->path}, options, error);
}
