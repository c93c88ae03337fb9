#include "formats/perfetto.h"

#include "base/put.h"
#include "formats/protobuf.h"

/* The field numbers of Perfetto's messages. */
enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT, PACKET_INTERNED, PACKET_FLAGS, PACKET_TRACK = 60 };
enum { TRACK_ID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_PARENT = 5, TRACK_COUNTER = 8 };
enum { TRACK_CHILD_ORDER = 11, TRACK_RANK, TRACK_DESCRIPTION = 14 };
enum { PROCESS_ID = 1, PROCESS_NAME = 6, COUNTER_UNIT = 6 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME, INTERNED_KEY, INTERNED_SOURCE };
enum { ENTRY_NUMBER = 1, ENTRY_TEXT, ENTRY_FUNCTION, ENTRY_LINE };
enum { EVENT_CATEGORY = 3, EVENT_ARGUMENT, EVENT_TYPE = 9, EVENT_NAME, EVENT_TRACK, EVENT_OWN_NAME = 23 };
enum { EVENT_COUNT = 30, EVENT_SOURCE = 34, EVENT_MEASURE = 44 };
enum { EVENT_OLD_FLOW_FROM = 36, EVENT_OLD_FLOW_TO = 42, EVENT_FLOW_FROM = 47, EVENT_FLOW_TO };
enum { ARGUMENT_KEY = 1, ARGUMENT_NUMBER = 4, ARGUMENT_TEXT = 6 };

/* The values of its enums. */
enum event_type { SLICE_BEGIN = 1, SLICE_END, INSTANT, COUNTER };
enum { STATE_CLEARED = 1, STATE_NEEDED = 2, ORDER_BY_RANK = 3, ONLY_SEQUENCE = 1 };

enum { PACKET_BYTES = 20 * PROTOBUF_FIELD_BYTES, MAX_LEVELS = 64 };

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

/* `size` is what the packet needs beyond PACKET_BYTES. NULL after a failure. */
static inline char *open_packet(struct perfetto *perfetto, size_t size)
{
    char *at = put_begin(perfetto->job->out, size + PACKET_BYTES);
    return at ? protobuf_open(at, TRACE_PACKET) : NULL;
}

/* `flags` may be 0. */
static inline void close_packet(struct perfetto *perfetto, char *packet, char *end, unsigned flags)
{
    flags |= perfetto->has_started ? 0 : STATE_CLEARED;
    perfetto->has_started = true;
    end = protobuf_number(end, PACKET_SEQUENCE, ONLY_SEQUENCE);
    end = flags ? protobuf_number(end, PACKET_FLAGS, flags) : end;
    put_end(perfetto->job->out, protobuf_close(packet, end));
}

static inline char *put_unless_zero(char *at, unsigned field, uint64_t value)
{
    return value ? protobuf_number(at, field, value) : at;
}

static char *put_process(char *at, const struct perfetto_track *track)
{
    char *process = protobuf_open(at, TRACK_PROCESS);
    at = protobuf_number(process, PROCESS_ID, (uint64_t)track->pid);
    return protobuf_close(process, protobuf_text(at, PROCESS_NAME, track->name));
}

uint64_t perfetto_add_track(struct perfetto *perfetto, struct perfetto_track track)
{
    uint64_t id = track.id ? track.id : ++perfetto->tracks;
    char *packet = open_packet(perfetto, length_of(track.name) + length_of(track.description) + length_of(track.unit));
    if (!packet)
        return id;
    char *descriptor = protobuf_open(packet, PACKET_TRACK);
    char *at = put_unless_zero(protobuf_number(descriptor, TRACK_ID, id), TRACK_PARENT, track.parent);
    at = track.pid > 0 ? put_process(at, &track) : protobuf_text(at, TRACK_NAME, track.name);
    at = protobuf_text(at, TRACK_DESCRIPTION, track.description);
    at = protobuf_number(put_unless_zero(at, TRACK_RANK, track.rank), TRACK_CHILD_ORDER, ORDER_BY_RANK);
    if (track.unit) {
        char *counter = protobuf_open(at, TRACK_COUNTER);
        at = protobuf_close(counter, protobuf_text(counter, COUNTER_UNIT, track.unit));
    }
    close_packet(perfetto, packet, protobuf_close(descriptor, at), 0);
    return id;
}

static uint32_t intern(struct perfetto *perfetto, unsigned kind, const char *text, int64_t line, const char *function)
{
    size_t size = strlen(text) + length_of(function);
    struct out *key = &perfetto->key;
    key->text.count = 0;
    out_bytes(key, (int64_t[]){kind, line}, 2 * sizeof line);
    out_bytes(key, text, strlen(text) + 1);
    out_bytes(key, function, length_of(function));
    struct map_entry *entry = key->failed ? NULL : map_put(&perfetto->interned, key->text.items, key->text.count);
    if (entry && entry->value)
        return *(const uint32_t *)entry->value;
    uint32_t number = (uint32_t)perfetto->interned.count;
    if (!entry || !(entry->value = arena_copy(&perfetto->interned.keys, &number, sizeof number)))
        return fail_memory(&perfetto->job->failure);
    char *packet = open_packet(perfetto, size);
    if (packet) {
        char *interned = protobuf_open(packet, PACKET_INTERNED), *item = protobuf_open(interned, kind);
        char *at = protobuf_text(protobuf_number(item, ENTRY_NUMBER, number), ENTRY_TEXT, text);
        at = put_unless_zero(protobuf_text(at, ENTRY_FUNCTION, function), ENTRY_LINE, (uint64_t)MAX(line, 0));
        close_packet(perfetto, packet, protobuf_close(interned, protobuf_close(item, at)), 0);
    }
    return number;
}

