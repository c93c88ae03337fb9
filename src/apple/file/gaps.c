#include "apple/file/gaps.h"

#include "apple/file/messages.h"

#include <inttypes.h>

void kdebug_note_gap(struct kdebug_container *container, uint64_t start, uint64_t end, const char *what)
{
    container->gap_count++;
    container->time_before_gap = container->last_time;
    if (kdebug_ok(container->source))
        kdebug_warn(container->source, "NOT_RECORDS",
                    "%" PRIu64 " bytes at offset %" PRIu64 " are left out, and any records there are lost: they %s",
                    end - start, start, what);
}

/* This runs for every record, so it reads only the fields that it needs. */
static size_t count_ordinary_wide(const uint8_t *at, size_t count, uint64_t last_time)
{
    if (last_time == 0 || last_time >> 56 != 0)
        return 0;
    uint64_t earliest = last_time - last_time / 2, span = 2 * last_time - earliest;
    /* The start of a stackshot reads as a time, so that time is kept out of the range. */
    if (KDEBUG_STACKSHOT_START - earliest <= span) {
        bool is_ahead = KDEBUG_STACKSHOT_START > last_time;
        earliest = is_ahead ? earliest : KDEBUG_STACKSHOT_START + 1;
        span = (is_ahead ? KDEBUG_STACKSHOT_START - 1 : 2 * last_time) - earliest;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, at += sizeof(tks_kdebug_record)) {
        uint64_t time = load64(at);
        bool is_possible = (load64(at + 56) | load32(at + 52) / KDEBUG_MAX_CPUS) == 0;
        if (UNLIKELY(time - earliest > span || !is_possible || at[51] == 0))
            return i;
    }
    return count;
}

static size_t count_ordinary_narrow(const uint8_t *at, size_t count, uint64_t last_time)
{
    for (size_t i = 0; i < count; i++, at += 32) {
        tks_kdebug_record record = kdebug_record_at(at, 4);
        bool is_odd = record.timestamp == 0 || !kdebug_has_class(&record) || kdebug_starts_message(load64(at));
        if (is_odd || !kdebug_is_near(last_time, record.timestamp))
            return i;
        last_time = record.timestamp;
    }
    return count;
}

size_t kdebug_count_ordinary(const struct kdebug_container *container, const uint8_t *at, size_t count)
{
    return container->word == 8 ? count_ordinary_wide(at, count, container->last_time)
                                : count_ordinary_narrow(at, count, container->last_time);
}

/* Reads the record that would start `ahead` bytes on. False if the records end before it does. */
static bool peek(struct kdebug_container *container, size_t ahead, tks_kdebug_record *record)
{
    size_t wanted = ahead + 8 * container->word;
    if (kdebug_record_bytes(container, wanted) < wanted)
        return false;
    *record = kdebug_record_at(container->source->at + ahead, container->word);
    return true;
}

/* Any 32 bytes are a possible record of a 32-bit kernel, so there the time has to decide. */
static bool is_plausible(const struct kdebug_container *container, const tks_kdebug_record *record)
{
    uint64_t last_time = container->last_time;
    if (!kdebug_is_possible(record))
        return false;
    if (last_time == 0)
        return true;
    return record->timestamp != 0 && (container->word == 8 || !kdebug_is_leap(last_time, record->timestamp));
}

static bool is_whole(const struct kdebug_container *container, const tks_kdebug_record *record)
{
    return is_plausible(container, record) && kdebug_has_class(record) && record->timestamp != 0;
}

/* How well the records would go on at some place. Bytes may have been added or lost, so any place will do, but a record
 * that is read a byte or two early looks much like a record too. */
enum fit { FITS_NOT, FITS_NEXT, FITS_NEXT_IN_STEP, FITS_LAST };

static enum fit fit_at(struct kdebug_container *container, size_t ahead, uint64_t gap_start)
{
    size_t size = 8 * container->word;
    tks_kdebug_record record, next;
    if (!peek(container, ahead, &record) || !is_whole(container, &record))
        return FITS_NOT;
    bool is_in_step = (kdebug_source_offset(container->source) + ahead - gap_start) % size == 0;
    bool fits_last = kdebug_is_near(container->last_time, record.timestamp);
    if (fits_last && is_in_step)
        return FITS_LAST;
    if (!peek(container, ahead + size, &next))
        return fits_last && kdebug_record_bytes(container, ahead + size + 1) == ahead + size ? FITS_LAST : FITS_NOT;
    if (!is_whole(container, &next) || !kdebug_is_near(record.timestamp, next.timestamp))
        return FITS_NOT;
    if (fits_last)
        return FITS_LAST;
    /* Without a field that is always zero, too many places would do. */
    if (!is_in_step && container->word == 4)
        return FITS_NOT;
    if (next.timestamp <= record.timestamp)
        return FITS_NOT;
    return is_in_step ? FITS_NEXT_IN_STEP : FITS_NEXT;
}

/* The next place fits. Returns how far ahead the best one is, within a record's length. */
static size_t best_place(struct kdebug_container *container, enum fit best_fit, uint64_t gap_start)
{
    enum { EARLY_BYTES = 2 };
    size_t best = 0;
    for (size_t ahead = 1; ahead < 8 * container->word && best_fit != FITS_LAST; ahead++) {
        enum fit fit = fit_at(container, ahead, gap_start);
        if (fit > best_fit || (fit == best_fit && ahead <= best + EARLY_BYTES)) {
            best = ahead;
            best_fit = fit;
        }
    }
    return best;
}

