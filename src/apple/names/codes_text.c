/* Reads trace.codes: an id and a name to a line. */
#include "apple/names/codes.h"

#include "base/text.h"

#include <ctype.h>

/* Empty at the end of a line. */
struct word {
    const char *text;
    size_t length;
};

/* Also what a spreadsheet puts between columns. */
static bool is_separator(char letter)
{
    return strchr(" \t,;|\"", letter) != NULL;
}

static struct word word_at(const char *at, const char *line_end)
{
    while (at < line_end && is_separator(*at))
        at++;
    const char *first = at;
    while (at < line_end && !is_separator(*at))
        at++;
    return (struct word){first, (size_t)(at - first)};
}

static struct word word_after(struct word word, const char *line_end)
{
    return word_at(word.text + word.length, line_end);
}

static bool parse_id(struct word word, uint32_t *id)
{
    char number[24] = "0x";
    if (word.length > sizeof number - 3)
        return false;
    bool has_prefix = word.length > 2 && word.text[0] == '0' && tolower((unsigned char)word.text[1]) == 'x';
    /* Without the prefix, a word such as "face" is not an id. */
    if (!has_prefix && !isdigit((unsigned char)word.text[0]))
        return false;
    size_t skipped = has_prefix ? 2 : 0;
    memcpy(number + 2, word.text + skipped, word.length - skipped);
    uint64_t value;
    if (!text_to_u64(number, &value) || value > UINT32_MAX)
        return false;
    *id = (uint32_t)value;
    return true;
}

/* The name may also come first, if the id has its prefix and ends the line. */
static bool parse_entry(struct word first, const char *line_end, uint32_t *id, struct word *name)
{
    struct word second = word_after(first, line_end);
    if (second.length == 0)
        return false;
    *name = second;
    if (parse_id(first, id))
        return true;
    *name = first;
    bool has_prefix = second.length > 2 && second.text[1] == 'x';
    return has_prefix && word_after(second, line_end).length == 0 && parse_id(second, id);
}

/* False when memory runs out. */
static bool add_line(struct kdebug_codes *codes, const char *text, const char *end, size_t line,
                     enum kdebug_name_origin origin, struct kdebug_codes_read *read)
{
    struct word first = word_at(text, end);
    if (first.length == 0 || first.text[0] == '#')
        return true;
    uint32_t id;
    struct word name;
    if (parse_entry(first, end, &id, &name)) {
        read->names++;
        return kdebug_codes_set_name(codes, id, name.text, name.length, origin);
    }
    if (read->bad_lines == 0)
        read->first_bad_line = line;
    read->bad_lines++;
    return true;
}

bool kdebug_codes_add_names(struct kdebug_codes *codes, const char *text, size_t size, enum kdebug_name_origin origin,
                            struct kdebug_codes_read *read)
{
    *read = (struct kdebug_codes_read){0};
    const char *text_end = text + size;
    text += text_mark_length(text, size);
    for (size_t line = 1; text < text_end; line++) {
        const char *end = text;
        while (end < text_end && *end != '\n' && *end != '\r')
            end++;
        if (!add_line(codes, text, end, line, origin, read))
            return false;
        if (end == text_end)
            break;
        bool is_crlf = text_end - end >= 2 && end[0] == '\r' && end[1] == '\n';
        text = end + (is_crlf ? 2 : 1);
    }
    return true;
}
