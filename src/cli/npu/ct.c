#include "cli/npu/commands.h"

#include <unistd.h>

static void print_path(void *user, const char *path)
{
    (void)user;
    out_printable(console_out(), path);
    out_char(console_out(), '\n');
}

static enum exit_status run(const struct arguments *arguments)
{
    const struct command *command = arguments->command;
    uint64_t slot = flag_number(arguments, "--slot", 0), uid = flag_number(arguments, "--run", 0);
    uint64_t columns = flag_number(arguments, "--columns", 0);
    tks_aie_source source = aie_source_from_flags(arguments);
    tks_aie_ct_options options = {.size = sizeof options,
                                  .folder = flag_text(arguments, "-o|--output"),
                                  .ini = flag_text(arguments, "--ini"),
                                  .counters = flag_text(arguments, "--counters"),
                                  .slot = (uint32_t)slot,
                                  .uid = (uint32_t)uid,
                                  .columns = (unsigned)columns,
                                  .dialect = (tks_aie_dialect)flag_number(arguments, "--dialect", 0),
                                  .on_file = print_path};
    source.elf = operand(arguments, 0);
    if (!source.elf && !source.csv && access(TKS_AIE_USUAL_CSV, F_OK) == 0)
        source.csv = TKS_AIE_USUAL_CSV;
    if (!source.elf && !source.csv)
        return usage_error(command, "give an ELF, or --csv FILE");
    if (!options.folder || !options.folder[0])
        return usage_error(command, "-o DIR is missing");
    if (slot > UINT32_MAX || uid > UINT32_MAX)
        return usage_error(command, "--slot and --run take numbers of 32 bits");
    if (flag_text(arguments, "--columns") && (columns == 0 || columns > TKS_AIE_MAX_COLUMNS))
        return usage_error(command, "--columns takes 1 to %d", TKS_AIE_MAX_COLUMNS);
    tks_error error;
    return tks_aie_write_ct(&source, &options, &error) == TKS_OK ? EXIT_DONE : console_error(command, &error);
}

static const struct flag flags[] = {
    {"-o|--output", FLAG_PATH, "DIR", "the folder for the script, whose path is printed"},
    {"--ini", FLAG_PATH, "FILE", "take the metric sets from this xrt.ini (default: all:peak_read_bandwidth)"},
    {"--kernel", FLAG_TEXT, "NAME", "only this KERNEL or KERNEL:INSTANCE; each instance gets a script"},
    {"--columns", FLAG_NUMBER, "N", "the partition's width, which only a full ELF records"},
    {"--slot", FLAG_NUMBER, "N", "the context's slot, for the file's name (default 0)"},
    {"--run", FLAG_NUMBER, "N", "the run's uid, for the file's name (default 0)"},
    {"--csv", FLAG_PATH, "FILE", "the lines to probe, if there is no ELF or it has none"},
    {"--dialect", FLAG_CHOICE, "head|pr35", "head sets its counters up; pr35 only reads them"},
    {"--counters", FLAG_PATH, "FILE.json", "read these `counters`, which something else sets up"},
    {0},
};

const struct command aie_ct_command = {
    .name = "aie ct",
    .operands = {"[ELF]"},
    .summary = "Write the CT script that reads NPU counters at each layer boundary",
    .details = "To use it without the plugin, set dtrace_control_file_path under [Debug] in xrt.ini.\n"
               "With profile_runs or start_inference in the --ini file, each inference gets a script.\n",
    .flags = {flags},
    .examples = "  tickscope aie ct control.elf --ini xrt.ini -o .\n"
                "  tickscope aie ct control.elf --kernel DPU:b --columns 8 -o scripts\n",
    .run = run,
};
