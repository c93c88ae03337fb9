#include "cli/npu/commands.h"

enum { DEFAULT_ADDRESS = 0x200000 };

static enum exit_status run(const struct arguments *arguments)
{
    tks_aie_source source = aie_source_from_flags(arguments);
    const char *output = flag_text(arguments, "-o|--output");
    if (!source.elf == !source.map)
        return usage_error(arguments->command, "give either --elf or --map");
    if (!output)
        return usage_error(arguments->command, "-o BUFFER is missing");
    tks_error error;
    uint64_t address = flag_number(arguments, "--address", DEFAULT_ADDRESS);
    if (tks_aie_compile(operand(arguments, 0), &source, address, output, &error) != TKS_OK)
        return console_error(arguments->command, &error);
    return EXIT_DONE;
}

static const struct flag flags[] = {
    {"--address", FLAG_NUMBER, "N", "the buffer's device address, for host buffers (default 0x200000)"},
    {"-o|--output", FLAG_PATH, "BUFFER", "the file to write"},
    {0},
};

const struct command aie_compile_command = {
    .name = "aie compile",
    .operands = {"SCRIPT.ct"},
    .summary = "Compile a CT script to the control buffer that NPU firmware runs",
    .flags = {aie_code_flags, flags},
    .examples = "  tickscope aie compile probes.ct --elf control.elf -o buffer.bin\n",
    .run = run,
};
