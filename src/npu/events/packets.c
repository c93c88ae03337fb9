#include "npu/events/packets.h"

#include "base/id_map.h"
#include "npu/events/frames.h"
#include "npu/events/header.h"
#include "npu/events/problems.h"
#include "npu/events/sniff.h"
#include "npu/events/words.h"
#include "text/layout.h"

#include <inttypes.h>

static const uint64_t max_buffer_bytes = UINT64_C(4) << 30;
/* "0x", eight digits and a line end, for four bytes. */
enum { TEXT_GROWTH = 3 };
enum { LOOKED_AT_WORDS = 3 * PACKET_WORDS, PACKETS_BETWEEN_REPORTS = 1 << 16 };
/* Hosts ask for buffers of round sizes, and stripping the zeros seldom leaves one. */
enum { ROUND_BUFFER_BYTES = 1024 };
enum { CONVINCING_PACKETS = 4 };

struct sorter {
    struct event_capture *capture;
    const tks_options *options;
    struct id_map indexes; /* of the units, and 1, by sender */
    struct arena arena;
    uint64_t done, total; /* bytes of the files before this one, and of all */
    uint64_t packets;
    uint64_t sound_in_a_row; /* packets that look like a trace */
    bool is_convincing, has_unsound_words;

    /* Of one file: */
    struct word_reader words;
    uint64_t zeros; /* since the last packet */
    uint64_t damaged_places, skipped_words;
    uint64_t first_bad_position;
    uint32_t first_bad_word;
};

static struct event_unit *unit_of_header(struct sorter *sorter, uint32_t header)
{
    size_t *index = id_map_obtain(&sorter->indexes, header_sender(header), &sorter->arena, sizeof *index);
    if (!index)
        return NULL;
    if (*index == 0) {
        struct event_unit unit = {.place = header_place(header), .packet_type = header_type(header)};
        if (!ARRAY_PUSH(&sorter->capture->units, unit))
            return NULL;
        *index = sorter->capture->units.count;
    }
    return &sorter->capture->units.items[*index - 1];
}

static bool is_known_header(const struct sorter *sorter, uint32_t word)
{
    return header_is_valid(word) && id_map_get(&sorter->indexes, header_sender(word));
}

/* Whether a packet may end before this word: there is a header, unused space, or the file's end. */
static bool is_packet_boundary(const uint32_t *words, size_t count, size_t at)
{
    return at >= count || words[at] == 0 || header_is_valid(words[at]);
}

/* A payload can hold what looks like a header, so this is trusted only where the packets are out of step. */
static bool starts_known_packet(const struct sorter *sorter, const uint32_t *words, size_t count, size_t at)
{
    return at < count && is_known_header(sorter, words[at]) && is_packet_boundary(words, count, at + PACKET_WORDS);
}

static void note_damage(struct sorter *sorter, size_t at)
{
    if (sorter->damaged_places++ > 0)
        return;
    sorter->first_bad_position = words_position(&sorter->words) + at;
    sorter->first_bad_word = sorter->words.words[sorter->words.at + at];
}

/* The host may read the buffer when only a part of a packet has arrived. As frames, a zero word would be four alike in
 * a row, for which a unit sends a repeat. */
static size_t length_of_last_packet(const uint32_t *words, size_t count)
{
    size_t length = MIN(count, (size_t)PACKET_WORDS);
    while (words[length - 1] == 0)
        length--;
    return length;
}

/* A packet is short if lines of the text were lost, and the next one then starts within it. */
static size_t packet_length(struct sorter *sorter, const uint32_t *words, size_t count)
{
    if (count <= PACKET_WORDS || words[PACKET_WORDS] == 0)
        return length_of_last_packet(words, count);
    if (LIKELY(header_is_valid(words[PACKET_WORDS])))
        return PACKET_WORDS;
    for (size_t length = PACKET_WORDS - 1; length > 0; length--) {
        if (starts_known_packet(sorter, words, count, length)) {
            note_damage(sorter, PACKET_WORDS);
            return length;
        }
    }
    return PACKET_WORDS;
}

