#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

bool text_holds_any_case(const char *text, const char *part)
{
    size_t length = strlen(part);
    char firsts[] = {(char)tolower((unsigned char)part[0]), (char)toupper((unsigned char)part[0]), '\0'};
    for (const char *at = strpbrk(text, firsts); at; at = strpbrk(at + 1, firsts))
        if (strncasecmp(at, part, length) == 0)
            return true;
    return length == 0;
}

bool text_ends_any_case(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

size_t text_read_character(const char *text, size_t length, uint32_t *character)
{
    const uint8_t *bytes = (const uint8_t *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return bytes[0] >= 0x20 && bytes[0] != 0x7f;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size > length)
        return 0;
    uint32_t code = bytes[0] & (0x7fu >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    *character = code;
    /* Two bytes start at U+00A0, since terminals obey the C1 controls below it. */
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < lowest[size] || code > 0x10ffff || surrogate ? 0 : size;
}

/* Unicode's format characters that have no shape, its separators of lines, and its fillers. They can reorder or hide
 * the text around them, or make two names look alike. */
static bool is_invisible(uint32_t code)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {0xad, 0xad},       {0x34f, 0x34f},     {0x61c, 0x61c},   {0x115f, 0x1160},   {0x17b4, 0x17b5},
        {0x180e, 0x180e},   {0x200b, 0x200f},   {0x2028, 0x202e}, {0x2060, 0x206f},   {0x3164, 0x3164},
        {0xfeff, 0xfeff},   {0xffa0, 0xffa0},   {0xfff9, 0xfffb}, {0x13430, 0x1343f}, {0x1bca0, 0x1bca3},
        {0x1d173, 0x1d17a}, {0xe0000, 0xe007f},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

/* Persian, the scripts of India and emoji are spelt with these two, which there come before a visible character. */
static bool joins_letters(uint32_t code, const char *after, size_t length)
{
    enum { NON_JOINER = 0x200c, JOINER = 0x200d, FIRST_JOINING_SCRIPT = 0x600 };
    if ((code != NON_JOINER && code != JOINER) || length == 0)
        return false;
    uint32_t next;
    return text_read_character(after, length, &next) > 0 && next >= FIRST_JOINING_SCRIPT && !is_invisible(next);
}

size_t text_printable_length(const char *text, size_t length)
{
    uint32_t code;
    size_t size = text_read_character(text, length, &code);
    if (size <= 1 || !is_invisible(code))
        return size;
    return joins_letters(code, text + size, length - size) ? size : 0;
}

void text_clean(char *text, size_t length)
{
    for (size_t i = 0; i < length;) {
        /* Nearly all text is plain ASCII, and a filter cleans every cell of a table. */
        while (i < length && text[i] >= ' ' && text[i] <= '~')
            i++;
        if (i == length)
            return;
        size_t size = text_printable_length(text + i, length - i);
        if (size == 0) {
            text[i] = text[i] == '\t' ? ' ' : '?';
            size = 1;
        }
        i += size;
    }
}

void text_expose_invisible(char *text, size_t length)
{
    for (size_t i = 0; i < length;) {
        uint32_t code;
        size_t size = text_read_character(text + i, length - i, &code);
        if (size > 1 && text_printable_length(text + i, length - i) == 0)
            memset(text + i, '?', size);
        i += size > 0 ? size : 1;
    }
}

void text_format_clean(char *text, size_t size, const char *format, va_list arguments)
{
    vsnprintf(text, size, format, arguments);
    text_clean(text, strlen(text));
}

size_t text_character_count(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

bool text_is_formula(const char *text)
{
    /* Spreadsheets in East Asian locales also take the full-width signs. */
    static const char *const starts[] = {"=", "+", "-", "@", "\t", "\r", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    text += strspn(text, " \n");
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (text_starts(text, starts[i]))
            return true;
    return false;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

bool text_to_u64(const char *text, uint64_t *value)
{
    unsigned base = text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 16 : 10;
    const char *at = base == 16 ? text + 2 : text;
    uint64_t sum = 0;
    do {
        int letter = tolower((unsigned char)*at);
        if (base == 16 ? !isxdigit(letter) : !isdigit(letter))
            return false;
        unsigned digit = (unsigned)(isdigit(letter) ? letter - '0' : letter - 'a' + 10);
        if (__builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return false;
    } while (*++at);
    *value = sum;
    return true;
}

bool text_to_uuid(const char *text, uint8_t uuid[16])
{
    for (size_t i = 0; i < 16; i++) {
        text += strspn(text, "-");
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return false;
        uuid[i] = (uint8_t)strtoul((const char[]){text[0], text[1], '\0'}, NULL, 16);
        text += 2;
    }
    return *text == '\0';
}

char *text_put_utf8(char *to, uint32_t code)
{
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned trailing = (unsigned)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(lead[trailing] | code >> (6 * trailing));
    while (trailing-- > 0)
        *to++ = (char)(0x80 | (code >> (6 * trailing) & 0x3f));
    return to;
}
