#include "cli/parse.h"

#include "base/text.h"
#include "cli/registry.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

/* Finds the first `length` letters of `text` among words that '|' separates. */
static bool find_word(const char *words, const char *text, size_t length,
                      int (*compare)(const char *, const char *, size_t), uint64_t *place)
{
    *place = 0;
    for (struct word word = {.rest = words}; next_word(&word); ++*place)
        if ((size_t)word.length == length && compare(word.text, text, length) == 0)
            return true;
    return false;
}

static const struct flag *find_in_group(const struct flag *flag, const char *name, size_t length)
{
    uint64_t spelling;
    while (flag && flag->name && !find_word(flag->name, name, length, strncmp, &spelling))
        flag++;
    return flag && flag->name ? flag : NULL;
}

static struct given_flag find_flag(const struct command *command, const char *name, size_t length)
{
    struct given_flag given = {0};
    struct flag_group group;
    for (size_t i = 0; !given.flag && flag_group_at(command, i, &group); i++)
        given = (struct given_flag){.flag = find_in_group(group.flags, name, length), .family = group.family};
    return given;
}

static bool takes_operand(const struct command *command, size_t index)
{
    for (size_t i = 0; i < MAX_OPERANDS && command->operands[i]; i++)
        if (i == index || is_repeated(command->operands[i]))
            return true;
    return false;
}

static bool lack_memory(struct arguments *arguments)
{
    fputs("error: out of memory\n", stderr);
    arguments->out_of_memory = true;
    return false;
}

/* Finds the flag of "--flag", "--flag=value" or "-c5", with the value if the word has it. */
static struct given_flag flag_in_word(const struct command *command, const char *word)
{
    size_t length = strcspn(word, "=");
    struct given_flag given = find_flag(command, word, length);
    given.text = word[length] ? word + length + 1 : NULL;
    if (!given.flag && isdigit((unsigned char)word[2])) {
        given = find_flag(command, word, 2);
        given.text = word + 2;
    }
    return given;
}

/* Checks the flag's text, and sets its number. */
static bool read_value(const struct command *command, struct given_flag *given)
{
    const struct flag *flag = given->flag;
    const char *text = given->text;
    if (!text)
        usage_error(command, "%s needs a value: %s", flag->name, flag->value);
    else if (flag->type == FLAG_NUMBER && !text_to_u64(text, &given->number))
        usage_error(command, "%s takes a whole number, not \"%s\"", flag->name, text);
    else if (flag->type == FLAG_CHOICE && !find_word(flag->value, text, strlen(text), strncasecmp, &given->number))
        usage_error(command, "%s takes %s, not \"%s\"", flag->name, flag->value, text);
    else
        return true;
    return false;
}

/* Moves `*words` on if the flag's value is the next word. */
static bool parse_flag(struct arguments *arguments, char ***words)
{
    const struct command *command = arguments->command;
    const char *word = **words;
    struct given_flag given = flag_in_word(command, word);
    if (!given.flag) {
        usage_error(command, "`%s` has no flag %.*s", command->name, (int)strcspn(word, "="), word);
        return false;
    }
    if (given.flag->type == FLAG_SWITCH) {
        if (given.text) {
            usage_error(command, "%s takes no value", given.flag->name);
            return false;
        }
        given.text = "";
    } else if (!given.text) {
        ++*words;
        given.text = **words;
    }
    if (!read_value(command, &given))
        return false;
    return ARRAY_PUSH(&arguments->flags, given) || lack_memory(arguments);
}

static bool add_operand(struct arguments *arguments, const char *word)
{
    if (!takes_operand(arguments->command, arguments->operands.count)) {
        usage_error(arguments->command, "unexpected argument \"%s\"", word);
        return false;
    }
    return ARRAY_PUSH(&arguments->operands, word) || lack_memory(arguments);
}

static bool check_operands_complete(const struct arguments *arguments)
{
    size_t count = arguments->operands.count;
    const char *next = count < MAX_OPERANDS ? arguments->command->operands[count] : NULL;
    if (!next || next[0] == '[')
        return true;
    usage_error(arguments->command, "%s is missing", next);
    return false;
}

bool parse_arguments(const struct command *command, char **words, struct arguments *arguments)
{
    arguments->command = command;
    for (char **word = words; *word && !text_equal(*word, "--"); word++)
        arguments->wants_help |= text_equal(*word, "--help") || text_equal(*word, "-h");
    if (arguments->wants_help)
        return true;
    for (bool flags_ended = false; *words; words++) {
        const char *word = *words;
        bool is_flag = !flags_ended && word[0] == '-' && word[1];
        if (is_flag && text_equal(word, "--")) {
            flags_ended = true;
            continue;
        }
        bool ok = is_flag ? parse_flag(arguments, &words) : add_operand(arguments, word);
        if (!ok)
            return false;
    }
    return check_operands_complete(arguments);
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->operands.items);
    free(arguments->flags.items);
}
