#include "apple/file/raw_header.h"

#include "apple/file/cut.h"
#include "apple/file/gaps.h"
#include "apple/file/maps.h"
#include "apple/file/messages.h"
#include "base/bytes.h"

enum { PAGE = 4096, LARGE_PAGE = 16384, V2_HEADER = 288 };

static size_t v1_map_end(size_t threads, size_t word)
{
    return 16 + word + threads * kdebug_thread_entry_size(word);
}

static size_t round_up_to_page(size_t offset)
{
    return (offset + PAGE - 1) / PAGE * PAGE;
}

/* The file does not say. Two 32-bit records never look like one of 64 bits, whose last field is zero. */
static size_t guess_v1_word(struct kdebug_source *source, size_t threads)
{
    size_t first = round_up_to_page(v1_map_end(threads, 8));
    size_t held = kdebug_source_fill(source, first + 64);
    if (held >= first + 64)
        return load64(source->at + first + 56) == 0 && load32(source->at + first + 52) < KDEBUG_MAX_CPUS ? 8 : 4;
    /* With no record to go by: where a 64-bit header has padding, a 32-bit file has its first thread id. */
    return held >= 24 && load32(source->at + 20) != 0 ? 4 : 8;
}

void kdebug_read_v1_header(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    if (!kdebug_need_bytes(container, 24, "the file header"))
        return;
    size_t threads = load32(source->at + 4);
    if (!kdebug_check_thread_count(container, threads))
        return;
    if (kdebug_clock_offer_wall_time(container->clock, load64(source->at + 8), load32(source->at + 16)))
        container->clock->wall_time_is_origin = true;
    container->word = guess_v1_word(source, threads);
    source->at += v1_map_end(0, container->word);
    if (!kdebug_read_thread_map(container, threads))
        return;
    size_t map_end = v1_map_end(threads, container->word);
    size_t padding = round_up_to_page(map_end) - map_end;
    if (padding == 0 && kdebug_source_fill(source, 4) >= 4 && load32(source->at) == KDEBUG_V1)
        padding = PAGE;
    if (!kdebug_need_bytes(container, padding, "the padding before the records"))
        return;
    if (padding >= KDEBUG_CPU_MAP_HEADER && load32(source->at) == KDEBUG_V1)
        kdebug_read_cpu_map(container, source->at, padding, KDEBUG_V1_CPU_ENTRY);
    source->at += padding;
}

/* The padding has no stated length, and a record may begin with zeros: step by the record's alignment.
 * False if the trace ends first. */
static bool skip_zero_padding(struct kdebug_container *container, uint64_t latest_start)
{
    struct kdebug_source *source = container->source;
    size_t alignment = 8 * container->word;
    for (uint64_t map_end = kdebug_source_offset(source);;) {
        uint64_t offset = kdebug_source_offset(source);
        size_t step = alignment - offset % alignment;
        size_t held = kdebug_source_fill(source, step);
        for (size_t i = 0; i < MIN(step, held); i++)
            if (source->at[i])
                return true;
        if (held < step && offset > latest_start) {
            source->at += held;
            kdebug_note_gap(container, map_end, offset + held, KDEBUG_ZEROS);
            return false;
        }
        if (held == 0 && (offset == map_end || offset % PAGE == 0))
            return false;
        if (!kdebug_need_bytes(container, step, "the padding before the records"))
            return false;
        source->at += step;
        kdebug_source_skip_zeros(source, alignment);
    }
}

/* Text is a possible record of a 32-bit kernel, but one whose time is years after boot. */
static bool may_be_record(const uint8_t *at, size_t word)
{
    tks_kdebug_record record = kdebug_record_at(at, word);
    return kdebug_is_possible(&record) && (word == 8 || record.timestamp >> 51 == 0);
}

/* Whether the record at `at` and the one after it are of one recording, and at most `ticks` apart. */
static bool goes_on_from(const uint8_t *at, size_t word, uint64_t ticks)
{
    tks_kdebug_record first = kdebug_record_at(at, word), second = kdebug_record_at(at + 8 * word, word);
    if (!may_be_record(at, word) || !kdebug_has_class(&first) || !kdebug_has_class(&second))
        return false;
    return kdebug_is_near(first.timestamp, second.timestamp) && second.timestamp - first.timestamp <= ticks;
}

