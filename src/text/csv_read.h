/* Splitting CSV as tools and spreadsheets write it.
 *
 * No library does this job: rocprofv3 does not escape a quote inside a quoted field, so a quote closes a field only
 * where a separator or the line's end follows it. */
#ifndef TEXT_CSV_READ_H
#define TEXT_CSV_READ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The separators that a reader should try on a header. */
#define CSV_SEPARATORS ",;\t|"

/* Cuts the next line off `*text`, in place; LF, CRLF and CR all end one. NULL at the end of the text. */
char *csv_next_line(char **text);

/* Splits a line in place into at most `capacity` fields, without their quotes and outer spaces. Returns how many
 * the line has. `*cut` says that a quote was never closed. */
size_t csv_split(char *line, char separator, char **fields, size_t capacity, bool *cut);

/* Whether the field's letters and digits are those of `name`, in any case: "Line Numbers" is "linenumbers". */
bool csv_is_heading(const char *field, const char *name);

/* The field without the apostrophe that out_csv_text() puts before a formula. */
char *csv_unguard(char *field);

/* A whole number as a spreadsheet may show it: with a sign, groups of three digits, or a fraction of zeros.
 * A negative one wraps. */
bool csv_whole_number(const char *field, uint64_t *value);

#endif
