/* Perfetto's protobuf track events. */
#include "base/id_map.h"
#include "family/export_format.h"
#include "family/timeline_sink.h"
#include "formats/protobuf.h"

/* The field numbers of Perfetto's messages. */
enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT, PACKET_INTERNED, PACKET_FLAGS, PACKET_TRACK = 60 };
enum { TRACK_ID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_PARENT = 5, TRACK_COUNTER = 8 };
enum { TRACK_CHILD_ORDER = 11, TRACK_RANK, TRACK_DESCRIPTION = 14, TRACK_PROCESS_ORDER = 19 };
enum { PROCESS_ID = 1, PROCESS_NAME = 6, PROCESS_LABEL = 8, COUNTER_UNIT = 6 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME, INTERNED_KEY, INTERNED_SOURCE };
enum { ENTRY_NUMBER = 1, ENTRY_TEXT, ENTRY_FUNCTION, ENTRY_LINE };
enum { EVENT_CATEGORY = 3, EVENT_ARGUMENT, EVENT_TYPE = 9, EVENT_NAME, EVENT_TRACK, EVENT_OWN_NAME = 23 };
enum { EVENT_COUNT = 30, EVENT_SOURCE = 34, EVENT_MEASURE = 44 };
enum { EVENT_OLD_FLOW_FROM = 36, EVENT_OLD_FLOW_TO = 42, EVENT_FLOW_FROM = 47, EVENT_FLOW_TO };
enum { ARGUMENT_KEY = 1, ARGUMENT_NUMBER = 4, ARGUMENT_TEXT = 6 };

/* The values of its enums. */
enum event_type { SLICE_BEGIN = 1, SLICE_END, INSTANT, COUNTER };
enum { STATE_CLEARED = 1, STATE_NEEDED = 2, ORDER_BY_RANK = 3, PROCESSES_BY_RANK = 1, ONLY_SEQUENCE = 1 };

enum { PACKET_BYTES = 20 * PROTOBUF_FIELD_BYTES };

/* Perfetto sorts the tracks at the top, and those right below a process, by name whatever their ranks. So these go into
 * groups, where ranks count. A group's id is its process's with this bit, which is the whole id of the group at the
 * top. */
#define GROUP_BIT (UINT64_C(1) << 62)

struct perfetto {
    struct export_job *job;
    struct out *out;
    bool has_started;
    bool has_root, has_top_group;
    struct id_map processes; /* the set of their tracks' ids */
};

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

/* `size` is what the packet needs beyond PACKET_BYTES. NULL after a failure. */
static inline char *open_packet(struct perfetto *perfetto, size_t size)
{
    char *at = put_begin(perfetto->out, size + PACKET_BYTES);
    return at ? protobuf_open(at, TRACE_PACKET) : NULL;
}

/* `flags` may be 0. */
static inline void close_packet(struct perfetto *perfetto, char *packet, char *end, unsigned flags)
{
    flags |= perfetto->has_started ? 0 : STATE_CLEARED;
    perfetto->has_started = true;
    end = protobuf_number(end, PACKET_SEQUENCE, ONLY_SEQUENCE);
    end = flags ? protobuf_number(end, PACKET_FLAGS, flags) : end;
    put_end(perfetto->out, protobuf_close(packet, end));
}

static inline char *put_unless_zero(char *at, unsigned field, uint64_t value)
{
    return value ? protobuf_number(at, field, value) : at;
}

static char *put_process(char *at, const struct timeline_track *track)
{
    char *process = protobuf_open(at, TRACK_PROCESS);
    at = protobuf_number(process, PROCESS_ID, (uint64_t)track->pid);
    at = protobuf_text(at, PROCESS_NAME, track->name);
    at = protobuf_text(at, PROCESS_LABEL, track->label);
    return protobuf_close(process, at);
}

