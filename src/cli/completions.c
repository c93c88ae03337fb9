#include "cli/completions.h"

#include "api/families.h"
#include "base/text.h"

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

/* In a family's help, each table's name starts a line that is indented by four. */
static struct values table_names(void)
{
    static const char start[] = "\n    ";
    struct values values = {0};
    for (size_t i = 0; i < family_count(); i++) {
        for (const char *at = strstr(family_at(i)->tables_help, start); at; at = strstr(at, start)) {
            at += strlen(start);
            if (*at != ' ')
                add_choice(&values, at, (int)strcspn(at, " \n"));
        }
    }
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
