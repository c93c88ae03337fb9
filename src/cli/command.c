#include "cli/command.h"

#include "base/text.h"
#include "cli/kinds.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum exit_status usage_error(const struct command *command, const char *format, ...)
{
    char message[1024];
    va_list values;
    va_start(values, format);
    text_format_clean(message, sizeof message, format, values);
    va_end(values);
    fprintf(stderr, "error: %s\nSee `tickscope %s%s--help`.\n", message, command ? command->name : "",
            command ? " " : "");
    return EXIT_USAGE;
}

const struct flag common_flags[] = {
    {"--threads", FLAG_NUMBER, "N", "use at most this many threads (default: one per processor)"},
    {"--strict", FLAG_SWITCH, NULL, "exit with status 1 after any warning"},
    {0},
};

bool next_word(struct word *word)
{
    word->text = word->rest + (*word->rest == '|');
    word->length = (int)strcspn(word->text, "|");
    word->rest = word->text + word->length;
    return word->length > 0;
}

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

bool command_starts_with(const struct command *command, const char *word)
{
    return strcspn(command->name, " ") == strlen(word) && text_starts(command->name, word);
}

bool is_command_group(const char *word)
{
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++)
        if (command_starts_with(command, word))
            return true;
    return false;
}

bool flag_group_at(const struct command *command, size_t index, struct flag_group *group)
{
    *group = (struct flag_group){index < MAX_FLAG_GROUPS ? command->flags[index] : common_flags, NULL};
    if (index <= MAX_FLAG_GROUPS)
        return true;
    group->kind = command->reads_any_trace ? cli_kinds[index - MAX_FLAG_GROUPS - 1] : NULL;
    group->flags = group->kind ? group->kind->flags : NULL;
    return group->kind != NULL;
}

static struct given_flag find_flag(const struct command *command, const char *name, size_t length)
{
    struct given_flag given = {0};
    struct flag_group group;
    for (size_t i = 0; !given.flag && flag_group_at(command, i, &group); i++)
        given = (struct given_flag){.flag = find_in_group(group.flags, name, length), .kind = group.kind};
    return given;
}

bool is_repeated(const char *operand_name)
{
    return text_ends_any_case(operand_name, "...");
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

/* Takes "--flag", "--flag=value", "--flag value" or "-c5", and moves `*words` to the last word used. */
static bool parse_flag(struct arguments *arguments, char ***words)
{
    const struct command *command = arguments->command;
    const char *word = **words;
    size_t length = strcspn(word, "=");
    struct given_flag given = find_flag(command, word, length);
    given.text = word[length] ? word + length + 1 : NULL;
    if (!given.flag && isdigit((unsigned char)word[2])) {
        given = find_flag(command, word, 2);
        given.text = word + 2;
    }
    if (!given.flag)
        return !usage_error(command, "`%s` has no flag %.*s", command->name, (int)length, word);
    const struct flag *flag = given.flag;
    if (flag->type == FLAG_SWITCH && given.text)
        return !usage_error(command, "%s takes no value", flag->name);
    if (flag->type == FLAG_SWITCH)
        given.text = "";
    else if (!given.text && !(given.text = *++*words))
        return !usage_error(command, "%s needs a value: %s", flag->name, flag->value);
    if (flag->type == FLAG_NUMBER && !text_to_u64(given.text, &given.number))
        return !usage_error(command, "%s takes a whole number, not \"%s\"", flag->name, given.text);
    if (flag->type == FLAG_CHOICE &&
        !find_word(flag->value, given.text, strlen(given.text), strncasecmp, &given.number))
        return !usage_error(command, "%s takes %s, not \"%s\"", flag->name, flag->value, given.text);
    return ARRAY_PUSH(&arguments->flags, given) || lack_memory(arguments);
}

bool parse_arguments(const struct command *command, char **words, struct arguments *arguments, bool *wants_help)
{
    arguments->command = command;
    for (char **word = words; *word && !text_equal(*word, "--"); word++)
        *wants_help |= text_equal(*word, "--help") || text_equal(*word, "-h");
    for (bool flags_ended = false; *words && !*wants_help; words++) {
        if (!flags_ended && text_equal(*words, "--")) {
            flags_ended = true;
        } else if (!flags_ended && (*words)[0] == '-' && (*words)[1]) {
            if (!parse_flag(arguments, &words))
                return false;
        } else if (!takes_operand(command, arguments->operands.count)) {
            return !usage_error(command, "unexpected argument \"%s\"", *words);
        } else if (!ARRAY_PUSH(&arguments->operands, *words)) {
            return lack_memory(arguments);
        }
    }
    const char *next = arguments->operands.count < MAX_OPERANDS ? command->operands[arguments->operands.count] : NULL;
    return *wants_help || !next || next[0] == '[' || !usage_error(command, "%s is missing", next);
}

static const struct given_flag *last_given(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->flags.count; i-- > 0;)
        if (text_equal(arguments->flags.items[i].flag->name, name))
            return &arguments->flags.items[i];
    return NULL;
}

const char *flag_text(const struct arguments *arguments, const char *name)
{
    const struct given_flag *given = last_given(arguments, name);
    return given ? given->text : NULL;
}

uint64_t flag_number(const struct arguments *arguments, const char *name, uint64_t otherwise)
{
    const struct given_flag *given = last_given(arguments, name);
    return given ? given->number : otherwise;
}

const char **flag_texts(const struct arguments *arguments, const char *name, struct arena *arena, size_t *count)
{
    const char **texts = arena_alloc(arena, arguments->flags.count * sizeof *texts);
    *count = 0;
    for (size_t i = 0; texts && i < arguments->flags.count; i++)
        if (text_equal(arguments->flags.items[i].flag->name, name))
            texts[(*count)++] = arguments->flags.items[i].text;
    return texts;
}

uint64_t *flag_numbers(const struct arguments *arguments, const char *name, struct arena *arena, size_t *count)
{
    const char **texts = flag_texts(arguments, name, arena, count);
    uint64_t *numbers = texts ? arena_alloc(arena, *count * sizeof *numbers) : NULL;
    for (size_t i = 0; numbers && i < *count; i++)
        text_to_u64(texts[i], &numbers[i]);
    return numbers;
}
