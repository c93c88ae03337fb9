#include "npu/events/stretches.h"

#include "npu/events/clock.h"
#include "npu/events/frames.h"
#include "npu/events/problems.h"
#include "text/layout.h"

#include <inttypes.h>

enum { START_BYTES = 8, START_OVERRUN_BIT = 4, START_MODE_BITS = 3, STOP_GAP_BITS = 18 };
enum { MAX_BREAKS = 1 << 20, JUDGED_WORDS = 64 };

struct scan {
    struct event_capture *capture;
    unit_runs parts;
    size_t breaks;
    bool out_of_memory;

    uint64_t unknown_frames;
    struct place_list damaged, cut_short;
    struct {
        uint8_t byte;
        size_t offset;
    } first_unknown;

    /* Of one unit: */
    struct event_unit *unit;
    struct frame_cursor cursor;
    size_t first_part;
    uint64_t starts;
    bool is_in_run;
};

static bool is_start(uint8_t byte)
{
    return byte >= FIRST_START && byte < FIRST_UNKNOWN && (byte & START_MODE_BITS) <= MODE_EXECUTION;
}

/* Only a Start names the mode. Before the first, event-PC frames are told by their shape: each fills a word. */
static enum event_mode mode_of(const struct event_unit *unit)
{
    struct frame_cursor cursor = {unit->bytes.items, unit->bytes.items + unit->bytes.count, 0};
    take_repeats(&cursor);
    if (cursor.at < cursor.end && is_start(*cursor.at))
        return *cursor.at & START_MODE_BITS;
    if (unit->has_mode && unit->mode == MODE_EXECUTION)
        return MODE_EXECUTION;
    size_t pc_frames = 0;
    for (struct pc_step step; pc_frames < JUDGED_WORDS && next_pc_step(&cursor, &step);)
        pc_frames++;
    bool has_only_pc_frames = pc_frames == JUDGED_WORDS || cursor.at == cursor.end || *cursor.at >= FIRST_STOP;
    return unit->place.module == MODULE_CORE && pc_frames > 0 && has_only_pc_frames ? MODE_EVENT_PC : MODE_EVENT_TIME;
}

/* Runs of different units belong together if as many Starts came before them. */
static void begin_run(struct scan *scan, bool has_timer, uint64_t timer)
{
    scan->starts += has_timer;
    scan->unit->lacks_start |= !has_timer;
    scan->unit->has_stopped = false;
    scan->is_in_run = true;
    struct unit_run part = {.unit = scan->unit,
                            .first_stretch = scan->unit->stretches.count,
                            .order = 2 * scan->starts + !has_timer,
                            .has_timer = has_timer,
                            .timer = timer,
                            .begin = scan->cursor.cycle - 1};
    bool has_parts = scan->parts.count > scan->first_part;
    if (has_parts && ARRAY_LAST(&scan->parts)->order == part.order)
        return;
    if (!ARRAY_PUSH(&scan->parts, part))
        scan->out_of_memory = true;
}

static void extend_run(struct scan *scan)
{
    if (scan->parts.count == scan->first_part)
        return;
    ARRAY_LAST(&scan->parts)->end_stretch = scan->unit->stretches.count;
    ARRAY_LAST(&scan->parts)->end = scan->cursor.cycle;
}

/* Takes all frames up to the next break. Returns false if the unit has counted too far. */
static bool take_stretch(struct scan *scan)
{
    struct event_unit *unit = scan->unit;
    take_repeats(&scan->cursor); /* they have nothing to repeat */
    struct frame_cursor cursor = scan->cursor;
    if (unit->mode == MODE_EVENT_PC) {
        for (struct pc_step step; next_pc_step(&cursor, &step);)
            continue;
    } else {
        for (struct event_step step; next_step(&cursor, &step);)
            if (UNLIKELY(cursor.cycle > MAX_UNIT_CYCLES))
                return false;
    }
    if (cursor.at == scan->cursor.at)
        return true;
    if (!scan->is_in_run)
        begin_run(scan, false, 0);
    struct event_stretch stretch = {.first_byte = (size_t)(scan->cursor.at - unit->bytes.items),
                                    .end_byte = (size_t)(cursor.at - unit->bytes.items),
                                    .begin = scan->cursor.cycle,
                                    .end = cursor.cycle};
    scan->out_of_memory |= !ARRAY_PUSH(&unit->stretches, stretch);
    scan->cursor = cursor;
    return true;
}

/* The usual start event also resets the timer, which then counts from the run's Start. Otherwise it runs on from the
 * value that this Start had. The earlier of the two that does not go back in time is taken. */
static int64_t cycle_after_overrun(const struct unit_run *run, uint64_t timer, int64_t now)
{
    int64_t after_reset = run->begin + (int64_t)timer;
    int64_t without_reset = after_reset - (int64_t)run->timer;
    int64_t cycle = without_reset >= now ? without_reset : after_reset;
    return run->has_timer && cycle >= now && cycle <= MAX_UNIT_CYCLES ? cycle : now;
}

