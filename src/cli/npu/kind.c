#include "cli/npu/commands.h"
#include "cli/registry.h"
#include "tickscope/aie.h"

static const struct flag flags[] = {
    {"--design", FLAG_PATH, "FILE",
     "what an event trace's slots watch: a .mlir, insts.* or XDP's JSON (default: beside it, or in build/)"},
    {"--ct", FLAG_PATH, "FILE", "the script of all results, or a folder of scripts (default: beside each result)"},
    {"--elf", FLAG_PATH, "FILE", "the control code that names the layers; or the core's ELF, for event-PC mode"},
    {"--clock-mhz", FLAG_TEXT, "N", "the array's clock (default: 1250 for results; event traces stay in cycles)"},
    {0},
};

static bool set_options(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error)
{
    (void)arena;
    const char *clock = flag_text(arguments, "--clock-mhz");
    char *end = NULL;
    options->ct = flag_text(arguments, "--ct");
    options->elf = flag_text(arguments, "--elf");
    options->design = flag_text(arguments, "--design");
    options->clock_mhz = clock ? strtod(clock, &end) : 0;
    return !clock || (!*end && options->clock_mhz > 0) ||
           fail(error, TKS_ERROR_ARGUMENT, "--clock-mhz takes a number above 0, not \"%s\"", clock);
}

static bool check_flags(const struct arguments *arguments, const tks_trace *trace, tks_error *error)
{
    if (flag_text(arguments, "--design") && !tks_aie_is_event_trace(trace))
        return fail(error, TKS_ERROR_ARGUMENT, "--design is for event traces, and these are the results of CT scripts");
    return true;
}

static const struct command *const commands[] = {&aie_locations_command, &aie_ct_command,     &aie_check_command,
                                                 &aie_compile_command,   &aie_report_command, NULL};

const struct family_cli npu_cli = {
    .kind = TKS_TRACE_AIE,
    .flags = flags,
    .set_options = set_options,
    .check_flags = check_flags,
    .commands = commands,
};
