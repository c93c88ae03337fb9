/* The public functions that start a pass over a path or an open trace. */
#include "apple/instruments/kdebug_pass.h"
#include "apple/opening/trace.h"

tks_kdebug *tks_kdebug_open(const char *path, const tks_kdebug_options *given, tks_error *error)
{
    tks_kdebug_options options;
    if (!copy_sized(&options, sizeof options, given, error))
        return NULL;
    if (!path) {
        fail(error, TKS_ERROR_ARGUMENT, "no path was given");
        return NULL;
    }
    bool is_of_instruments;
    if (!apple_choose_reader(path, options.run, &is_of_instruments, error))
        return NULL;
    if (is_of_instruments)
        return kdebug_pass_of_bundle(path, NULL, &options, error);
    return kdebug_pass_open((struct kdebug_location){.path = path}, &options, error);
}

tks_kdebug *tks_kdebug_open_trace(const tks_trace *trace, const tks_kdebug_options *given, tks_error *error)
{
    tks_kdebug_options options;
    if (!trace_require_kind(trace, TKS_TRACE_KDEBUG, error) || !copy_sized(&options, sizeof options, given, error))
        return NULL;
    const struct apple_trace *opened = trace->state;
    const tks_kdebug_options *own = &opened->options;
    options.codes = options.codes ? options.codes : own->codes;
    options.run = options.run ? options.run : own->run;
    if (options.symbol_count == 0) {
        options.symbols = own->symbols;
        options.symbol_count = own->symbol_count;
    }
    if (!options.timebase_numerator && !options.timebase_denominator) {
        options.timebase_numerator = own->timebase_numerator;
        options.timebase_denominator = own->timebase_denominator;
    }
    if (!options.on_warning && !options.on_progress) {
        options.user = own->user;
        options.on_warning = own->on_warning;
        options.on_progress = own->on_progress;
    }
    return apple_open_pass(opened, &options, error);
}

bool tks_kdebug_is_recording(const tks_trace *trace)
{
    return trace->family->kind == TKS_TRACE_KDEBUG && ((const struct apple_trace *)trace->state)->is_of_instruments;
}
