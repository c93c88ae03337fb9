#include "cli/report.h"

#include <math.h>
#include <stdio.h>

/* Takes "2", "2.5" and "2%". */
static bool parse_percent(const char *text, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    return end != text && end[*end == '%'] == '\0' && isfinite(*percent) && *percent >= 0;
}

static bool has_diffs(const struct trace_family *family)
{
    return reports_of(family)->diff != NULL;
}

static bool print_diff(const struct arguments *arguments, double *slowdown, tks_error *error)
{
    tks_trace *before = open_operand(arguments, 0, error);
    if (!before)
        return false;
    tks_trace *after = open_operand(arguments, 1, error);
    const struct report_request request = request_from_flags(arguments);
    bool ok = after && report_diff(before, after, &request, console_sink(), slowdown, error);
    tks_close(before);
    tks_close(after);
    return ok;
}

static enum exit_status run(const struct arguments *arguments)
{
    const char *limit_text = flag_text(arguments, "--fail-above");
    double limit = INFINITY, slowdown = 0;
    if (limit_text && !parse_percent(limit_text, &limit))
        return usage_error(arguments->command, "--fail-above takes a percentage of 0 or more, such as 2 or 0.5");
    tks_error error;
    bool ok = print_diff(arguments, &slowdown, &error);
    /* A slowdown of just the limit passes, however it was rounded. */
    if (ok && slowdown > limit + 1e-9)
        ok = fail(&error, TKS_ERROR_INPUT, "a kernel is %.2f%% slower, beyond both the noise and --fail-above %g",
                  slowdown, limit);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}

static const struct flag flags[] = {
    {"--format", FLAG_CHOICE, "text|json", "the JSON holds every table in full"},
    {"--fail-above", FLAG_TEXT, "PERCENT", "exit with 1 if a kernel is slower by more than this and the noise"},
    {"--top", FLAG_NUMBER, "N", "rows of a table (default 10; 0 is all)"},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .operands = {"BEFORE", "AFTER"},
    .summary = "Say whether a change to a GPU kernel helped, and where",
    .details = "Compares cycles per iteration of the main loop, or per wave where there is no loop. The noise is\n"
               "the 95% confidence interval of the difference. Dispatches pair up by kernel name.\n"
               "BEFORE and AFTER are each a PATH as described below, but not a stats CSV.\n",
    .flags = {flags},
    .reads = has_diffs,
    .examples = "  tickscope diff before after\n"
                "  tickscope diff baseline capture --kernel gemm --fail-above 2\n",
    .run = run,
};
