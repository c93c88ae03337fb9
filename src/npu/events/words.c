#include "npu/events/words.h"

#include "base/text.h"
#include "os/text_input.h"

#include <strings.h>

enum { WORD_DIGITS = 8, CHECKED_BYTES = 256, LONGEST_WORD = 64, ESCAPE = 0x1b };

/* A digit's class is its value and 1. */
enum { FOREIGN = 0, HIGHEST_DIGIT = 16, SEPARATOR };
static const uint8_t classes[UINT8_MAX + 1] = {
    ['0'] = 1,          ['1'] = 2,          ['2'] = 3,         ['3'] = 4,         ['4'] = 5,         ['5'] = 6,
    ['6'] = 7,          ['7'] = 8,          ['8'] = 9,         ['9'] = 10,        ['a'] = 11,        ['b'] = 12,
    ['c'] = 13,         ['d'] = 14,         ['e'] = 15,        ['f'] = 16,        ['A'] = 11,        ['B'] = 12,
    ['C'] = 13,         ['D'] = 14,         ['E'] = 15,        ['F'] = 16,        [' '] = SEPARATOR, ['\t'] = SEPARATOR,
    ['\r'] = SEPARATOR, ['\n'] = SEPARATOR, [','] = SEPARATOR, [';'] = SEPARATOR, ['"'] = SEPARATOR,
};

/* A packet's header and the first word of an instruction file both have bytes that no text has. A log may
 * have the escapes of colours. */
static bool starts_as_text(const struct window *window)
{
    const uint8_t *end = MIN(window->end, window->at + CHECKED_BYTES);
    for (const uint8_t *at = window->at; at < end; at++)
        if (*at < ' ' && *at != ESCAPE && classes[*at] != SEPARATOR)
            return false;
    return true;
}

bool words_open(struct word_reader *reader, struct input input, tks_error *error)
{
    *reader = (struct word_reader){.line = 1};
    tks_error problem = {0};
    if (window_open_text(&reader->window, input, &problem)) {
        reader->is_text = reader->window.had_mark || starts_as_text(&reader->window);
        return true;
    }
    if (problem.status == TKS_ERROR_INPUT)
        return window_open(&reader->window, input, error);
    error_hand_over(&problem, error);
    return false;
}

void words_close(struct word_reader *reader)
{
    window_close(&reader->window);
}

static void read_binary(struct word_reader *reader)
{
    size_t room = WORDS_HELD - reader->count;
    size_t available = window_fill(&reader->window, room * sizeof(uint32_t)) / sizeof(uint32_t);
    size_t taken = MIN(room, available);
    memcpy(reader->words + reader->count, reader->window.at, taken * sizeof(uint32_t));
    reader->window.at += taken * sizeof(uint32_t);
    reader->count += taken;
}

static void skip_to_line_end(struct window *window)
{
    while (window_fill(window, 1) > 0 && *window->at != '\n' && *window->at != '\r')
        window->at++;
}

static void note_foreign_line(struct word_reader *reader, const char *text)
{
    struct foreign_lines *foreign = &reader->foreign;
    if (foreign->count++ > 0)
        return;
    size_t length = MIN(strcspn(text, "\r\n"), sizeof foreign->first_text - 1);
    memcpy(foreign->first_text, text, length);
    foreign->first_number = reader->line;
}

static void skip_comment_or_foreign_text(struct word_reader *reader)
{
    const char *text = (const char *)reader->window.at;
    if (text[0] == '#' || text_starts(text, "//")) {
        const char *first_word = text + strspn(text, "#/ ");
        reader->is_synthetic |= strncasecmp(first_word, "synthetic", strlen("synthetic")) == 0;
    } else {
        note_foreign_line(reader, text);
    }
    skip_to_line_end(&reader->window);
}

/* Returns false, and leaves the window as it is, if no word starts there. */
static bool take_hex_word(struct word_reader *reader)
{
    struct window *window = &reader->window;
    const uint8_t *start = window->at;
    if (start[0] == '0' && (start[1] == 'x' || start[1] == 'X'))
        start += 2;
    const uint8_t *at = start;
    uint32_t word = 0;
    for (; classes[*at] != FOREIGN && classes[*at] <= HIGHEST_DIGIT; at++)
        word = word << 4 | (classes[*at] - 1U);
    bool ends_file = at == window->end;
    if (at == start || at - start > WORD_DIGITS || (classes[*at] != SEPARATOR && !ends_file))
        return false;
    window->at = at;
    bool is_short = at - start < WORD_DIGITS;
    bool is_cut_off = is_short && ends_file && !reader->has_short_word;
    reader->has_short_word |= is_short;
    if (!is_cut_off)
        reader->words[reader->count++] = word;
    return true;
}

static bool has_too_many_foreign_lines(const struct word_reader *reader)
{
    return reader->foreign_limit > 0 && reader->foreign.count >= reader->foreign_limit;
}

static void read_text(struct word_reader *reader)
{
    struct window *window = &reader->window;
    while (reader->count < WORDS_HELD && !has_too_many_foreign_lines(reader)) {
        if (window->end - window->at < LONGEST_WORD && window_fill(window, LONGEST_WORD) == 0)
            return;
        if (classes[*window->at] == SEPARATOR)
            reader->line += *window->at++ == '\n';
        else if (!take_hex_word(reader))
            skip_comment_or_foreign_text(reader);
    }
}

size_t words_fill(struct word_reader *reader, size_t wanted)
{
    size_t left = reader->count - reader->at;
    if (left >= wanted)
        return left;
    memmove(reader->words, reader->words + reader->at, left * sizeof(uint32_t));
    reader->passed += reader->at;
    reader->at = 0;
    reader->count = left;
    if (reader->is_text)
        read_text(reader);
    else
        read_binary(reader);
    return reader->count;
}
