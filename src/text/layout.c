#include "text/layout.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { PARAGRAPH_WIDTH = 100, MAX_CELL_BYTES = 1024, MAX_INNER_TEXT_WIDTH = 52 };

static struct grouped group_digits(bool is_negative, uint64_t size)
{
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, size), length = is_negative;
    struct grouped result = {{'-'}};
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            result.text[length++] = ',';
        result.text[length++] = digits[i];
    }
    return result;
}

struct grouped grouped(int64_t value)
{
    return group_digits(value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

struct grouped grouped_count(uint64_t count)
{
    return group_digits(false, count);
}

size_t out_clipped(struct out *out, const char *text, size_t width)
{
    size_t count = text_character_count(text);
    if (count <= width || width < 4) {
        out_text(out, text);
        return count;
    }
    size_t bytes = 0;
    for (size_t kept = 0; kept < width - 3; kept++)
        bytes += MAX(text_printable_length(text + bytes, strlen(text + bytes)), 1);
    out_bytes(out, text, bytes);
    out_text(out, "...");
    return width;
}

void out_wrapped(struct out *out, const char *text, size_t indent)
{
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

void grid_cell(struct grid *grid, const char *format, ...)
{
    char cell[MAX_CELL_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    text_clean(cell, strlen(cell));
    out_bytes(&grid->cells, cell, strlen(cell) + 1);
}

void grid_headings(struct grid *grid, const char *headings)
{
    for (size_t length; *headings; headings += length + (headings[length] == '|')) {
        length = strcspn(headings, "|");
        grid_cell(grid, "%.*s", (int)length, headings);
    }
}

void out_grid(struct out *out, struct grid *grid, size_t indent)
{
    size_t columns = MIN(strlen(grid->sides), GRID_MAX_COLUMNS), widths[GRID_MAX_COLUMNS] = {0}, column = 0, owed = 0;
    const char *first = grid->cells.text.items, *end = first ? first + grid->cells.text.count : NULL;
    for (const char *cell = first; columns && cell != end; cell += strlen(cell) + 1, column = (column + 1) % columns) {
        size_t width = text_character_count(cell);
        widths[column] = MAX(widths[column], column + 1 < columns ? MIN(width, MAX_INNER_TEXT_WIDTH) : width);
    }
    column = 0;
    /* Spaces are owed until text follows, so that no line ends in any. */
    for (const char *cell = first; columns && cell != end; cell += strlen(cell) + 1, column = (column + 1) % columns) {
        size_t spare = widths[column] - MIN(text_character_count(cell), widths[column]);
        owed = (column ? owed + 2 : indent) + (grid->sides[column] == 'r' ? spare : 0);
        if (*cell) {
            out_repeat(out, ' ', owed);
            out_clipped(out, cell, widths[column]);
            owed = 0;
        }
        owed += grid->sides[column] == 'r' ? 0 : spare;
        if (column + 1 == columns)
            out_char(out, '\n');
    }
    out->failed |= grid->cells.failed;
    out_free(&grid->cells);
}
