/* What the parts of the loader share. It reads the whole trace before it adds a track, because a thread's name and
 * process may come with its last record. */
#ifndef APPLE_VIEW_LOADER_H
#define APPLE_VIEW_LOADER_H

#include "apple/analysis/appearance.h"
#include "apple/analysis/totals.h"
#include "apple/analysis/walk.h"
#include "apple/view/profile/queries.h"
#include "model/model.h"

enum { NESTING_LEVELS = 32 };
enum { ORDER_CPUS, ORDER_LOGS, ORDER_CPU_TRACE, ORDER_PROCESSES };

/* A thread or a CPU. */
struct lane {
    const struct kdebug_thread *thread; /* NULL for a CPU */
    uint32_t cpu;
    bool is_coprocessor;
    size_t slice_count;
    int64_t label;  /* on the slices of other tracks that stand for it */
    bool has_spans; /* they take level 0 */
    bool has_events;
    bool has_counted_span;
    size_t longest_span; /* of those that count as its CPU time */
    struct model_track *track;
    uint64_t level_ends[NESTING_LEVELS];
};

/* An event. Times are ticks, here and below. */
struct row {
    uint64_t start, end;
    const char *text;
    struct event_name *name;
    struct lane *lane;
    uint32_t order; /* of ending */
    uint16_t cpu;
    uint8_t category; /* enum kdebug_category */
    bool is_unfinished;
};

struct event_name {
    const char *text, *prototype;
    int64_t label;
    const struct row *longest;
};

struct wake {
    struct lane *waker, *woken;
    uint32_t cpu;
    bool is_answered;
    uint64_t time, run_time; /* the second only if it is answered */
};

struct log_row {
    tks_kdebug_log log;
    uint64_t time;
};

/* A row of the table of CPU time: a thread, or the total of a process. */
struct cpu_row {
    const struct kdebug_cpu_total *total, *process;
    const struct lane *lane; /* the thread that it leads to */
    size_t rank;             /* of a thread, from 1 for the busiest; 0 for a process */
    bool has_events;
};

/* Where an address of CPU Trace ran for the most cycles at once. */
struct longest_range {
    struct model_place place;
    uint64_t cycles;
    size_t open_calls, call; /* the innermost call's place on its level */
};

#define EVENTS_TITLE "Events"
enum event_column { EVENT_START, EVENT_DURATION, EVENT_CPU, EVENT_PROCESS, EVENT_THREAD, EVENT_NAME, EVENT_TEXT };

/* A track's `tag`, which says what its items' `detail` is. */
enum track_tag {
    TRACK_LANE, /* the index of a row; or of a span or a wake-up, as `enum detail_kind` tells */
    TRACK_LOGS, /* the index of a log */
    TRACK_CALLS /* cycles */
};

enum detail_kind { DETAIL_ROW, DETAIL_SPAN, DETAIL_WAKE, DETAIL_KINDS };

static inline int64_t detail_of(enum detail_kind kind, size_t index)
{
    return (int64_t)(index * DETAIL_KINDS + kind);
}

struct loader {
    struct kdebug_walk *walk;
    tks_kdebug *pass; /* the walk's */
    struct model *model;
    struct arena arena;
    uint64_t origin; /* the earliest record's time, or without records the earliest log's */
    uint64_t limit;  /* of events, and of calls */

    struct id_map threads, cpus, names; /* to lanes, lanes and event names */
    ARRAY(struct row) rows;
    ARRAY(struct kdebug_span) spans;
    ARRAY(struct wake) wakes; /* in the order of their numbers */
    ARRAY(struct log_row) logs;
    struct kdebug_totals totals;
    ARRAY(struct cpu_row) cpu_rows;
    struct id_map longest_ranges;   /* of CPU Trace, by address */
    struct model_place *set_places; /* of each set of CPU Trace; without a track where it is not drawn */
    struct model_track *log_track;
    struct apple_profile profile;
    struct apple_view view;
    struct out sample_text; /* of the sample at hand */
};

/* Nanoseconds after the origin. */
int64_t loader_time(const struct loader *loader, uint64_t timestamp);
/* "main 5001" or "CPU 2" */
struct kdebug_title lane_name(const struct loader *loader, const struct lane *lane);
const char *lane_process(const struct lane *lane);
struct model_place place_of_event(const struct loader *loader, const struct row *row);

/* These write a cell of a model_table, and give its value. */
double cell_text(struct out *text, const char *content);
double cell_count(struct out *text, uint64_t count);
/* In milliseconds after the origin, and in microseconds. */
double cell_start(const struct loader *loader, struct out *text, uint64_t timestamp);
double cell_duration(const struct loader *loader, struct out *text, uint64_t ticks);

#endif
