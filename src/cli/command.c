#include "cli/command.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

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

bool reads_any_family(const struct trace_family *family)
{
    (void)family;
    return true;
}

bool next_word(struct word *word)
{
    word->text = word->rest + (*word->rest == '|');
    word->length = (int)strcspn(word->text, "|");
    word->rest = word->text + word->length;
    return word->length > 0;
}

bool command_starts_with(const struct command *command, const char *word)
{
    return strcspn(command->name, " ") == strlen(word) && text_starts(command->name, word);
}

bool is_repeated(const char *operand_name)
{
    return strstr(operand_name, "...") != NULL;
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
