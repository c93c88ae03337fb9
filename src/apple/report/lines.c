/* kevents, traces, callstacks and logs, in pykdebugparser's line formats. */
#include "apple/events/render.h"
#include "apple/report/report.h"
#include "base/bytes.h"
#include "base/text.h"

#include <ctype.h>

enum {
    NAME_COLUMNS = 58,
    FUNCTION_COLUMNS = 15,
    HEX_TID_COLUMNS = 12,
    TID_COLUMNS = 11,
    NARROW_PROCESS_COLUMNS = 27,
    PROCESS_COLUMNS = 34,
    DATE_COLUMNS = 27,
    CPU_COLUMNS = 7,
    MAX_PREFIX = 512,
    TITLES = 1024,
};

static const char RESET[] = "\033[0m", BOLD[] = "\033[1m", RED[] = "\033[31m", GREEN[] = "\033[32m",
                  YELLOW[] = "\033[33m", MAGENTA[] = "\033[35m", CYAN[] = "\033[36m";

static bool check_time_form(struct kdebug_report *report)
{
    tks_kdebug_time_form form = report->options.time;
    return form <= TKS_KDEBUG_TIME_TICKS ||
           (form == TKS_KDEBUG_TIME_RELATIVE ? kdebug_require_timebase : kdebug_require_wall_time)(report->pass);
}

static char *put_zoned_date(char *at, const struct kdebug_report *report, int64_t microseconds, int32_t minutes_west)
{
    int64_t shift = report->options.time == TKS_KDEBUG_TIME_LOCAL ? minutes_west * INT64_C(-60000000) : 0;
    return put_date(at, wrapping_add(microseconds, shift));
}

/* With the space that follows it. */
static inline char *put_time(char *at, const struct kdebug_report *report, uint64_t timestamp)
{
    const struct kdebug_clock *clock = &report->pass->clock;
    if (LIKELY(report->options.time <= TKS_KDEBUG_TIME_TICKS))
        at = put_u64(at, timestamp);
    else if (report->options.time == TKS_KDEBUG_TIME_RELATIVE)
        at = put_seconds(at, kdebug_nanoseconds_between(clock, clock->origin, timestamp));
    else
        at = put_zoned_date(at, report, kdebug_wall_microseconds(clock, timestamp), clock->minutes_west);
    *at = ' ';
    return at + 1;
}

static inline char *put_cpu(char *at, const struct kdebug_report *report, uint32_t cpu)
{
    if (LIKELY(!report->options.show_cpu))
        return at;
    char *end = put_text(put_u64(put_text(at, "cpu "), cpu), " ");
    return put_padding(end, (size_t)(end - at), CPU_COLUMNS);
}

static inline char *put_process(char *at, const struct kdebug_process *process, uint64_t tid, size_t columns)
{
    if (process)
        return put_padding(put_bytes(at, process->label, process->label_length), process->label_columns, columns);
    char *end = put_u64(put_text(at, "Error: tid "), tid);
    return put_padding(end, (size_t)(end - at), columns);
}

/* A report that writes an event as the matches see it. Ask is_kept() next. */
static struct kdebug_report begin_trial(struct kdebug_report *report)
{
    struct kdebug_report trial = {.pass = report->pass, .out = &report->matches.line, .options = report->options};
    trial.options.colour = false;
    trial.out->text.count = 0;
    return trial;
}

static bool is_kept(struct kdebug_report *report)
{
    struct out *line = &report->matches.line;
    if (line->failed)
        return kdebug_fail_memory(&report->pass->source);
    line->text.items[line->text.count - 1] = '\0'; /* in place of the last line feed */
    return kdebug_matches_keep(&report->matches, line->text.items);
}

/* The name and function columns of kevents, which depend on the debugid alone. */
struct title {
    uint32_t debugid;
    unsigned revision; /* of the codes */
    size_t length;
    char text[KDEBUG_MAX_NAME + 2 * PUT_SLACK];
};

/* A byte inside a Python bytes literal. */
struct escape {
    char text[4];
    uint32_t length;
};

struct kevent_tables {
    struct title titles[TITLES];
    struct escape escapes[256];
};

