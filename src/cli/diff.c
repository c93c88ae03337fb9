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
    size_t count = arguments->operands.count;
    tks_trace **traces = (tks_trace **)calloc(count, sizeof *traces);
    if (!traces)
        return fail_memory(error);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        traces[i] = open_operand(arguments, i, error);
        ok = traces[i] != NULL;
    }
    const struct report_request request = request_from_flags(arguments);
    if (ok)
        ok = report_comparison(traces, count, &request, console_sink(), slowdown, error);
    for (size_t i = 0; i < count; i++)
        tks_close(traces[i]);
    free((void *)traces);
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
    /* A reader that stops early, as `head` does, must not open the gate. */
    bool has_verdict = ok || error.status == TKS_ERROR_STOPPED;
    /* A slowdown of just the limit passes, however it was rounded. */
    if (has_verdict && slowdown > limit + 1e-9)
        ok = fail(&error, TKS_ERROR_INPUT,
                  "the later trace is %.2f%% slower, beyond both the noise and --fail-above %g", slowdown, limit);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}

static const struct flag flags[] = {
    {"--format", FLAG_CHOICE, "text|json", "the JSON holds every table in full"},
    {"--fail-above", FLAG_TEXT, "PERCENT", "exit with 1 if the later trace is slower by more than this and the noise"},
    {"--top", FLAG_NUMBER, "N", "rows of a table (default 10; 0 is all)"},
    {"--each", FLAG_SWITCH, NULL, "give every pair of GPU dispatches its own page, however many there are"},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .operands = {"BEFORE", "AFTER", "[LATER...]"},
    .summary = "Say whether a change to a kernel or a program helped, and where",
    .details = "Compares the time that each dispatch took, and then the cycles of the traced waves by cause, loop,\n"
               "source line and instruction. Dispatches pair up by kernel name and GPU. With three or more paths it\n"
               "prints a table across the versions. Each is a PATH as described below, but not a stats CSV.\n"
               "Over more than 4 dispatches it gives an overview and each kernel once; --fail-above covers all pairs.\n"
               "Two Apple profiles are compared by their CPU time, in all and by function.\n"
               "NPU event traces are compared by cycles per call, and NPU results by the time of runs and layers.\n",
    .flags = {flags},
    .reads = has_diffs,
    .examples = "  tickscope diff before after\n"
                "  tickscope diff v1 v2 v3 v4\n"
                "  tickscope diff baseline capture --kernel gemm --fail-above 2\n",
    .run = run,
};
