#include "cli/npu/commands.h"

const struct flag aie_result_flags[] = {
    {"--ct", FLAG_PATH, "FILE", "the script of all runs, or a folder of scripts (default: beside each result)"},
    {"--elf", FLAG_PATH, "FILE", "the control code, whose annotations name the layers"},
    {"--clock-mhz", FLAG_TEXT, "N", "the array's clock (default 1250, as on a VEK385; other Versal boards have 1000)"},
    {0},
};

const struct flag aie_code_flags[] = {
    {"--elf", FLAG_PATH, "ELF", "the control code that the script is for"},
    {"--map", FLAG_PATH, "FILE.json", "the text of its .dump section, in place of --elf"},
    {"--kernel", FLAG_TEXT, "NAME", "KERNEL or KERNEL:INSTANCE (default: the instance that fits the script)"},
    {0},
};

tks_aie_source aie_source_from_flags(const struct arguments *arguments, void *user)
{
    return (tks_aie_source){.size = sizeof(tks_aie_source),
                            .elf = flag_text(arguments, "--elf"),
                            .kernel = flag_text(arguments, "--kernel"),
                            .csv = flag_text(arguments, "--csv"),
                            .map = flag_text(arguments, "--map"),
                            .user = user,
                            .on_warning = console_warning};
}

static bool set_options(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error)
{
    (void)arena;
    const char *clock = flag_text(arguments, "--clock-mhz");
    char *end = NULL;
    options->ct = flag_text(arguments, "--ct");
    options->elf = flag_text(arguments, "--elf");
    options->clock_mhz = clock ? strtod(clock, &end) : 0;
    return !clock || (!*end && options->clock_mhz > 0) ||
           fail(error, TKS_ERROR_ARGUMENT, "--clock-mhz takes a number above 0, not \"%s\"", clock);
}

static const struct command *const commands[] = {&aie_locations_command, &aie_ct_command,     &aie_check_command,
                                                 &aie_compile_command,   &aie_report_command, NULL};

const struct cli_kind aie_cli = {
    .kind = TKS_TRACE_AIE,
    .title = "AMD NPU results",
    .inputs = "  PATH is a folder with XRT's dtrace_dump_* files and their CT scripts, one such result\n"
              "  (JSON, coalesced JSON or Python), or a filled control buffer.\n",
    .tables = "  TABLE is:\n"
              "    deltas       each counter's increase from one sample of a uC to the next\n",
    .flags = aie_result_flags,
    .set_options = set_options,
    .info = aie_print_info,
    .stats = aie_print_report,
    .commands = commands,
};