static NEVER_INLINE void make_title(struct title *title, const struct kdebug_codes *codes, uint32_t debugid)
{
    static const char *const functions[] = {"DBG_FUNC_NONE", "DBG_FUNC_START", "DBG_FUNC_END", "DBG_FUNC_ALL"};
    const char *name = kdebug_name_of(codes, debugid), *function = functions[debugid & 3];
    char *at = name ? put_text(put_hex(put_text(put_text(title->text, name), " ("), debugid & ~3u), ")")
                    : put_hex(title->text, debugid & ~3u);
    *at = '\0';
    at = put_text(put_padding(at, text_character_count(title->text), NAME_COLUMNS), function);
    title->length = (size_t)(put_padding(at, strlen(function), FUNCTION_COLUMNS) - title->text);
    title->debugid = debugid;
    title->revision = codes->revision;
}

static void make_escapes(struct escape *escapes)
{
    static const char special[] = "\t\n\r\\", letters[] = "tnr\\";
    for (unsigned byte = 0; byte < 256; byte++) {
        const char *found = byte ? strchr(special, (int)byte) : NULL;
        char *text = escapes[byte].text, *end = text + 1;
        text[0] = (char)byte;
        if (found)
            end = put_bytes(text, (char[]){'\\', letters[found - special]}, 2);
        else if (byte < ' ' || byte > '~')
            end = put_hex_digits(put_bytes(text, "\\x", 2), byte, 2);
        escapes[byte].length = (uint32_t)(end - text);
    }
}

static inline bool holds_byte(const uint64_t *words, uint8_t byte)
{
    return mark_byte(words[0], byte) | mark_byte(words[1], byte) | mark_byte(words[2], byte) |
           mark_byte(words[3], byte);
}

static inline char *put_python_bytes(char *at, const struct escape *escapes, const uint64_t *words)
{
    static const char zeros[] = "\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00";
    bool has_apostrophe = holds_byte(words, '\'');
    char quote = has_apostrophe && !holds_byte(words, '"') ? '"' : '\'';
    at = put_bytes(at, (char[]){'b', quote}, 2);
    for (size_t i = 0; i < 4; i++) {
        /* Most words are small, and their upper bytes go in one copy. */
        size_t zeros_left = sizeof zeros - 1;
        for (uint64_t word = words[i]; word; word >>= 8, zeros_left -= 4) {
            if (UNLIKELY(has_apostrophe) && (char)word == quote)
                *at++ = '\\';
            memcpy(at, escapes[word & 0xff].text, 4);
            at += escapes[word & 0xff].length;
        }
        memcpy(at, zeros, sizeof zeros - 1);
        at += zeros_left;
    }
    *at = quote;
    return at + 1;
}

static ALWAYS_INLINE void write_kevent(struct kdebug_report *report, struct kevent_tables *tables,
                                       const tks_kdebug_record *record)
{
    const tks_kdebug *pass = report->pass;
    struct title *title = &tables->titles[(record->debugid * UINT32_C(0x9e3779b1) >> 16) % TITLES];
    if (UNLIKELY(title->debugid != record->debugid || title->revision != pass->codes.revision))
        make_title(title, &pass->codes, record->debugid);
    char *at = put_begin(report->out, MAX_PREFIX + sizeof title->text);
    if (!at)
        return;
    at = put_time(at, report, record->timestamp);
    if (LIKELY(title->length == NAME_COLUMNS + FUNCTION_COLUMNS))
        at = put_bytes(at, title->text, NAME_COLUMNS + FUNCTION_COLUMNS);
    else
        at = put_bytes(at, title->text, title->length);
    at = put_cpu(at, report, record->cpu);
    if (report->options.show_tid) {
        char *end = put_hex(at, record->tid);
        at = put_padding(end, (size_t)(end - at), HEX_TID_COLUMNS);
    }
    at = put_process(at, kdebug_process_of(&pass->threads, record->tid), record->tid, NARROW_PROCESS_COLUMNS);
    at = put_python_bytes(at, tables->escapes, record->arguments);
    *at = '\n';
    put_end(report->out, at + 1);
}

