/* Numbers and paragraphs for people, on standard output. */
#ifndef CLI_TEXT_LAYOUT_H
#define CLI_TEXT_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

/* Room for a 64-bit number with its sign and commas. */
struct grouped {
    char text[28];
};

/* "1,234,567" */
struct grouped grouped(int64_t value);

/* Writes at most `width` characters, ending a longer text in "..."; 0 is no limit. Returns how many it wrote. */
size_t write_clipped(const char *text, size_t width);
/* Writes a paragraph, broken at spaces, with each further line indented. */
void write_wrapped(const char *text, size_t indent);

#endif
