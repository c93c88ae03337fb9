/* The man page. */
#include "api/families.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/registry.h"

/* Starts at the beginning of a line, or in the middle of one that is no request. */
static void write_roff(struct out *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        const char *escape = *at == '\\'   ? "\\e"
                             : *at == '-'  ? "\\-"
                             : *at == '\'' ? "\\(aq"
                             : *at == '`'  ? "\\(ga"
                                           : NULL;
        if (*at == '.' && (at == text || at[-1] == '\n'))
            out_text(out, "\\&");
        if (escape)
            out_text(out, escape);
        else
            out_char(out, *at);
    }
}

static void write_line(struct out *out, const char *request, const char *text)
{
    out_text(out, request);
    write_roff(out, text);
    out_char(out, '\n');
}

/* The tables' longer texts are laid out already. */
static void write_lines(struct out *out, const char *lines)
{
    out_text(out, ".nf\n");
    write_roff(out, lines);
    out_text(out, ".fi\n");
}

static void write_block(struct out *out, const char *lines)
{
    out_text(out, ".PP\n");
    write_lines(out, lines);
}

static void write_flags(struct out *out, const struct flag *flag)
{
    for (; flag && flag->name; flag++) {
        out_text(out, ".TP\n\\fB");
        write_roff(out, flag->name);
        out_text(out, flag->value ? "\\fR \\fI" : "");
        write_roff(out, flag->value ? flag->value : "");
        write_line(out, "\\fR\n", flag->help);
    }
}

static void write_command(struct out *out, const struct command *command)
{
    out_text(out, ".SS tickscope ");
    write_roff(out, command->name);
    for (size_t i = 0; i < MAX_OPERANDS && command->operands[i]; i++) {
        out_char(out, ' ');
        write_roff(out, command->operands[i]);
    }
    out_char(out, '\n');
    write_roff(out, command->summary);
    out_text(out, command->reads ? ".\nAlso takes the flags under TRACES.\n" : ".\n");
    if (command->details)
        write_block(out, command->details);
    for (size_t group = 0; group < MAX_FLAG_GROUPS; group++)
        write_flags(out, command->flags[group]);
    out_text(out, ".PP\nExamples:\n");
    write_block(out, command->examples);
}

static enum exit_status run(const struct arguments *arguments)
{
    (void)arguments;
    struct out *out = console_out();
    out_format(out, ".TH TICKSCOPE 1 \"\" \"Tickscope %s\"\n.ad l\n.nh\n", tks_version());
    write_line(out, ".SH NAME\ntickscope \\- ", program_summary);
    out_text(out, ".SH SYNOPSIS\n.B tickscope\n.I COMMAND PATH\n.RI [ flags ]\n.SH COMMANDS\n");
    for (size_t i = 0; command_at(i); i++)
        write_command(out, command_at(i));
    out_text(out, ".SH FLAGS OF EVERY COMMAND\n");
    write_flags(out, common_flags);
    out_text(out, ".SH TRACES\nTABLE is the second argument of \\fBtickscope dump\\fR.\n");
    for (size_t i = 0; i < family_count(); i++) {
        const struct trace_family *family = family_at(i);
        write_line(out, ".SS ", family->title);
        write_lines(out, family->inputs_help);
        write_block(out, family->tables_help);
        if (cli_of(family))
            write_flags(out, cli_of(family)->flags);
    }
    out_text(out, ".SH EXIT STATUS\n"
                  ".TP\n0\nDone, perhaps with warnings.\n"
                  ".TP\n1\nThe input could not be used, the output could not be written, or a check failed.\n"
                  ".TP\n2\nWrong usage.\n"
                  ".SH EXAMPLES\nOn a thread trace:\n");
    write_block(out, program_examples);
    return EXIT_DONE;
}

const struct command manual_command = {
    .name = "manual",
    .summary = "Print the man page",
    .examples = "  tickscope manual | man -l -\n",
    .run = run,
};
