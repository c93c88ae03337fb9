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

tks_aie_source aie_source_from_flags(const struct arguments *arguments)
{
    return (tks_aie_source){.size = sizeof(tks_aie_source),
                            .elf = flag_text(arguments, "--elf"),
                            .kernel = flag_text(arguments, "--kernel"),
                            .csv = flag_text(arguments, "--csv"),
                            .map = flag_text(arguments, "--map"),
                            .on_warning = console_warning};
}