static NEVER_INLINE bool keeps_kevent(struct kdebug_report *report, struct kevent_tables *tables,
                                      const tks_kdebug_record *record)
{
    struct kdebug_report trial = begin_trial(report);
    write_kevent(&trial, tables, record);
    return is_kept(report);
}

void kdebug_print_kevents(struct kdebug_report *report)
{
    tks_kdebug *pass = report->pass;
    struct kevent_tables *tables = arena_alloc(&pass->arena, sizeof *tables);
    if (!tables) {
        kdebug_fail_memory(&pass->source);
        return;
    }
    make_escapes(tables->escapes);
    for (uint64_t left = report->options.limit;
         left > 0 && !report->out->failed && kdebug_next_selected(pass) && check_time_form(report);) {
        for (const tks_kdebug_record *record = pass->records, *end = record + pass->count; record < end && left > 0;
             record++) {
            if (UNLIKELY(report->matches.count > 0) && !keeps_kevent(report, tables, record))
                continue;
            left--;
            if (report->options.format == TKS_KDEBUG_JSON)
                kdebug_write_record_json(report, record);
            else
                write_kevent(report, tables, record);
        }
    }
}

static char *put_event_prefix(char *at, const struct kdebug_report *report, const struct kdebug_event *event)
{
    const tks_kdebug_record *first = &event->pair->first;
    at = put_cpu(put_time(at, report, first->timestamp), report, first->cpu);
    if (report->options.show_tid) {
        char digits[PUT_SLACK];
        size_t length = (size_t)(put_u64(digits, first->tid) - digits);
        at = put_text(put_bytes(put_padding(at, length, TID_COLUMNS), digits, length), " ");
    }
    return put_process(at, event->process, first->tid, PROCESS_COLUMNS);
}

static void write_styled(struct out *out, const char *style, const char *text, size_t length)
{
    out_text(out, style ? style : "");
    out_bytes(out, text, length);
    out_text(out, style ? RESET : "");
}

static bool is_in_word(char letter)
{
    return letter == '_' || (!(letter & 0x80) && isalnum((unsigned char)letter));
}

static void write_highlighted(struct out *out, const char *text, bool has_failed)
{
    for (const char *at = text, *end; *at; at = end) {
        const char *style = NULL;
        end = at + 1;
        if (*at == '"') {
            end += strcspn(end, "\"");
            end += *end == '"';
            style = GREEN;
        } else if (has_failed && strncmp(at, "errno: ", strlen("errno: ")) == 0) {
            end += strlen(end);
            style = RED;
        } else if (is_in_word(*at)) {
            while (is_in_word(*end))
                end++;
            bool is_constant = isupper((unsigned char)*at) && memchr(at, '_', (size_t)(end - at));
            style = at == text ? BOLD : isdigit((unsigned char)*at) ? CYAN : is_constant ? YELLOW : NULL;
        }
        write_styled(out, style, at, (size_t)(end - at));
    }
}

static ALWAYS_INLINE void write_trace(struct kdebug_report *report, const struct kdebug_event *event)
{
    tks_kdebug *pass = report->pass;
    char *at = put_begin(report->out, MAX_PREFIX + KDEBUG_MAX_TEXT);
    char *text = report->options.colour ? put_begin(&pass->text, KDEBUG_MAX_TEXT) : NULL;
    if (report->options.colour && !text)
        kdebug_fail_memory(&pass->source);
    if (!at)
        return;
    at = put_event_prefix(at, report, event);
    put_end(report->out, text ? at : put_event(at, &pass->decoder, event));
    if (text) {
        *put_event(text, &pass->decoder, event) = '\0';
        write_highlighted(report->out, text, kdebug_call_error(event) != 0);
    }
    out_char(report->out, '\n');
}