/* Right after boot times do double, and a stream should not be kept waiting for that. A time of years is near too many
 * other numbers to tell anything. */
static bool is_far_off(const struct kdebug_container *container, const tks_kdebug_record *record)
{
    bool is_usual = container->last_time >> 28 != 0 && container->last_time >> 52 == 0;
    return is_usual && !kdebug_is_near(container->last_time, record->timestamp);
}

/* After bytes were added or lost, parts of two records can pass for one. Joined captures have jumps in time too, so
 * only a record that goes on from the last within a thousandth counts against this one. */
static bool is_out_of_step(struct kdebug_container *container, const tks_kdebug_record *record)
{
    if (!is_far_off(container, record))
        return false;
    uint64_t last_time = container->last_time, slack = last_time >> 10;
    tks_kdebug_record shifted;
    for (size_t ahead = 1; ahead < 8 * container->word && peek(container, ahead, &shifted); ahead++) {
        bool goes_on = shifted.timestamp >= last_time - slack && shifted.timestamp <= last_time + slack;
        if (goes_on && fit_at(container, ahead, kdebug_source_offset(container->source)) == FITS_LAST)
            return true;
    }
    return false;
}

/* Damage rarely starts or ends between two records. The record that it tears is odd, and its neighbour shows why. */
static bool is_real(struct kdebug_container *container)
{
    tks_kdebug_record record, next;
    if (!peek(container, 0, &record) || !is_plausible(container, &record))
        return false;
    if (is_out_of_step(container, &record))
        return false;
    bool leaps = container->last_time != 0 && kdebug_is_leap(container->last_time, record.timestamp);
    leaps |= container->word == 4 && is_far_off(container, &record);
    if (kdebug_has_class(&record) && !leaps)
        return true;
    if (!peek(container, 8 * container->word, &next))
        return true;
    return is_plausible(container, &next) && !(leaps && kdebug_is_near(container->last_time, next.timestamp));
}

/* Passes the zeros at hand but the last few, with which a timestamp may start. Returns how many it passed. */
static size_t pass_zeros(struct kdebug_source *source, size_t held)
{
    size_t passed = 0;
    while (held - passed >= 16 && (load64(source->at + passed) | load64(source->at + passed + 8)) == 0)
        passed += 8;
    source->at += passed;
    return passed;
}

bool kdebug_skip_gap(struct kdebug_container *container)
{
    if (is_real(container))
        return false;
    struct kdebug_source *source = container->source;
    uint64_t start = kdebug_source_offset(source), others = 0;
    size_t size = 8 * container->word;
    for (;;) {
        others += *source->at++ != 0;
        size_t held = kdebug_record_bytes(container, size);
        if (held == 0)
            break;
        if (pass_zeros(source, held) == 0 && held >= 8 && kdebug_starts_message(load64(source->at)))
            break;
        enum fit fit = fit_at(container, 0, start);
        if (fit != FITS_NOT) {
            size_t ahead = best_place(container, fit, start);
            source->at += ahead;
            break;
        }
    }
    uint64_t end = kdebug_source_offset(source);
    bool are_zeros = others <= 2 * size && end - start > 2 * size + others; /* but for a torn record at each end */
    kdebug_note_gap(container, start, end, are_zeros || others == 0 ? KDEBUG_ZEROS : "are not records");
    return true;
}

/* Right after zeros a chunk of an unknown kind may follow. Further on, too much else would pass for one. */
static bool is_chunk_header(const struct kdebug_container *container, const uint8_t *header, bool follows_zeros)
{
    enum { MAX_VERSION = 15, FIRST_TAG = 0x100, LAST_TAG = 0x1ffff };
    uint32_t tag = load32(header);
    uint64_t length = load64(header + 8);
    if ((load16(header + 4) & 0x7fff) > MAX_VERSION || load16(header + 6) > MAX_VERSION || length >> 39 != 0)
        return false;
    if (tag == TAG_RECORDS && load16(header + 4) == 0)
        return length % (8 * container->word) == KDEBUG_RECORDS_PREFIX;
    if (kdebug_chunk_kind(tag))
        return follows_zeros || (tag != TAG_PADDING && length > 0 && length >> 32 == 0);
    /* The middle of a record can look the same, but its second word is seldom the length of what is there. */
    uint64_t end = kdebug_source_offset(container->source) + KDEBUG_CHUNK_HEADER + length;
    bool is_inside = !kdebug_source_is_plain_file(container->source) || end <= container->source->input->size;
    return follows_zeros && is_inside && length > 0 && tag >= FIRST_TAG && tag <= LAST_TAG;
}

void kdebug_skip_to_chunk(struct kdebug_container *container, uint64_t end)
{
    struct kdebug_source *source = container->source;
    uint64_t start = kdebug_source_offset(source);
    bool are_zeros = true;
    while (kdebug_source_offset(source) + KDEBUG_CHUNK_HEADER <= end) {
        size_t held = kdebug_source_fill(source, KDEBUG_CHUNK_HEADER);
        if (held < KDEBUG_CHUNK_HEADER) {
            source->at += held;
            break;
        }
        if (load64(source->at) != 0 && is_chunk_header(container, source->at, are_zeros))
            break;
        are_zeros &= load64(source->at) == 0;
        source->at += 8;
    }
    kdebug_note_gap(container, start, kdebug_source_offset(source),
                    are_zeros ? KDEBUG_ZEROS : "start with zeros where a chunk's header should be");
}
