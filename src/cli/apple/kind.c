#include "cli/apple/run.h"

static const struct flag flags[] = {
    KDEBUG_RUN_FLAG,
    KDEBUG_SYMBOLS_FLAG,
    {"--codes", FLAG_PATH, "FILE", "more event names, from a trace.codes file"},
    {"--timebase", FLAG_TEXT, "N/D", "nanoseconds per tick, for a file that does not say"},
    {0},
};

static bool set_options(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error)
{
    options->codes = flag_text(arguments, "--codes");
    options->symbols = flag_texts(arguments, "--symbols", arena, &options->symbol_count);
    if (!options->symbols)
        return fail_memory(error);
    if (!kdebug_run_from_flags(arguments, &options->run, error))
        return false;
    return kdebug_timebase_from_flags(arguments, arena, &options->timebase_numerator, &options->timebase_denominator,
                                      error);
}

const struct family_cli apple_cli = {
    .kind = TKS_TRACE_KDEBUG,
    .flags = flags,
    .set_options = set_options,
    .commands = kdebug_commands,
};
