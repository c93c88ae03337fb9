#include "base/csv_read.h"

#include "base/text.h"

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
