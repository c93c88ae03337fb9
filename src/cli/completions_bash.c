#include "cli/completions.h"

/* The keys of the script's table: "tickscope kdebug" gives the names that may follow, "stats:" a command's flags,
 * "stats:--by" what a flag takes, and "stats:1" what an operand does. */
static const char DRIVER[] =
    "  esac\n"
    "}\n"
    "\n"
    "_tickscope() {\n"
    "  local current=${COMP_WORDS[COMP_CWORD]} key=tickscope name= flag= operand=1 word values IFS=$' \\t\\n'\n"
    "  for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
    "    if [[ $key == tickscope && $word == help ]]; then :\n"
    "    elif [[ -z $name ]]; then\n"
    "      key+=\" $word\"\n"
    "      [[ -n $(_tickscope_table \"$key\") ]] || name=${key#* }\n"
    "    elif [[ -n $flag ]]; then [[ $word == = ]] || flag=\n"
    "    elif [[ $word != -?* ]]; then operand=$((operand + 1))\n"
    "    elif [[ -n $(_tickscope_table \"$name:$word\") ]]; then flag=$word\n"
    "    fi\n"
    "  done\n"
    "  if [[ -n $flag ]]; then key=$name:$flag; [[ $current != = ]] || current=\n"
    "  elif [[ -n $name && $current == -* ]]; then key=$name:\n"
    "  elif [[ -n $name ]]; then key=$name:$operand\n"
    "  fi\n"
    "  values=$(_tickscope_table \"$key\")\n"
    "  COMPREPLY=()\n"
    "  case $values in\n"
    "  FILE) compopt -o default ;;\n"
    "  TEXT) ;;\n"
    "  *) COMPREPLY=($(compgen -W \"$values\" -- \"$current\")) ;;\n"
    "  esac\n"
    "}\n"
    "\n"
    "complete -F _tickscope tickscope\n";

static void write_names(struct out *out, const char *group)
{
    out_format(out, "  'tickscope%s%s') echo", group[0] ? " " : "", group);
    for (struct name_cursor cursor = {.group = group}; next_name(&cursor);)
        out_format(out, " %s", cursor.name);
    out_text(out, group[0] ? " --help ;;\n" : " --help --version ;;\n");
}

static void write_values(struct out *out, struct values values)
{
    out_format(out, ") echo %s ;;\n", values.files ? "FILE" : values.choices[0] ? values.choices : "TEXT");
}

static void write_command(struct out *out, const struct command *command)
{
    out_format(out, "  '%s:') echo --help", command->name);
    for (struct flag_cursor at = {0}; next_flag(command, &at);)
        for (struct word word = {.rest = at.flag->name}; next_word(&word);)
            out_format(out, " %.*s", word.length, word.text);
    out_text(out, " ;;\n");
    for (struct flag_cursor at = {0}; next_flag(command, &at);) {
        for (struct word word = {.rest = at.flag->name}; at.flag->type != FLAG_SWITCH && next_word(&word);) {
            out_format(out, "  '%s:%.*s'", command->name, word.length, word.text);
            write_values(out, flag_values(at.flag));
        }
    }
    for (size_t i = 0; i < MAX_OPERANDS && command->operands[i]; i++) {
        if (is_repeated(command->operands[i]))
            out_format(out, "  '%s:'[0-9]*", command->name);
        else
            out_format(out, "  '%s:%zu'", command->name, i + 1);
        write_values(out, operand_values(command->operands[i]));
    }
}

void write_bash_completions(struct out *out)
{
    out_text(out, "# Made by `tickscope completions bash`.\n_tickscope_table() {\n  case $1 in\n");
    for_each_group(out, write_names);
    for (size_t i = 0; command_at(i); i++)
        write_command(out, command_at(i));
    out_text(out, DRIVER);
}