uint32_t perfetto_name(struct perfetto *perfetto, const char *text)
{
    return intern(perfetto, INTERNED_NAME, text, 0, NULL);
}

uint32_t perfetto_category(struct perfetto *perfetto, const char *text)
{
    return intern(perfetto, INTERNED_CATEGORY, text, 0, NULL);
}

uint32_t perfetto_key(struct perfetto *perfetto, const char *text)
{
    return intern(perfetto, INTERNED_KEY, text, 0, NULL);
}

uint32_t perfetto_source(struct perfetto *perfetto, const char *file, int64_t line, const char *function)
{
    return intern(perfetto, INTERNED_SOURCE, file, line, function);
}

/* Where the event's own fields go. */
static inline char *open_event(char *packet, char **event, enum event_type type, uint64_t track, int64_t time)
{
    *event = protobuf_open(protobuf_number(packet, PACKET_TIME, (uint64_t)MAX(time, 0)), PACKET_EVENT);
    return protobuf_number(protobuf_number(*event, EVENT_TYPE, type), EVENT_TRACK, track);
}

/* A reader takes the new field if it knows it, and else the old one. */
static char *put_flows(char *at, unsigned field, unsigned old_field, const uint64_t *flows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        at = protobuf_number(protobuf_fixed64(at, field, &flows[i]), old_field, flows[i]);
    return at;
}

static void write_event(struct perfetto *perfetto, enum event_type type, uint64_t track, int64_t time,
                        const struct perfetto_event *event)
{
    size_t fields = 3 * event->argument_count + 2 * (event->flow_from_count + event->flow_to_count);
    size_t size = fields * PROTOBUF_FIELD_BYTES + length_of(event->own_name);
    for (size_t i = 0; i < event->argument_count; i++)
        size += length_of(event->arguments[i].text);
    char *packet = open_packet(perfetto, size), *start;
    if (!packet)
        return;
    char *at = open_event(packet, &start, type, track, time);
    at = protobuf_text(put_unless_zero(at, EVENT_NAME, event->name), EVENT_OWN_NAME, event->own_name);
    at = put_unless_zero(put_unless_zero(at, EVENT_CATEGORY, event->category), EVENT_SOURCE, event->source);
    for (size_t i = 0; i < event->argument_count; i++) {
        const struct perfetto_argument *argument = &event->arguments[i];
        char *nested = protobuf_open(at, EVENT_ARGUMENT);
        at = protobuf_number(nested, ARGUMENT_KEY, argument->key);
        at = protobuf_close(nested, argument->text ? protobuf_text(at, ARGUMENT_TEXT, argument->text)
                                                   : protobuf_number(at, ARGUMENT_NUMBER, (uint64_t)argument->number));
    }
    at = put_flows(at, EVENT_FLOW_FROM, EVENT_OLD_FLOW_FROM, event->flows_from, event->flow_from_count);
    at = put_flows(at, EVENT_FLOW_TO, EVENT_OLD_FLOW_TO, event->flows_to, event->flow_to_count);
    close_packet(perfetto, packet, protobuf_close(start, at), STATE_NEEDED);
}

/* The first track of the row that is free from `start` on. */
static uint64_t take_track(struct perfetto *perfetto, struct perfetto_row *row, int64_t start, int64_t end)
{
    size_t level = 0;
    while (level < row->levels.count && row->levels.items[level].busy_until > start)
        level++;
    /* Only times that run backwards need so many. Leaving those tracks behind keeps the search short. */
    if (level == MAX_LEVELS)
        level = row->levels.count = 0;
    if (level == row->levels.count &&
        !ARRAY_PUSH(&row->levels, (struct perfetto_level){perfetto_add_track(perfetto, row->track), 0}))
        return fail_memory(&perfetto->job->failure);
    row->levels.items[level].busy_until = end;
    return row->levels.items[level].track;
}

void perfetto_slice(struct perfetto *perfetto, struct perfetto_row *row, int64_t start, int64_t end,
                    const struct perfetto_event *event)
{
    start = MAX(start, 0);
    end = MAX(end, start);
    uint64_t track = take_track(perfetto, row, start, end);
    write_event(perfetto, SLICE_BEGIN, track, start, event);
    char *packet = open_packet(perfetto, 0), *nested;
    if (packet) {
        char *at = open_event(packet, &nested, SLICE_END, track, end);
        close_packet(perfetto, packet, protobuf_close(nested, at), 0);
    }
}

void perfetto_instant(struct perfetto *perfetto, struct perfetto_row *row, int64_t time,
                      const struct perfetto_event *event)
{
    time = MAX(time, 0);
    write_event(perfetto, INSTANT, take_track(perfetto, row, time, time), time, event);
}

void perfetto_count(struct perfetto *perfetto, uint64_t track, int64_t time, int64_t value)
{
    char *packet = open_packet(perfetto, 0), *event;
    if (packet) {
        char *at = protobuf_number(open_event(packet, &event, COUNTER, track, time), EVENT_COUNT, (uint64_t)value);
        close_packet(perfetto, packet, protobuf_close(event, at), 0);
    }
}

void perfetto_measure(struct perfetto *perfetto, uint64_t track, int64_t time, double value)
{
    char *packet = open_packet(perfetto, 0), *event;
    if (packet) {
        char *at = protobuf_fixed64(open_event(packet, &event, COUNTER, track, time), EVENT_MEASURE, &value);
        close_packet(perfetto, packet, protobuf_close(event, at), 0);
    }
}

void perfetto_row_free(struct perfetto_row *row)
{
    free(row->levels.items);
    *row = (struct perfetto_row){0};
}

void perfetto_free(struct perfetto *perfetto)
{
    map_free(&perfetto->interned);
    out_free(&perfetto->key);
}
