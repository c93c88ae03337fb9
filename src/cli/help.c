#include "cli/help.h"

#include "base/text.h"
#include "cli/registry.h"

enum { HELP_INDENT = 30 };

const char program_summary[] = "reads hardware traces and says where the cycles went";
const char program_examples[] = "  rocprofv3 --att -d capture -- ./my_program    record, on the GPU machine\n"
                                "  tickscope stats capture                       see where the cycles went, anywhere\n"
                                "  tickscope view capture                        and when, on a timeline\n";

void write_overview(struct out *out, const char *group)
{
    out_format(out, "Tickscope %s.\n\nUsage: tickscope COMMAND PATH [flags]\n\n", program_summary);
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++)
        if (!group || command_starts_with(command, group))
            out_format(out, "  %-18s %s\n", command->name, command->summary);
    out_text(out, "\n`tickscope COMMAND --help` lists a command's flags; `tickscope --version` gives the version.\n");
    if (!group)
        out_format(out, "\nExamples:\n%s", program_examples);
}

static void write_flag_help(struct out *out, const struct flag *flag)
{
    size_t width = 3 + strlen(flag->name) + strlen(flag->value ? flag->value : "");
    out_format(out, "  %s %s", flag->name, flag->value ? flag->value : "");
    if (width + 2 > HELP_INDENT) {
        out_char(out, '\n');
        width = 0;
    }
    out_repeat(out, ' ', HELP_INDENT - width);
    out_format(out, "%s\n", flag->help);
}

void write_command_help(struct out *out, const struct command *command)
{
    out_format(out, "Usage: tickscope %s", command->name);
    for (size_t i = 0; i < MAX_OPERANDS && command->operands[i]; i++)
        out_format(out, " %s", command->operands[i]);
    out_format(out, " [flags]\n\n%s.\n\n", command->summary);
    if (command->details)
        out_format(out, "%s\n", command->details);
    bool takes_table = command->operands[1] && text_equal(command->operands[1], "TABLE");
    struct flag_group group;
    for (size_t i = 0; flag_group_at(command, i, &group); i++) {
        const struct trace_family *family = group.family;
        if (family)
            out_format(out, "\n%s:\n%s%s", family->title, family->inputs_help, takes_table ? family->tables_help : "");
        for (const struct flag *flag = group.flags; flag && flag->name; flag++)
            write_flag_help(out, flag);
    }
    if (command->reads)
        out_text(out, "\nA trace of any kind may lie in a .zip, and a path may lead into one: run.zip/rank0\n");
    out_format(out, "\nExamples:\n%s", command->examples);
}
