/* Reads trace.codes: an id and a name to a line. */
#include "apple/names/codes.h"

#include "base/text.h"

#include <ctype.h>

/* Also what a spreadsheet puts between columns. */
static size_t span_separators(const char *at, const char *end, bool separators)
{
    const char *first = at;
    while (at < end && (strchr(" \t,;|\"", *at) != NULL) == separators)
        at++;
    return (size_t)(at - first);
}

static bool parse_id(const char *text, size_t length, uint32_t *id)
{
    char number[24] = "0x";
    bool has_prefix = length > 2 && text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    uint64_t value;
    if (length > sizeof number - 3)
        return false;
    memcpy(has_prefix ? number : number + 2, text, length);
    number[1] = 'x';
    /* Without the prefix, a word such as "face" is not an id. */
    bool ok = (has_prefix || isdigit((unsigned char)text[0])) && text_to_u64(number, &value) && value <= UINT32_MAX;
    *id = ok ? (uint32_t)value : 0;
    return ok;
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
        const char *id_text = text + span_separators(text, end, true);
        size_t id_length = span_separators(id_text, end, false);
        const char *name = id_text + id_length + span_separators(id_text + id_length, end, true);
        size_t length = span_separators(name, end, false);
        uint32_t id;
        bool is_id_first = length > 0 && parse_id(id_text, id_length, &id);
        if (is_id_first ||
            (length > 2 && *id_text != '#' && name + length + span_separators(name + length, end, true) == end &&
             name[1] == 'x' && parse_id(name, length, &id))) {
            if (!kdebug_codes_set_name(codes, id, is_id_first ? name : id_text, is_id_first ? length : id_length,
                                       origin))
                return false;
            read->names++;
        } else if (id_length > 0 && *id_text != '#' && read->bad_lines++ == 0) {
            read->first_bad_line = line;
        }
        text = end + (end < text_end) + (text_end - end >= 2 && end[0] == '\r' && end[1] == '\n');
    }
    return true;
}
