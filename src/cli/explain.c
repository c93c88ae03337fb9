#include "base/text.h"
#include "cli/gpu/describe.h"
#include "cli/open_trace.h"

static tks_status print_explanation(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    tks_gpu_report_options options = report_options_from_flags(arguments);
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const struct given_flag *given = &arguments->flags.items[i];
        if (text_equal(given->flag->name, "--show") && given->number > 0)
            options.show |= given->number == 1 ? TKS_GPU_SHOW_ALL : 1u << (given->number - 2);
    }
    return tks_gpu_explain(trace, &options, console_write, NULL, error);
}

static enum exit_status run(const struct arguments *arguments)
{
    return with_trace(arguments, print_explanation);
}

static const struct flag flags[] = {
    {"--format", FLAG_CHOICE, "text|json", "the JSON holds every table in full"},
    {"--show", FLAG_CHOICE, "none|all|loops|iteration|matrix|waits|stalls|barriers|occupancy",
     "add this table to the text; may be repeated"},
    {"--top", FLAG_NUMBER, "N", "findings and rows of a table (default 5 and 10; 0 is all)"},
    {0},
};

const struct command explain_command = {
    .name = "explain",
    .operands = {"PATH"},
    .summary = "Say what slows a GPU kernel down, and what to try",
    .details = "Gives every cycle of every traced wave one cause, then lists the findings that matter most.\n"
               "A cycle is exposed if its SIMD did no other useful work meanwhile; findings rank by that.\n"
               "PATH is a rocprofv3 --att folder, one of its .att files, or a ui_output folder.\n",
    .flags = {flags, gpu_trace_flags},
    .examples = "  tickscope explain capture\n"
                "  tickscope explain capture --kernel gemm --show waits --show iteration\n",
    .run = run,
};
