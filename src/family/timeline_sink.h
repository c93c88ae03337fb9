/* Tracks with slices, instants and counters. A family's walk adds them, and a format's writer takes them.
 * Times are nanoseconds; one below 0 counts as 0. A failure stays in the job. */
#ifndef FAMILY_TIMELINE_SINK_H
#define FAMILY_TIMELINE_SINK_H

#include "base/map.h"
#include "family/export_job.h"

/* Readers keep a process's first name. To name one later, add it without a name, and then again with its `id`. */
struct timeline_track {
    uint64_t id;
    uint64_t parent;
    const char *name, *description;
    uint32_t rank;     /* orders it among its parent's tracks, or among the processes; below 2^31 */
    const char *unit;  /* makes it a counter */
    int32_t pid;       /* above 0 makes it a process */
    const char *label; /* of a process: what tells it from others of its name */
};

/* A text that recurs, which events name by its number. */
struct timeline_text {
    enum timeline_text_kind { TIMELINE_CATEGORY, TIMELINE_NAME, TIMELINE_KEY, TIMELINE_SOURCE } kind;
    const char *text;
    /* Of a source, whose text is its file: */
    int64_t line;
    const char *function; /* may be NULL */
};

/* It is `text` unless that is NULL. */
struct timeline_argument {
    uint32_t key;
    int64_t number;
    const char *text;
};

/* Numbers of 0 are left out. */
struct timeline_event {
    uint32_t name, category, source;
    const char *own_name; /* in place of `name`, for a text that does not recur */
    const struct timeline_argument *arguments;
    size_t argument_count;
    const uint64_t *flows_from, *flows_to; /* the flows that start here, and those that end here */
    size_t flow_from_count, flow_to_count;
};

/* The format's side. */

/* A track or a text comes before its first use, and texts are numbered from 1 as they come. The slices of one track do
 * not overlap. What a call points to is gone after it. A format leaves out what it has no use for. */
struct timeline_writer {
    void (*track)(void *user, const struct timeline_track *track);
    void (*text)(void *user, uint32_t number, const struct timeline_text *text);
    void (*slice)(void *user, uint64_t track, int64_t start, int64_t end, const struct timeline_event *event);
    void (*instant)(void *user, uint64_t track, int64_t time, const struct timeline_event *event);
    void (*count)(void *user, uint64_t track, int64_t time, int64_t value);
    void (*measure)(void *user, uint64_t track, int64_t time, double value);
};

/* Has the job's trace walked into `writer`. */
void timeline_write(struct export_job *job, const struct timeline_writer *writer, void *user);

/* The family's side. */

struct timeline_sink {
    struct export_job *job;

    const struct timeline_writer *writer;
    void *user;
    uint64_t track_count;
    struct map text_numbers;
    struct out text_key;
};

/* Returns its id, which is never 0. */
uint64_t timeline_add_track(struct timeline_sink *sink, struct timeline_track track);

struct timeline_level {
    uint64_t track;
    int64_t busy_until;
};

/* A row may hold slices that overlap. It becomes as many tracks of one name as they need to stay apart, which Perfetto
 * shows as one. Set `track`, whose texts must last, and zero the rest. */
struct timeline_row {
    struct timeline_track track;
    ARRAY(struct timeline_level) levels;
};

void timeline_row_free(struct timeline_row *row);

/* These give the number that stands for a text. */
uint32_t timeline_name(struct timeline_sink *sink, const char *text);
uint32_t timeline_category(struct timeline_sink *sink, const char *text);
uint32_t timeline_key(struct timeline_sink *sink, const char *text);
uint32_t timeline_source(struct timeline_sink *sink, const char *file, int64_t line, const char *function);

void timeline_slice(struct timeline_sink *sink, struct timeline_row *row, int64_t start, int64_t end,
                    const struct timeline_event *event);
void timeline_instant(struct timeline_sink *sink, struct timeline_row *row, int64_t time,
                      const struct timeline_event *event);
void timeline_count(struct timeline_sink *sink, uint64_t track, int64_t time, int64_t value);
void timeline_measure(struct timeline_sink *sink, uint64_t track, int64_t time, double value);

#endif