static void write_descriptor(struct perfetto *perfetto, const struct timeline_track *track)
{
    size_t text_bytes =
        length_of(track->name) + length_of(track->description) + length_of(track->unit) + length_of(track->label);
    char *packet = open_packet(perfetto, text_bytes);
    if (!packet)
        return;
    char *descriptor = protobuf_open(packet, PACKET_TRACK);
    char *at = protobuf_number(descriptor, TRACK_ID, track->id);
    at = put_unless_zero(at, TRACK_PARENT, track->parent);
    at = track->pid > 0 ? put_process(at, track) : protobuf_text(at, TRACK_NAME, track->name);
    at = protobuf_text(at, TRACK_DESCRIPTION, track->description);
    at = put_unless_zero(at, TRACK_RANK, track->rank);
    if (track->id == 0)
        at = protobuf_number(at, TRACK_PROCESS_ORDER, PROCESSES_BY_RANK);
    else if (track->pid <= 0)
        at = protobuf_number(at, TRACK_CHILD_ORDER, ORDER_BY_RANK);
    if (track->unit) {
        char *counter = protobuf_open(at, TRACK_COUNTER);
        at = protobuf_text(counter, COUNTER_UNIT, track->unit);
        at = protobuf_close(counter, at);
    }
    close_packet(perfetto, packet, protobuf_close(descriptor, at), 0);
}

static void write_process(struct perfetto *perfetto, const struct timeline_track *process)
{
    /* Only the root, whose id is 0, can say how processes are ordered. It keeps the name that Perfetto gives it. */
    if (!perfetto->has_root)
        write_descriptor(perfetto, &(struct timeline_track){.name = "Default Track"});
    perfetto->has_root = true;
    write_descriptor(perfetto, process);
    if (id_map_get(&perfetto->processes, process->id))
        return;
    if (!export_has_memory(perfetto->job, id_map_set(&perfetto->processes, process->id, perfetto)))
        return;
    const struct timeline_track group = {.id = process->id | GROUP_BIT, .parent = process->id, .name = "Tracks"};
    write_descriptor(perfetto, &group);
}

static void write_track(void *user, const struct timeline_track *track)
{
    struct perfetto *perfetto = user;
    if (track->pid > 0) {
        write_process(perfetto, track);
        return;
    }
    if (!track->parent && !perfetto->has_top_group) {
        write_descriptor(perfetto, &(struct timeline_track){.id = GROUP_BIT, .name = "System"});
        perfetto->has_top_group = true;
    }
    struct timeline_track placed = *track;
    if (!track->parent || id_map_get(&perfetto->processes, track->parent))
        placed.parent |= GROUP_BIT;
    write_descriptor(perfetto, &placed);
}

static void write_text(void *user, uint32_t number, const struct timeline_text *text)
{
    static const unsigned fields[] = {[TIMELINE_CATEGORY] = INTERNED_CATEGORY,
                                      [TIMELINE_NAME] = INTERNED_NAME,
                                      [TIMELINE_KEY] = INTERNED_KEY,
                                      [TIMELINE_SOURCE] = INTERNED_SOURCE};
    struct perfetto *perfetto = user;
    char *packet = open_packet(perfetto, strlen(text->text) + length_of(text->function));
    if (!packet)
        return;
    char *interned = protobuf_open(packet, PACKET_INTERNED);
    char *entry = protobuf_open(interned, fields[text->kind]);
    char *at = protobuf_number(entry, ENTRY_NUMBER, number);
    at = protobuf_text(at, ENTRY_TEXT, text->text);
    at = protobuf_text(at, ENTRY_FUNCTION, text->function);
    at = put_unless_zero(at, ENTRY_LINE, (uint64_t)MAX(text->line, 0));
    at = protobuf_close(entry, at);
    close_packet(perfetto, packet, protobuf_close(interned, at), 0);
}

/* Returns where the event's own fields go. `*event` is for protobuf_close(). */
static inline char *open_event(char *packet, char **event, enum event_type type, uint64_t track, int64_t time)
{
    char *at = protobuf_number(packet, PACKET_TIME, (uint64_t)time);
    *event = protobuf_open(at, PACKET_EVENT);
    at = protobuf_number(*event, EVENT_TYPE, type);
    return protobuf_number(at, EVENT_TRACK, track);
}