static bool is_sound_packet(const uint32_t *words, size_t length)
{
    size_t filled = 0;
    for (size_t i = 1; i < length; i++)
        filled += word_looks_like_frames(words[i]);
    return header_is_usual(words[0]) && 2 * filled >= length;
}

static void weigh_packet(struct sorter *sorter, bool is_sound)
{
    sorter->has_unsound_words |= !is_sound;
    sorter->sound_in_a_row = is_sound ? sorter->sound_in_a_row + 1 : 0;
    sorter->is_convincing |= sorter->sound_in_a_row >= CONVINCING_PACKETS;
}

static bool take_packet(struct sorter *sorter, const uint32_t *words, size_t count)
{
    struct event_unit *unit = unit_of_header(sorter, words[0]);
    if (!unit || !ARRAY_RESERVE(&unit->bytes, unit->bytes.count + PACKET_PAYLOAD_BYTES + FRAME_PADDING))
        return false;
    size_t length = packet_length(sorter, words, count);
    uint8_t *to = unit->bytes.items + unit->bytes.count;
    for (size_t i = 1; i < length; i++, to += WORD_BYTES) {
        uint32_t highest_byte_first = __builtin_bswap32(words[i]);
        memcpy(to, &highest_byte_first, WORD_BYTES);
    }
    memset(to, 0, FRAME_PADDING);
    unit->bytes.count += (length - 1) * WORD_BYTES;
    unit->packets++;
    if (!sorter->is_convincing)
        weigh_packet(sorter, is_sound_packet(words, length));
    sorter->words.at += length;
    sorter->zeros = 0;
    return true;
}

/* Skips a whole packet, unless the next one starts sooner. */
static void skip_damage(struct sorter *sorter, const uint32_t *words, size_t count)
{
    note_damage(sorter, 0);
    size_t length = MIN(count, (size_t)PACKET_WORDS);
    bool is_in_step = length < count && header_is_valid(words[length]);
    for (size_t at = 1; !is_in_step && at < length; at++) {
        bool is_followed = at + PACKET_WORDS < count && header_is_valid(words[at + PACKET_WORDS]);
        if (starts_known_packet(sorter, words, count, at) || (header_is_valid(words[at]) && is_followed))
            length = at;
    }
    sorter->words.at += length;
    sorter->skipped_words += length;
    weigh_packet(sorter, false);
    sorter->zeros = 0;
}

static bool fail_too_large(const char *name, tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT, "%s holds a trace buffer of more than the limit of 4 GiB", name);
}

static bool goes_on(const struct sorter *sorter, tks_error *error)
{
    const tks_options *options = sorter->options;
    if (words_position(&sorter->words) * WORD_BYTES > max_buffer_bytes)
        return fail_too_large(sorter->words.window.name, error);
    uint64_t done = MIN(sorter->done + window_offset(&sorter->words.window), sorter->total);
    return !options->on_progress || options->on_progress(options->user, done, sorter->total) || fail_stopped(error);
}

static bool sort_packets(struct sorter *sorter, tks_error *error)
{
    struct word_reader *reader = &sorter->words;
    for (size_t count; (count = words_fill(reader, LOOKED_AT_WORDS)) > 0;) {
        const uint32_t *words = reader->words + reader->at;
        if (words[0] == 0) {
            /* With two DMA channels, more packets follow the first one's unused space. */
            reader->at++;
            sorter->zeros++;
        } else if (!header_is_valid(words[0])) {
            skip_damage(sorter, words, count);
        } else if (!take_packet(sorter, words, count)) {
            return fail_memory(error);
        } else if (sorter->packets++ % PACKETS_BETWEEN_REPORTS == 0 && !goes_on(sorter, error)) {
            return false;
        }
    }
    return window_check(&reader->window, error);
}

