/* Small operations on text. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Of a UTF-8 byte-order mark at the start of `size` bytes; 0 if there is none. */
static inline size_t text_mark_length(const void *bytes, size_t size)
{
    return size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* These ignore the case of ASCII letters. */
bool text_ends_any_case(const char *text, const char *suffix);
bool text_holds_any_case(const char *text, const char *part);

/* The length of the UTF-8 character at `text`, which it stores; 0 for a control character or invalid UTF-8. */
size_t text_read_character(const char *text, size_t length, uint32_t *character);

/* The same for text that people read: also 0 for an invisible character, such as one that reverses the direction of
 * writing. It looks at TEXT_PRINTABLE_REACH bytes at most. */
enum { TEXT_PRINTABLE_REACH = 7 };
size_t text_printable_length(const char *text, size_t length);

/* Turns tabs into spaces, and each byte that is not part of a printable character into '?'. */
void text_clean(char *text, size_t length);

/* Does that to invisible characters alone, for text whose lines and tabs must stay. */
void text_expose_invisible(char *text, size_t length);

/* A message that may quote anything: formatted, cut to `size` and cleaned. */
void text_format_clean(char *text, size_t size, const char *format, va_list arguments);

size_t text_character_count(const char *text);
/* Whether a spreadsheet might run a cell with this text. */
bool text_is_formula(const char *text);

/* Cuts white space off both ends, in place. */
char *text_trim(char *text);

/* Takes all of `text` as a decimal or 0x number. */
bool text_to_u64(const char *text, uint64_t *value);

/* Takes all of `text` as 32 hex digits, with dashes anywhere. */
bool text_to_uuid(const char *text, uint8_t uuid[16]);

/* Writes a character as at most 4 bytes, and returns their end. */
char *text_put_utf8(char *to, uint32_t code);

#endif