static void take_start(struct scan *scan)
{
    struct event_unit *unit = scan->unit;
    const uint8_t *at = scan->cursor.at;
    uint64_t timer = __builtin_bswap64(load64(at)) & (UINT64_MAX >> 8);
    bool follows_overrun = *at & START_OVERRUN_BIT;
    scan->cursor.at += START_BYTES;
    unit->overruns += follows_overrun;
    if (!unit->has_timer)
        unit->timer = timer;
    unit->has_timer = true;
    if (follows_overrun && scan->is_in_run && !scan->out_of_memory)
        scan->cursor.cycle = cycle_after_overrun(ARRAY_LAST(&scan->parts), timer, scan->cursor.cycle - 1) + 1;
    else
        begin_run(scan, true, timer);
}

static void take_stop(struct scan *scan)
{
    struct event_unit *unit = scan->unit;
    if (scan->is_in_run && unit->mode == MODE_EVENT_TIME)
        scan->cursor.cycle += bits(frame_word(scan->cursor.at), 0, STOP_GAP_BITS - 1) + 1;
    struct event_stretch *last = unit->stretches.count > 0 ? ARRAY_LAST(&unit->stretches) : NULL;
    if (last && unit->bytes.items + last->end_byte == scan->cursor.at)
        last->end = scan->cursor.cycle;
    scan->cursor.at += WORD_BYTES;
    scan->is_in_run = false;
    unit->has_stopped = true;
}

/* No frame but a Start crosses a word, so the next word starts with a frame. */
static void skip_unknown_frame(struct scan *scan, bool *is_damaged)
{
    size_t offset = (size_t)(scan->cursor.at - scan->unit->bytes.items);
    if (scan->unknown_frames++ == 0) {
        scan->first_unknown.byte = *scan->cursor.at;
        scan->first_unknown.offset = offset;
    }
    if (!*is_damaged)
        place_list_add(&scan->damaged, scan->unit->place);
    *is_damaged = true;
    scan->cursor.at += WORD_BYTES - offset % WORD_BYTES;
}

/* Takes the frame that ended a stretch. Returns false if the unit's other frames cannot be read. */
static bool take_break(struct scan *scan, bool *is_damaged)
{
    uint8_t byte = *scan->cursor.at;
    size_t left = (size_t)(scan->cursor.end - scan->cursor.at);
    bool has_our_mode = (byte & START_MODE_BITS) == scan->unit->mode;
    if (is_start(byte) && !has_our_mode && !scan->is_in_run)
        return false;
    bool starts = is_start(byte) && has_our_mode;
    bool is_cut_off = left < (starts ? START_BYTES : WORD_BYTES) && byte < FIRST_UNKNOWN;
    if (is_cut_off)
        scan->cursor.at = scan->cursor.end;
    else if (starts)
        take_start(scan);
    else if (byte >= FIRST_STOP && byte < FIRST_REPEAT0)
        take_stop(scan);
    else
        skip_unknown_frame(scan, is_damaged);
    return ++scan->breaks <= MAX_BREAKS;
}

static void scan_unit(struct scan *scan, struct event_unit *unit)
{
    unit->mode = mode_of(unit);
    if (unit->mode == MODE_EXECUTION)
        return;
    scan->unit = unit;
    /* Cycle 0 is that of the Start itself. */
    scan->cursor = (struct frame_cursor){unit->bytes.items, unit->bytes.items + unit->bytes.count, .cycle = 1};
    scan->first_part = scan->parts.count;
    scan->starts = 0;
    scan->is_in_run = false;
    bool goes_on = true, is_damaged = false;
    while (goes_on && scan->cursor.at < scan->cursor.end && !scan->out_of_memory) {
        goes_on = take_stretch(scan);
        extend_run(scan);
        if (goes_on && scan->cursor.at < scan->cursor.end)
            goes_on = take_break(scan, &is_damaged);
        extend_run(scan);
    }
    unit->last_cycle = scan->cursor.cycle - 1;
    unit->is_aligned = scan->starts > 0;
    if (!goes_on)
        place_list_add(&scan->cut_short, unit->place);
    /* A unit without any Start has most likely lost the first, and belongs to the first run of the others. */
    if (scan->starts == 0 && scan->parts.count > scan->first_part)
        ARRAY_LAST(&scan->parts)->order = 2;
}

static void tell_of_damage(struct scan *scan)
{
    struct event_capture *capture = scan->capture;
    if (scan->unknown_frames > 0)
        add_problem(capture, PROBLEM_UNKNOWN_FRAME,
                    "%s unknown frame%s in %s; the first starts with 0x%02x, at byte %zu of its unit's frames. The "
                    "rest of such a word is skipped, so later cycles may be too early.",
                    grouped_count(scan->unknown_frames).text, scan->unknown_frames == 1 ? "" : "s",
                    place_list_text(capture, &scan->damaged), scan->first_unknown.byte, scan->first_unknown.offset);
    if (scan->cut_short.count > 0)
        add_problem(capture, PROBLEM_FRAMES_SKIPPED,
                    "The later frames of %s are skipped. A unit must keep its mode and stay below 2^48 cycles, and a "
                    "capture may have %s Starts, Stops and unknown frames.",
                    place_list_text(capture, &scan->cut_short), grouped_count(MAX_BREAKS).text);
}

bool find_stretches(struct event_capture *capture)
{
    struct scan scan = {.capture = capture};
    for (size_t i = 0; i < capture->units.count; i++)
        scan_unit(&scan, &capture->units.items[i]);
    tell_of_damage(&scan);
    bool ok = !scan.out_of_memory && align_runs(capture, &scan.parts);
    free(scan.parts.items);
    return ok;
}
