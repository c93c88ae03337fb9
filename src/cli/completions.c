#include "cli/completions.h"

#include "base/text.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/kinds.h"

#include <stdio.h>

bool next_flag(const struct command *command, struct flag_cursor *cursor)
{
    if (cursor->flag)
        cursor->flag++;
    for (struct flag_group group; !cursor->flag || !cursor->flag->name; cursor->flag = group.flags)
        if (!flag_group_at(command, cursor->next_group++, &group))
            return false;
    return true;
}

static bool starts_its_group(size_t index, const char *first_word)
{
    while (index-- > 0)
        if (command_starts_with(command_at(index), first_word))
            return false;
    return true;
}

bool next_name(struct name_cursor *cursor)
{
    for (const struct command *command; (command = command_at(cursor->next_command++));) {
        const char *second = strchr(command->name, ' ');
        bool is_inside = second && command_starts_with(command, cursor->group);
        const char *name = is_inside ? second + 1 : command->name;
        snprintf(cursor->name, sizeof cursor->name, "%.*s", (int)strcspn(name, " "), name);
        if (cursor->group[0] ? !is_inside : !starts_its_group(cursor->next_command - 1, cursor->name))
            continue;
        if (second && !is_inside)
            snprintf(cursor->summary, sizeof cursor->summary, "The %s commands", cursor->name);
        else
            snprintf(cursor->summary, sizeof cursor->summary, "%s", command->summary);
        return true;
    }
    return false;
}

void for_each_group(struct out *out, void (*write)(struct out *out, const char *group))
{
    write(out, "");
    for (struct name_cursor cursor = {.group = ""}; next_name(&cursor);) {
        struct name_cursor inside = {.group = cursor.name};
        if (next_name(&inside))
            write(out, cursor.name);
    }
}

static void add_choice(struct values *values, const char *text, int length)
{
    size_t used = strlen(values->choices);
    snprintf(values->choices + used, sizeof values->choices - used, "%s%.*s", used ? " " : "", length, text);
}

static struct values choices_of(const char *list)
{
    struct values values = {0};
    for (struct word word = {.rest = list}; next_word(&word);)
        add_choice(&values, word.text, word.length);
    return values;
}

struct values flag_values(const struct flag *flag)
{
    return flag->type == FLAG_CHOICE ? choices_of(flag->value) : (struct values){.files = flag->type == FLAG_PATH};
}

/* In a kind's help, each table's name starts a line that is indented by four. */
static struct values table_names(void)
{
    static const char start[] = "\n    ";
    struct values values = {0};
    for (const struct cli_kind *const *kind = cli_kinds; *kind; kind++)
        for (const char *at = (*kind)->tables; (at = strstr(at, start));)
            if (*(at += strlen(start)) != ' ')
                add_choice(&values, at, (int)strcspn(at, " \n"));
    return values;
}

struct values operand_values(const char *name)
{
    return text_equal(name, "TABLE") ? table_names()
           : strchr(name, '|')       ? choices_of(name)
                                     : (struct values){.files = true};
}

void write_escaped(struct out *out, const char *text, const char *special, const char *apostrophe)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            out_char(out, '\\');
        if (*text == '\'')
            out_text(out, apostrophe);
        else
            out_char(out, *text);
    }
}

static enum exit_status run(const struct arguments *arguments)
{
    const char *shell = operand(arguments, 0);
    void (*write)(struct out *) = text_equal(shell, "bash")   ? write_bash_completions
                                  : text_equal(shell, "zsh")  ? write_zsh_completions
                                  : text_equal(shell, "fish") ? write_fish_completions
                                                              : NULL;
    if (!write)
        return usage_error(arguments->command, "there are completions for bash, zsh and fish, not \"%s\"", shell);
    write(console_out());
    return EXIT_DONE;
}

const struct command completions_command = {
    .name = "completions",
    .operands = {"bash|zsh|fish"},
    .summary = "Print a shell's completion script",
    .details = "The Debian package and `cmake --install` put these where the shells look for them.\n",
    .examples = "  source <(tickscope completions bash)\n"
                "  source <(tickscope completions zsh)      after compinit\n"
                "  tickscope completions fish | source\n",
    .run = run,
};
