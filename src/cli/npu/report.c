#include "cli/report.h"
#include "cli/npu/commands.h"
#include "npu/report/reports.h"

static bool print_layers(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    tks_aie_report_options options = {.size = sizeof options};
    if (flag_text(arguments, "--stream-bits")) {
        /* The library takes 0 for its default, so that gets a number which it refuses. */
        uint64_t bits = flag_number(arguments, "--stream-bits", 0);
        options.stream_bits = bits == 0 ? UINT32_MAX : (unsigned)MIN(bits, UINT32_MAX);
    }
    if (flag_text(arguments, "--per-run"))
        options.grouping = TKS_AIE_PER_RUN;
    const struct report_request request = request_from_flags(arguments);
    return npu_report_layers(trace, &options, &request, console_sink(), error);
}

static enum exit_status run(const struct arguments *arguments)
{
    struct arena arena = {0};
    tks_options options;
    tks_error error;
    tks_trace *trace = options_from_flags(arguments, &arena, &options, &error)
                           ? tks_aie_open(arguments->operands.items, arguments->operands.count, &options, &error)
                           : NULL;
    bool ok = trace && print_layers(trace, arguments, &error);
    tks_close(trace);
    arena_free(&arena);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}

static const struct flag flags[] = {
    {"--stream-bits", FLAG_NUMBER, "N",
     "what a port moves in a cycle (default: 64 on VE2, else not known; AIE2 has 32)"},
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
