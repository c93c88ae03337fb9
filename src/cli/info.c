#include "cli/report.h"

static bool print_info(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    const struct report_request request = request_from_flags(arguments);
    return report_info(trace, &request, console_sink(), error);
}

static enum exit_status run(const struct arguments *arguments)
{
    return with_trace(arguments, print_info);
}

static const struct flag flags[] = {
    {"--format", FLAG_CHOICE, "text|json", "the form of the output"},
    {"--top", FLAG_NUMBER, "N", "kernels and ranks in the overview of a GPU run (default 20 and 16; 0 is all)"},
    {"--each", FLAG_SWITCH, NULL, "give every GPU dispatch its own page, however many there are"},
    {0},
};

const struct command info_command = {
    .name = "info",
    .operands = {"PATH"},
    .summary = "Say what a trace holds, and why a capture is empty",
    .flags = {flags},
    .reads = reads_any_family,
    .examples = "  tickscope info capture\n"
                "  tickscope info capture --kernel gemm --format json\n",
    .run = run,
};
