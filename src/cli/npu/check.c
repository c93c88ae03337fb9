#include "cli/npu/commands.h"
#include "cli/report.h"
#include "npu/report/code.h"

static enum exit_status run(const struct arguments *arguments)
{
    tks_aie_source source = aie_source_from_flags(arguments);
    if (!source.elf == !source.map)
        return usage_error(arguments->command, "give either --elf or --map");
    bool as_json = format_from_flags(arguments) == REPORT_JSON;
    struct finding_counts counts;
    tks_error error;
    if (!npu_write_check(operand(arguments, 0), source, as_json, console_out(), &counts, &error))
        return console_error(arguments->command, &error);
    bool is_strict = flag_text(arguments, "--strict");
    return counts.errors > 0 || (is_strict && counts.warnings > 0) ? EXIT_FAILED : EXIT_DONE;
}

static const struct flag flags[] = {{"--format", FLAG_CHOICE, "text|json", "the form of the output"}, {0}};

const struct command aie_check_command = {
    .name = "aie check",
    .operands = {"SCRIPT.ct"},
    .summary = "Find the faults in a CT script, which XRT would not tell of",
    .details = "The exit status is 1 if XRT would reject the script, hang on it, or do other than it says.\n",
    .flags = {aie_code_flags, flags},
    .examples = "  tickscope aie check probes.ct --elf control.elf\n",
    .run = run,
};
