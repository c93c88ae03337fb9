#include "npu/events/sniff.h"

#include "npu/events/header.h"
#include "npu/events/words.h"

/* A buffer starts with zeros if the first of two DMA channels stayed idle. */
enum { MAX_LEADING_ZEROS = 1 << 20 };
enum { JUDGED_PACKETS = 16, MAX_FOREIGN_LINES = 8, START_FRAME_BITS = 0x1e, LEAST_FILLED_PART = 3 };

static bool is_unused(const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (words[i] != 0)
            return false;
    return true;
}

static bool starts_with_packets(const uint32_t *words, size_t count)
{
    size_t headers = 0, others = 0;
    for (size_t i = 0; i + 1 < count && i < (size_t)JUDGED_PACKETS * PACKET_WORDS; i += PACKET_WORDS) {
        if (header_is_usual(words[i]))
            headers++;
        else if (!is_unused(words + i, MIN(count - i, (size_t)PACKET_WORDS)))
            others++;
    }
    if (headers > 1)
        return headers >= others;
    return headers == 1 && others == 0 && words[1] >> 27 == START_FRAME_BITS;
}

/* Every packet of a unit starts with the same word, which a table of numbers seldom has. */
static bool repeats_a_header(const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i += PACKET_WORDS) {
        if (!header_is_usual(words[i]))
            continue;
        if (i + 1 < count && words[i + 1] >> 27 == START_FRAME_BITS)
            return true;
        for (size_t k = 0; k < i; k += PACKET_WORDS)
            if (words[k] == words[i])
                return true;
    }
    return false;
}

static bool holds_frames(const uint32_t *words, size_t count)
{
    size_t payloads = 0, filled = 0;
    for (size_t i = 0; i < MIN(count, (size_t)JUDGED_PACKETS * PACKET_WORDS); i++) {
        uint32_t header = words[i - i % PACKET_WORDS];
        if (i % PACKET_WORDS == 0 || !header_is_usual(header))
            continue;
        payloads++;
        filled += word_looks_like_frames(words[i]);
    }
    return filled * LEAST_FILLED_PART >= payloads;
}

static bool holds_packets(struct word_reader *reader)
{
    while (words_position(reader) < MAX_LEADING_ZEROS && words_fill(reader, 1) > 0 && reader->words[reader->at] == 0)
        reader->at++;
    size_t count = words_fill(reader, WORDS_HELD);
    const uint32_t *words = reader->words + reader->at;
    /* A text may have lost or gained a line near its start, and binary words cannot. */
    size_t offsets = reader->is_text ? PACKET_WORDS : 1;
    for (size_t offset = 0; offset < offsets && offset < count; offset++) {
        const uint32_t *first = words + offset;
        size_t left = count - offset;
        if (starts_with_packets(first, left) && repeats_a_header(first, left) && holds_frames(first, left))
            return true;
    }
    return false;
}

bool event_input_is_trace(struct input input, tks_error *error)
{
    struct word_reader reader;
    if (!words_open(&reader, input, error))
        return false;
    reader.foreign_limit = MAX_FOREIGN_LINES;
    bool is_trace = holds_packets(&reader);
    bool has_read = window_check(&reader.window, error);
    words_close(&reader);
    return is_trace && has_read;
}