static inline char *put_argument(char *at, const struct timeline_argument *argument)
{
    char *nested = protobuf_open(at, EVENT_ARGUMENT);
    at = protobuf_number(nested, ARGUMENT_KEY, argument->key);
    if (argument->text)
        at = protobuf_text(at, ARGUMENT_TEXT, argument->text);
    else
        at = protobuf_number(at, ARGUMENT_NUMBER, (uint64_t)argument->number);
    return protobuf_close(nested, at);
}

/* A reader takes the new field if it knows it, and else the old one. */
static char *put_flows(char *at, unsigned field, unsigned old_field, const uint64_t *flows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        at = protobuf_fixed64(at, field, &flows[i]);
        at = protobuf_number(at, old_field, flows[i]);
    }
    return at;
}

static void write_event(struct perfetto *perfetto, enum event_type type, uint64_t track, int64_t time,
                        const struct timeline_event *event)
{
    size_t fields = 3 * event->argument_count + 2 * (event->flow_from_count + event->flow_to_count);
    size_t size = fields * PROTOBUF_FIELD_BYTES + length_of(event->own_name);
    for (size_t i = 0; i < event->argument_count; i++)
        size += length_of(event->arguments[i].text);
    char *packet = open_packet(perfetto, size);
    if (!packet)
        return;
    char *start;
    char *at = open_event(packet, &start, type, track, time);
    at = put_unless_zero(at, EVENT_NAME, event->name);
    at = protobuf_text(at, EVENT_OWN_NAME, event->own_name);
    at = put_unless_zero(at, EVENT_CATEGORY, event->category);
    at = put_unless_zero(at, EVENT_SOURCE, event->source);
    for (size_t i = 0; i < event->argument_count; i++)
        at = put_argument(at, &event->arguments[i]);
    at = put_flows(at, EVENT_FLOW_FROM, EVENT_OLD_FLOW_FROM, event->flows_from, event->flow_from_count);
    at = put_flows(at, EVENT_FLOW_TO, EVENT_OLD_FLOW_TO, event->flows_to, event->flow_to_count);
    close_packet(perfetto, packet, protobuf_close(start, at), STATE_NEEDED);
}

static void write_slice(void *user, uint64_t track, int64_t start, int64_t end, const struct timeline_event *event)
{
    struct perfetto *perfetto = user;
    write_event(perfetto, SLICE_BEGIN, track, start, event);
    char *packet = open_packet(perfetto, 0);
    if (!packet)
        return;
    char *nested;
    char *at = open_event(packet, &nested, SLICE_END, track, end);
    close_packet(perfetto, packet, protobuf_close(nested, at), 0);
}

static void write_instant(void *user, uint64_t track, int64_t time, const struct timeline_event *event)
{
    write_event(user, INSTANT, track, time, event);
}

static void write_count(void *user, uint64_t track, int64_t time, int64_t value)
{
    char *packet = open_packet(user, 0);
    if (!packet)
        return;
    char *event;
    char *at = open_event(packet, &event, COUNTER, track, time);
    at = protobuf_number(at, EVENT_COUNT, (uint64_t)value);
    close_packet(user, packet, protobuf_close(event, at), 0);
}

static void write_measure(void *user, uint64_t track, int64_t time, double value)
{
    char *packet = open_packet(user, 0);
    if (!packet)
        return;
    char *event;
    char *at = open_event(packet, &event, COUNTER, track, time);
    at = protobuf_fixed64(at, EVENT_MEASURE, &value);
    close_packet(user, packet, protobuf_close(event, at), 0);
}

static void write_perfetto(struct export_job *job)
{
    static const struct timeline_writer writer = {write_track,   write_text,  write_slice,
                                                  write_instant, write_count, write_measure};
    struct perfetto perfetto = {.job = job, .out = job->out};
    timeline_write(job, &writer, &perfetto);
    id_map_free(&perfetto.processes);
}

const struct export_format perfetto_format = {
    .number = TKS_EXPORT_PERFETTO,
    .name = "perfetto",
    .summary = "a timeline for ui.perfetto.dev",
    .source = EXPORT_FROM_TIMELINE,
    .output = EXPORT_TO_STREAM,
    .is_binary = true,
    .write = write_perfetto,
};
