/* Reads 32-bit words from a file that holds them as they lie in memory, or as hexadecimal text. Trace buffers and
 * instruction files come in both forms. */
#ifndef NPU_EVENTS_WORDS_H
#define NPU_EVENTS_WORDS_H

#include "os/window.h"

enum { WORDS_HELD = 1024 };

/* The lines of a text that hold something other than words and comments. The rest of such a line is skipped. */
struct foreign_lines {
    uint64_t count;
    uint64_t first_number;
    char first_text[48];
};

struct word_reader {
    struct window window;
    bool is_text;
    uint32_t words[WORDS_HELD];
    size_t at, count; /* the caller advances `at` */
    uint64_t passed;  /* words before `words[0]` */

    /* Of a text: */
    uint64_t line;
    bool has_short_word; /* so its words are not padded to eight digits */
    bool is_synthetic;   /* a comment starts with that word */
    struct foreign_lines foreign;
    uint64_t foreign_limit; /* the text ends after this many; 0 is no limit */
};

bool words_open(struct word_reader *reader, struct input input, tks_error *error);
void words_close(struct word_reader *reader);

/* Makes at least `wanted` words available from `at`, unless the file ends first. Returns how many there are. */
size_t words_fill(struct word_reader *reader, size_t wanted);

/* Of the word at `at`, counting from 1. */
static inline uint64_t words_position(const struct word_reader *reader)
{
    return reader->passed + reader->at + 1;
}

#endif
