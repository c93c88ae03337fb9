#include "cli/apple/run.h"

static const struct flag flags[] = {
    {"--codes", FLAG_PATH, "FILE", "more event names, from a trace.codes file"},
    {"--timebase", FLAG_TEXT, "N/D", "nanoseconds per tick, for a file that does not say"},
    {0},
};

static bool set_options(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error)
{
    (void)arena;
    (void)error;
    options->codes = flag_text(arguments, "--codes");
    return true;
}

static tks_status print_info(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    return kdebug_report_on(trace, arguments, TKS_KDEBUG_INFO, error);
}

static tks_status print_stats(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    return kdebug_report_on(trace, arguments, TKS_KDEBUG_STATS, error);
}

const struct cli_kind kdebug_cli = {
    .kind = TKS_TRACE_KDEBUG,
    .title = "Apple traces",
    .inputs = "  PATH is a .ktrace, .atrc or tailspin file, a raw kdebug dump (also as .gz or .zst), or an\n"
              "  Instruments .trace folder.\n",
    .tables = "  TABLE is one of:\n"
              "    events       each record, in the file's order\n"
              "    timeline     each time that a thread ran on a CPU\n"
              "    chunks       each chunk of the file\n"
              "    ranges       CPU Trace's instruction ranges (this and the next two rest on reverse\n"
              "                 engineering, and have not been run on a real capture)\n"
              "    unitmarks    CPU Trace's time marks\n"
              "    calls        CPU Trace's calls in time, in the order in which they end\n",
    .flags = flags,
    .set_options = set_options,
    .set_export_options = kdebug_set_export_options,
    .info = print_info,
    .stats = print_stats,
    .commands = kdebug_commands,
};
