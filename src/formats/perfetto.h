/* Writing Perfetto's protobuf track events. Times are nanoseconds; one below 0 is written as 0. */
#ifndef FORMATS_PERFETTO_H
#define FORMATS_PERFETTO_H

#include "base/map.h"
#include "family/export_job.h"

/* Set `job` and zero the rest. A failure stays in the job. */
struct perfetto {
    struct export_job *job;
    bool has_started;
    uint64_t tracks;
    struct map interned;
    struct out key;
};

void perfetto_free(struct perfetto *perfetto);

/* Readers keep a process's first name. To name one later, add it without a name, and then again with its `id`. */
struct perfetto_track {
    uint64_t id;
    uint64_t parent;
    const char *name, *description;
    uint32_t rank;    /* orders it among its parent's tracks */
    const char *unit; /* makes it a counter */
    int32_t pid;      /* above 0 makes it a process */
};

/* Returns its id, which is never 0. */
uint64_t perfetto_add_track(struct perfetto *perfetto, struct perfetto_track track);

struct perfetto_level {
    uint64_t track;
    int64_t busy_until;
};

/* Perfetto needs the slices of a track to nest. So a row is as many tracks of one name as its slices need to stay
 * apart; Perfetto shows those as one. Set `track`, whose texts must last, and zero the rest. */
struct perfetto_row {
    struct perfetto_track track;
    ARRAY(struct perfetto_level) levels;
};

void perfetto_row_free(struct perfetto_row *row);

/* Texts that recur are written once. These give the number that stands for one. */
uint32_t perfetto_name(struct perfetto *perfetto, const char *text);
uint32_t perfetto_category(struct perfetto *perfetto, const char *text);
uint32_t perfetto_key(struct perfetto *perfetto, const char *text);
uint32_t perfetto_source(struct perfetto *perfetto, const char *file, int64_t line, const char *function);

/* It is `text` unless that is NULL. */
struct perfetto_argument {
    uint32_t key;
    int64_t number;
    const char *text;
};

/* Numbers of 0 are left out. */
struct perfetto_event {
    uint32_t name, category, source;
    const char *own_name; /* in place of `name`, for a text that does not recur */
    const struct perfetto_argument *arguments;
    size_t argument_count;
    const uint64_t *flows_from, *flows_to; /* the flows that start here, and those that end here */
    size_t flow_from_count, flow_to_count;
};

void perfetto_slice(struct perfetto *perfetto, struct perfetto_row *row, int64_t start, int64_t end,
                    const struct perfetto_event *event);
void perfetto_instant(struct perfetto *perfetto, struct perfetto_row *row, int64_t time,
                      const struct perfetto_event *event);
void perfetto_count(struct perfetto *perfetto, uint64_t track, int64_t time, int64_t value);
void perfetto_measure(struct perfetto *perfetto, uint64_t track, int64_t time, double value);

#endif
