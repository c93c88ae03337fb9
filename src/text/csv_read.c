#include "text/csv_read.h"

#include "base/array.h"
#include "base/text.h"

#include <ctype.h>

char *csv_next_line(char **text)
{
    char *line = *text;
    if (*line == '\0')
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

static char *skip_spaces(char *at)
{
    return at + strspn(at, " ");
}

static bool closes_field(char *after_quote, char separator)
{
    char next = *skip_spaces(after_quote);
    return next == separator || next == '\0';
}

/* Moves the field's text over its opening quote. Returns the separator or terminator that follows the field. */
static char *unquote(char *field, char separator, bool *cut)
{
    char *to = field, *from = field + 1;
    for (; *from; from++) {
        if (from[0] == '"' && closes_field(from + 1, separator)) {
            *to = '\0';
            return skip_spaces(from + 1);
        }
        if (from[0] == '"' && from[1] == '"')
            from++;
        *to++ = *from;
    }
    *to = '\0';
    *cut = true;
    return from;
}

size_t csv_split(char *line, char separator, char **fields, size_t capacity, bool *cut)
{
    *cut = false;
    for (size_t count = 1;; count++) {
        char *field = skip_spaces(line);
        char *end = *field == '"' ? unquote(field, separator, cut) : field + strcspn(field, (char[]){separator, 0});
        bool last = *end == '\0';
        *end = '\0';
        if (count <= capacity)
            fields[count - 1] = text_trim(field);
        if (last)
            return count;
        line = end + 1;
    }
}

char *csv_unguard(char *field)
{
    return field + (field[0] == '\'' && text_is_formula(field + 1));
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* The length of the group mark at `text`, which three digits must follow; else 0. */
static size_t group_mark_length(const char *text)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_starts(text, marks[i]) && count_digits(text + strlen(marks[i])) == 3)
            return strlen(marks[i]);
    return 0;
}

static bool read_grouped(const char *text, uint64_t *value)
{
    char digits[24] = {0};
    size_t count = count_digits(text);
    if (count == 0 || count >= sizeof digits)
        return false;
    memcpy(digits, text, count);
    const char *first_mark = text + count, *at = first_mark;
    size_t mark = count <= 3 && text[0] != '0' ? group_mark_length(at) : 0;
    for (; mark && group_mark_length(at) == mark && memcmp(at, first_mark, mark) == 0; at += mark + 3, count += 3) {
        if (count + 3 >= sizeof digits)
            return false;
        memcpy(digits + count, at + mark, 3);
    }
    /* In a file with three decimals, "12.000" would pass for a group. Refusing its "0.000" refuses the file. */
    size_t zeros = (*at == '.' || *at == ',') && !(mark && *at == *first_mark) ? strspn(at + 1, "0") : 0;
    return (zeros && zeros != 3 ? !at[1 + zeros] : !*at) && text_to_u64(digits, value);
}

bool csv_whole_number(const char *field, uint64_t *value)
{
    bool negative = field[0] == '-';
    field += negative || field[0] == '+';
    if (!text_to_u64(field, value) && !read_grouped(field, value))
        return false;
    *value = negative ? -*value : *value;
    return true;
}

bool csv_is_heading(const char *field, const char *name)
{
    for (; *field; field++)
        if (isalnum((unsigned char)*field) && tolower((unsigned char)*field) != tolower((unsigned char)*name++))
            return false;
    return *name == '\0';
}