static void sum_up_file(struct sorter *sorter)
{
    struct event_capture *capture = sorter->capture;
    const struct word_reader *reader = &sorter->words;
    uint64_t bytes = (words_position(reader) - 1) * WORD_BYTES;
    capture->bytes += bytes;
    capture->unused_bytes += sorter->zeros * WORD_BYTES;
    capture->is_full |= bytes > 0 && sorter->zeros == 0 && bytes % ROUND_BUFFER_BYTES == 0;
    capture->is_synthetic |= reader->is_synthetic;
    if (reader->foreign.count > 0)
        add_problem(capture, PROBLEM_FOREIGN_TEXT,
                    "Line %" PRIu64 " of %s is not a hexadecimal word: `%s`. %s such line%s skipped.",
                    reader->foreign.first_number, reader->window.name, reader->foreign.first_text,
                    grouped_count(reader->foreign.count).text, reader->foreign.count == 1 ? " is" : "s are");
    if (sorter->damaged_places > 0)
        add_problem(capture, PROBLEM_BAD_HEADER,
                    "Word %" PRIu64 " of %s should be a packet header, and 0x%08" PRIx32 " is none. %s packet%s "
                    "damaged and %s words are skipped; the later cycles of a unit that lost events are too early.",
                    sorter->first_bad_position, reader->window.name, sorter->first_bad_word,
                    grouped_count(sorter->damaged_places).text, sorter->damaged_places == 1 ? " is" : "s are",
                    grouped_count(sorter->skipped_words).text);
}

static bool read_file(struct sorter *sorter, struct input input, tks_error *error)
{
    sorter->zeros = sorter->damaged_places = sorter->skipped_words = 0;
    if (!words_open(&sorter->words, input, error))
        return false;
    uint64_t size = sorter->words.window.file_size;
    bool ok = size <= max_buffer_bytes * (sorter->words.is_text ? TEXT_GROWTH : 1) || fail_too_large(input.name, error);
    if (ok)
        ok = sort_packets(sorter, error);
    if (ok)
        sum_up_file(sorter);
    sorter->done += size;
    words_close(&sorter->words);
    return ok;
}

static bool add_up_sizes(struct sorter *sorter, const input_list *traces, tks_error *error)
{
    for (size_t i = 0; i < traces->count; i++) {
        struct input_reader reader;
        if (!input_open(&reader, traces->items[i], error))
            return false;
        sorter->total += reader.size;
        input_close(&reader);
    }
    return true;
}

static bool fail_without_packets(const struct event_capture *capture, tks_error *error)
{
    if (capture->problems.count > 0)
        return fail(error, TKS_ERROR_INPUT, "%s is not an event trace: it has no packet. %s", capture->name,
                    capture->problems.items[0].text);
    return fail(error, TKS_ERROR_INPUT,
                "%s %s, so no trace packet reached the buffer. Check that the design was built with tracing, that the "
                "host reads the buffer and offset that the design writes to, and that the stop event is raised: a "
                "unit sends nothing until it has 28 bytes of events or stops",
                capture->name, capture->bytes > 0 ? "holds only zeros" : "is empty");
}

/* A file that is only named as a trace can be any list of numbers, some of which pass for headers by chance. A trace
 * whose start is damaged still has several packets in a row that hold frames. */
static bool is_credible(const struct sorter *sorter, const input_list *traces, tks_error *error)
{
    if (sorter->is_convincing || !sorter->has_unsound_words)
        return true;
    for (size_t i = 0; i < traces->count; i++) {
        tks_error problem = {0};
        if (event_input_is_trace(traces->items[i], &problem))
            return true;
        if (problem.status != TKS_OK)
            return error_hand_over(&problem, error) == TKS_OK;
    }
    return fail(error, TKS_ERROR_INPUT,
                "%s is not an event trace: its words do not form packets of a header and seven words of frames",
                sorter->capture->name);
}

bool read_packets(struct event_capture *capture, const struct event_source *source, tks_error *error)
{
    struct sorter sorter = {.capture = capture, .options = &source->options};
    bool ok = add_up_sizes(&sorter, &source->traces, error);
    for (size_t i = 0; ok && i < source->traces.count; i++)
        ok = read_file(&sorter, source->traces.items[i], error);
    id_map_free(&sorter.indexes);
    arena_free(&sorter.arena);
    if (ok && capture->arena.failed)
        return fail_memory(error);
    if (!ok)
        return false;
    return capture->units.count > 0 ? is_credible(&sorter, &source->traces, error)
                                    : fail_without_packets(capture, error);
}
