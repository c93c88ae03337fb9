#include "cli/open_trace.h"

static tks_status print_info(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    return cli_kind_of(trace)->info(trace, arguments, error);
}

static enum exit_status run(const struct arguments *arguments)
{
    return with_trace(arguments, print_info);
}

static const struct flag flags[] = {{"--format", FLAG_CHOICE, "text|json", "the form of the output"}, {0}};

const struct command info_command = {
    .name = "info",
    .operands = {"PATH"},
    .summary = "Say what a trace holds, and why a capture is empty",
    .flags = {flags},
    .reads_any_trace = true,
    .examples = "  tickscope info capture\n"
                "  tickscope info capture --kernel gemm --format json\n",
    .run = run,
};
