/* `aie report`, and `info` and `stats` on NPU results. */
#include "cli/npu/commands.h"

#include <strings.h>

static bool wants_format(const struct arguments *arguments, const char *format)
{
    const char *given = flag_text(arguments, "--format");
    return given && strcasecmp(given, format) == 0;
}

/* The others are printed first, so that one bad file loses nothing else. */
static tks_status finish(tks_aie_report *report, tks_status printing, tks_error *error)
{
    size_t unusable = 0;
    const char *problem = NULL;
    for (size_t i = report->run_count; printing == TKS_OK && i-- > 0;) {
        problem = report->runs[i]->problem ? report->runs[i]->problem : problem;
        unusable += report->runs[i]->problem != NULL;
    }
    if (problem)
        fail(error, TKS_ERROR_INPUT, "%zu of %zu results could not be used: %s", unusable, report->run_count, problem);
    tks_aie_report_free(report);
    return problem ? TKS_ERROR_INPUT : printing;
}

tks_status aie_print_info(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    tks_aie_report_options options = {.size = sizeof options, .grouping = TKS_AIE_RUNS_ONLY};
    tks_aie_report *report = tks_aie_report_read(trace, &options, error);
    if (!report)
        return error->status;
    tks_status status = TKS_OK;
    if (wants_format(arguments, "json")) {
        status = tks_aie_report_write(report, TKS_AIE_JSON_RUNS, console_write, NULL, error);
    } else {
        aie_write_assumptions(report);
        aie_write_runs_text(report, false);
    }
    return finish(report, status, error);
}

tks_status aie_print_report(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    uint64_t bits = flag_number(arguments, "--stream-bits", 0);
    tks_aie_report_options options = {.size = sizeof options,
                                      .stream_bits = bits == 0 && flag_text(arguments, "--stream-bits")
                                                         ? UINT32_MAX
                                                         : (unsigned)MIN(bits, UINT32_MAX),
                                      .grouping = flag_text(arguments, "--per-run") ? TKS_AIE_PER_RUN : 0};
    if (flag_text(arguments, "--by")) {
        fail(error, TKS_ERROR_ARGUMENT, "--by is for thread traces; NPU results are always by layer");
        return TKS_ERROR_ARGUMENT;
    }
    tks_aie_report *report = tks_aie_report_read(trace, &options, error);
    if (!report)
        return error->status;
    tks_status status = TKS_OK;
    if (wants_format(arguments, "json")) {
        status = tks_aie_report_write(report, TKS_AIE_JSON, console_write, NULL, error);
    } else if (wants_format(arguments, "csv")) {
        status = tks_aie_report_write(report, TKS_AIE_CSV, console_write, NULL, error);
    } else {
        aie_write_assumptions(report);
        aie_write_layers_text(report, flag_number(arguments, "--top", arguments->command == &stats_command ? 20 : 0));
        aie_write_runs_text(report, true);
    }
    return finish(report, status, error);
}

static enum exit_status run(const struct arguments *arguments)
{
    struct arena arena = {0};
    tks_options options;
    tks_error error;
    tks_trace *trace = options_from_flags(arguments, &arena, &options, &error)
                           ? tks_aie_open(arguments->operands.items, arguments->operands.count, &options, &error)
                           : NULL;
    bool ok = trace && aie_print_report(trace, arguments, &error) == TKS_OK;
    tks_close(trace);
    arena_free(&arena);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}

static const struct flag flags[] = {
    {"--stream-bits", FLAG_NUMBER, "N", "what a port moves in a cycle (default 64, as on VE2; AIE2 has 32)"},
    {"--per-run", FLAG_SWITCH, NULL, "report each run by itself, in place of medians"},
    {"--top", FLAG_NUMBER, "N", "in the text form, only the N longest layers"},
    {"--format", FLAG_CHOICE, "text|csv|json", "the form of the output"},
    {0},
};

const struct command aie_report_command = {
    .name = "aie report",
    .operands = {"PATH..."},
    .summary = "Say which layers of an NPU model are bound by memory",
    .details = "PATH is a folder with XRT's dtrace_dump_* files and their CT scripts, one such result, or a\n"
               "filled control buffer. Runs of one program are joined, even if they read other counters.\n",
    .flags = {aie_result_flags, flags},
    .examples = "  tickscope aie report .\n"
                "  tickscope aie report reads writes --elf control.elf --format csv\n"
                "  tickscope aie report result.json --ct probes.ct --clock-mhz 1000\n",
    .run = run,
};