static void write_callstack(struct kdebug_report *report, const struct kdebug_event *event)
{
    const struct kdebug_decoder *decoder = &report->pass->decoder;
    char *at = put_begin(report->out, MAX_PREFIX);
    if (at)
        put_end(report->out, put_text(put_event_prefix(at, report, event), "\n"));
    for (size_t i = 0; i < decoder->frames.count; i++) {
        at = put_begin(report->out, i + MAX_PREFIX);
        if (!at)
            return;
        const tks_kdebug_frame *frame = &decoder->frames.items[i];
        at = (char *)memset(at, ' ', i) + i;
        if (frame->has_image)
            at = put_text(put_uuid(at, frame->uuid), ":");
        at = put_hex_digits(put_text(at, "0x"), frame->has_image ? frame->offset : frame->address, 16);
        put_end(report->out, put_text(at, "\n"));
    }
}

static NEVER_INLINE bool keeps_event(struct kdebug_report *report, const struct kdebug_event *event, bool as_stack)
{
    struct kdebug_report trial = begin_trial(report);
    if (as_stack)
        write_callstack(&trial, event);
    else
        write_trace(&trial, event);
    return is_kept(report);
}

static void print_events(struct kdebug_report *report, bool only_stacks)
{
    tks_kdebug *pass = report->pass;
    bool is_json = report->options.format == TKS_KDEBUG_JSON;
    pass->decoder.tracks_images = only_stacks;
    for (uint64_t left = report->options.limit; left > 0 && !report->out->failed;) {
        const struct kdebug_event *event = kdebug_next_event(pass);
        if (!event || !check_time_form(report))
            return;
        if (only_stacks && !kdebug_resolve_stack(&pass->decoder, event))
            continue;
        if (UNLIKELY(report->matches.count > 0) && !keeps_event(report, event, only_stacks))
            continue;
        left--;
        if (is_json)
            kdebug_write_event_json(report, event, only_stacks);
        else if (only_stacks)
            write_callstack(report, event);
        else
            write_trace(report, event);
    }
}

void kdebug_print_traces(struct kdebug_report *report)
{
    print_events(report, false);
}

void kdebug_print_callstacks(struct kdebug_report *report)
{
    print_events(report, true);
}

static void write_log(struct kdebug_report *report, const tks_kdebug_log *log)
{
    struct out *out = report->out;
    bool colour = report->options.colour;
    tks_kdebug_time_form form = report->options.time;
    char time[MAX_PREFIX];
    char *end = form == TKS_KDEBUG_TIME_TICKS || form == TKS_KDEBUG_TIME_RELATIVE
                    ? put_time(time, report, log->timestamp)
                    : put_zoned_date(time, report, log->microseconds, log->minutes_west);
    end = put_padding(end, (size_t)(end - time), end[-1] == ' ' ? 0 : DATE_COLUMNS);
    write_styled(out, colour ? GREEN : NULL, time, (size_t)(end - time));
    if (log->process[0]) {
        end = put_text(put_i64(put_text(time, "("), log->pid), ")");
        size_t columns = text_character_count(log->process) + (size_t)(end - time);
        out_char(out, ' ');
        write_styled(out, colour ? MAGENTA : NULL, log->process, strlen(log->process));
        write_styled(out, colour ? MAGENTA : NULL, time, (size_t)(end - time));
        out_repeat(out, ' ', 1 + NARROW_PROCESS_COLUMNS - MIN(columns, NARROW_PROCESS_COLUMNS));
    }
    write_styled(out, colour && log->level >= 16 ? RED : NULL, log->message, strlen(log->message));
    out_char(out, '\n');
}

static bool keeps_log(struct kdebug_report *report, const tks_kdebug_log *log)
{
    struct kdebug_report trial = begin_trial(report);
    write_log(&trial, log);
    return is_kept(report);
}

void kdebug_print_logs(struct kdebug_report *report)
{
    kdebug_logs_read(report->pass);
    if (report->options.time == TKS_KDEBUG_TIME_RELATIVE && !check_time_form(report))
        return;
    for (uint64_t left = report->options.limit; left > 0 && !report->out->failed;) {
        const tks_kdebug_log *log = kdebug_logs_next(report->pass);
        if (!log)
            return;
        if (report->matches.count > 0 && !keeps_log(report, log))
            continue;
        left--;
        if (report->options.format == TKS_KDEBUG_JSON)
            kdebug_write_log_json(report, log);
        else
            write_log(report, log);
    }
}