/* Whether all that starts in the next `size` bytes may be records. Of a stream it asks only what has arrived. */
static bool are_records(struct kdebug_container *container, size_t size)
{
    struct kdebug_source *source = container->source;
    size_t step = 8 * container->word;
    if (kdebug_source_fill(source, 8) >= 8 && kdebug_starts_message(load64(source->at)))
        return true;
    size_t held = kdebug_source_fill(source, source->input ? size + step : step);
    if (held >= size)
        held = kdebug_source_fill(source, (size + step - 1) / step * step);
    for (size_t at = 0; at < size && at + step <= held; at += step) {
        if (kdebug_starts_message(load64(source->at + at)))
            return true;
        if (!may_be_record(source->at + at, container->word))
            return false;
        /* What reaches over the start of a page may be the end of the padding and the start of a record. */
        bool spans_pages = at > 0 && at + step > size;
        if (spans_pages && !goes_on_from(source->at + at - step, container->word, UINT64_MAX))
            return false;
    }
    return true;
}

/* Whether the records start `ahead` bytes on, or the trace ends there without any. */
static bool records_start_at(struct kdebug_container *container, size_t ahead)
{
    struct kdebug_source *source = container->source;
    size_t word = container->word;
    size_t held = kdebug_source_fill(source, ahead + 8 * word);
    if (held >= ahead + 8 && kdebug_starts_message(load64(source->at + ahead)))
        return true;
    tks_kdebug_record first = kdebug_record_at(source->at, word);
    bool starts_with_record = may_be_record(source->at, word) && kdebug_has_class(&first) && first.timestamp != 0;
    if (held < ahead + 8 * word)
        return held >= ahead && !starts_with_record;
    tks_kdebug_record there = kdebug_record_at(source->at + ahead, word);
    if (!may_be_record(source->at + ahead, word) || !kdebug_has_class(&there))
        return false;
    /* Otherwise the file has no such padding, and is damaged in its first page. */
    return !starts_with_record || !kdebug_is_near(first.timestamp, there.timestamp);
}

/* Goes to the page that starts `ahead` bytes on, or to the first of the records that lead up to it without a pause.
 * Older records that were left in the padding do not. */
static void go_to_first_record(struct kdebug_container *container, size_t ahead)
{
    enum { PAUSE_TICKS = 1 << 20 };
    struct kdebug_source *source = container->source;
    size_t step = 8 * container->word;
    bool has_record = (size_t)(source->end - source->at) >= ahead + step;
    while (has_record && ahead >= step && goes_on_from(source->at + ahead - step, container->word, PAUSE_TICKS))
        ahead -= step;
    source->at += ahead;
}

static bool next_is_record(struct kdebug_container *container)
{
    size_t step = 8 * container->word;
    if (kdebug_source_fill(container->source, 2 * step) < 2 * step)
        return false;
    return may_be_record(container->source->at + step, container->word);
}

/* The kernel does not clear the padding, so it can hold anything. Then the records start with a page. */
static void skip_v2_padding(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    uint64_t latest_start = (kdebug_source_offset(source) + LARGE_PAGE - 1) / LARGE_PAGE * LARGE_PAGE;
    if (!skip_zero_padding(container, latest_start))
        return;
    size_t offset = (size_t)kdebug_source_offset(source);
    if (are_records(container, MAX(round_up_to_page(offset) - offset, 1)))
        return;
    /* One bad record at the start of a page is damage, not a further page of padding. */
    if (offset % PAGE == 0 && next_is_record(container))
        return;
    for (size_t page = round_up_to_page(offset + 1); page <= latest_start; page += PAGE) {
        if (records_start_at(container, page - offset)) {
            go_to_first_record(container, page - offset);
            return;
        }
    }
}

void kdebug_read_v2_header(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    if (!kdebug_need_bytes(container, V2_HEADER, "the file header"))
        return;
    uint64_t threads = load32(source->at + 4), frequency = load64(source->at + 24);
    /* Scripts that wrap records in a header leave all of it zero. */
    container->word = load32(source->at + 20) & 1 || frequency == 0 ? 8 : 4;
    kdebug_clock_offer_timebase(container->clock, 1000000000, frequency);
    source->at += V2_HEADER;
    if (kdebug_read_thread_map(container, threads))
        skip_v2_padding(container);
}
