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
    struct model_track *track;
    uint64_t level_ends[NESTING_LEVELS];
};

/* An event. Times are ticks, here and below. */
struct row {
    uint64_t start, end;
    const char *text;
    const struct event_name *name;
    struct lane *lane;
    uint32_t order; /* of ending */
    uint16_t cpu;
    uint8_t category; /* enum kdebug_category */
    bool is_unfinished;
};

struct event_name {
    const char *text, *prototype;
    int64_t label;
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

/* A track's `tag`, which says what its items' `detail` is. */
enum track_tag {
    TRACK_LANE, /* the index of a row; or of a span or a wake-up, as `enum detail_kind` tells */
    TRACK_LOGS, /* the index of a log */
    TRACK_CALLS /* cycles */
};

enum detail_kind { DETAIL_ROW, DETAIL_SPAN, DETAIL_WAKE, DETAIL_KINDS };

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

/* These write a cell of a model_table, and give its value. */
double cell_text(struct out *text, const char *content);
double cell_count(struct out *text, uint64_t count);

#endif
