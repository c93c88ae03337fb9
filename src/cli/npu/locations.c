#include "cli/npu/commands.h"
#include "cli/report.h"
#include "npu/report/code.h"

static enum exit_status run(const struct arguments *arguments)
{
    tks_aie_source source = aie_source_from_flags(arguments);
    source.elf = operand(arguments, 0);
    bool as_json = format_from_flags(arguments) == REPORT_JSON;
    size_t count;
    tks_error error;
    if (!npu_write_locations(source, as_json, console_out(), &count, &error))
        return console_error(arguments->command, &error);
    if (count == 0 && !as_json)
        console_note("the control code has no SAVE_TIMESTAMPS");
    return EXIT_DONE;
}

static const struct flag flags[] = {
    {"--kernel", FLAG_TEXT, "NAME", "only this KERNEL or KERNEL:INSTANCE"},
    {"--format", FLAG_CHOICE, "text|json", "the form of the output"},
    {0},
};

const struct command aie_locations_command = {
    .name = "aie locations",
    .operands = {"ELF"},
    .summary = "List the layer boundaries (SAVE_TIMESTAMPS) in NPU control code",
    .flags = {flags},
    .examples = "  tickscope aie locations control.elf\n"
                "  tickscope aie locations control.elf --kernel DPU:b --format json\n",
    .run = run,
};
