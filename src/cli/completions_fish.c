#include "cli/completions.h"

/* The pattern is `name`, then `rest`. */
static void begin_rule(struct out *out, const char *name, const char *rest)
{
    out_format(out, "complete -c tickscope -n '__tickscope_after \"%s%s\"'", name, rest);
}

static void end_rule(struct out *out, const char *description)
{
    out_text(out, " -d '");
    write_escaped(out, description, "\\", "\\'");
    out_text(out, "'\n");
}

static void write_names(struct out *out, const char *group)
{
    for (struct name_cursor cursor = {.group = group}; next_name(&cursor);) {
        begin_rule(out, group, group[0] ? " " : "");
        out_format(out, " -a %s", cursor.name);
        end_rule(out, cursor.summary);
    }
}

static void write_values(struct out *out, struct values values)
{
    out_text(out, values.files ? " -F" : " -f");
    if (values.choices[0])
        out_format(out, " -a '%s'", values.choices);
}

static void write_flag(struct out *out, const struct command *command, const struct flag *flag)
{
    begin_rule(out, command->name, " *");
    for (struct word word = {.rest = flag->name}; next_word(&word);) {
        int dashes = (int)strspn(word.text, "-");
        const char *style = dashes == 2 ? "-l" : word.length == 2 ? "-s" : "-o";
        out_format(out, " %s %.*s", style, word.length - dashes, word.text + dashes);
    }
    if (flag->type != FLAG_SWITCH) {
        out_text(out, " -r");
        write_values(out, flag_values(flag));
    }
    end_rule(out, flag->help);
}

static void write_command(struct out *out, const struct command *command)
{
    for (struct flag_cursor at = {0}; next_flag(command, &at);)
        write_flag(out, command, at.flag);
    for (size_t i = 0; i < MAX_OPERANDS && command->operands[i]; i++) {
        begin_rule(out, command->name, i == 0 ? " *" : " * ");
        write_values(out, operand_values(command->operands[i]));
        out_char(out, '\n');
    }
}

void write_fish_completions(struct out *out)
{
    out_text(out, "# Made by `tickscope completions fish`.\n"
                  "function __tickscope_after -d 'Do the words so far, each with a space after it, match a pattern?'\n"
                  "    set -l words (commandline -opc)[2..-1]\n"
                  "    string match -q -- $argv[1] (string join ' ' -- $words '')\n"
                  "end\n\n"
                  "complete -c tickscope -f\n"
                  "complete -c tickscope -l help -d 'list the commands or flags'\n");
    for_each_group(out, write_names);
    for (size_t i = 0; command_at(i); i++)
        write_command(out, command_at(i));
}
