#include "cli/text_layout.h"

#include "base/text.h"
#include "cli/console.h"

#include <inttypes.h>
#include <stdio.h>

enum { PARAGRAPH_WIDTH = 100 };

struct grouped grouped(int64_t value)
{
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRId64, value), length = 0;
    struct grouped result = {{0}};
    for (int i = 0; i < count; i++) {
        if (i > (value < 0) && (count - i) % 3 == 0)
            result.text[length++] = ',';
        result.text[length++] = digits[i];
    }
    return result;
}

static size_t character_count(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

size_t write_clipped(const char *text, size_t width)
{
    size_t count = character_count(text);
    if (count <= width || width < 4) {
        out_text(console_out(), text);
        return count;
    }
    size_t bytes = 0;
    for (size_t kept = 0; kept < width - 3; kept++)
        bytes += MAX(text_printable_length(text + bytes, strlen(text + bytes)), 1);
    out_bytes(console_out(), text, bytes);
    out_text(console_out(), "...");
    return width;
}

void write_wrapped(const char *text, size_t indent)
{
    struct out *out = console_out();
    for (size_t column = indent; *text;) {
        /* A flag stays with its value, so that it can be copied. */
        size_t length = strcspn(text, " ");
        if (text_starts(text, "--") && text[length])
            length += 1 + strcspn(text + length + 1, " ");
        if (column > indent && column + 1 + length > PARAGRAPH_WIDTH) {
            out_char(out, '\n');
            out_repeat(out, ' ', column = indent);
        } else if (column > indent) {
            out_char(out, ' ');
            column++;
        }
        out_bytes(out, text, length);
        column += length;
        text += length + (text[length] == ' ');
    }
    out_char(out, '\n');
}
