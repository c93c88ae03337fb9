#include "cli/completions.h"

static const char APOSTROPHE[] = "'\\''";

static void write_names(struct out *out, const char *group)
{
    out_format(out, "  ('%s '%s)\n    names=(", group, group[0] ? "" : "|'help '");
    for (struct name_cursor cursor = {.group = group}; next_name(&cursor);) {
        out_format(out, "\n      '%s:", cursor.name);
        write_escaped(out, cursor.summary, "\\", APOSTROPHE);
        out_char(out, '\'');
    }
    out_text(out, ")\n    _describe command names ;;\n");
}

static void write_values(struct out *out, const char *name, struct values values)
{
    out_char(out, ':');
    write_escaped(out, name, ":", APOSTROPHE);
    if (values.choices[0])
        out_format(out, ":(%s)", values.choices);
    else
        out_text(out, values.files ? ":_files" : ": ");
}

static void write_flag(struct out *out, const struct flag *flag)
{
    for (struct word word = {.rest = flag->name}; next_word(&word);) {
        bool takes_value = flag->type != FLAG_SWITCH;
        out_format(out, " \\\n      '*%.*s%s[", word.length, word.text, takes_value ? "=" : "");
        write_escaped(out, flag->help, "[]:\\", APOSTROPHE);
        out_char(out, ']');
        if (takes_value)
            write_values(out, flag->value, flag_values(flag));
        out_char(out, '\'');
    }
}

static void write_command(struct out *out, const struct command *command)
{
    int name_words = strchr(command->name, ' ') ? 2 : 1;
    out_format(out, "  ('%s '*)\n    shift %d words\n    ((CURRENT -= %d))\n", command->name, name_words, name_words);
    out_text(out, "    _arguments -S '--help[list the flags]'");
    for (struct flag_cursor at = {0}; next_flag(command, &at);)
        write_flag(out, at.flag);
    for (size_t i = 0; i < MAX_OPERANDS && command->operands[i]; i++) {
        out_text(out, is_repeated(command->operands[i]) ? " \\\n      '*" : " \\\n      '");
        write_values(out, command->operands[i], operand_values(command->operands[i]));
        out_char(out, '\'');
    }
    out_text(out, " ;;\n");
}

void write_zsh_completions(struct out *out)
{
    out_text(out, "#compdef tickscope\n# Made by `tickscope completions zsh`.\n"
                  "_tickscope() {\n  local -a names\n  case \"${words[2,CURRENT-1]} \" in\n");
    for_each_group(out, write_names);
    for (size_t i = 0; command_at(i); i++)
        write_command(out, command_at(i));
    out_text(out, "  esac\n}\n\n"
                  "if [[ $funcstack[1] == _tickscope && $zsh_eval_context[-1] == loadautofunc ]]; then\n"
                  "  _tickscope \"$@\"\nelse\n  compdef _tickscope tickscope\nfi\n");
}
