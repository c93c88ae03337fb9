/* The kernel calls of one core, and their groups of like length. */
#ifndef NPU_ANALYSIS_EVENTS_CALLS_H
#define NPU_ANALYSIS_EVENTS_CALLS_H

#include "npu/events/unit.h"

/* On the clock that all units share. */
struct event_call {
    int64_t begin, end;
    uint32_t run;
    uint8_t group;
    bool follows_previous; /* with no break in the trace, so that the time between the two is known */
};

typedef ARRAY(struct event_call) event_calls;

/* Of a set of lengths in cycles. All is 0 for an empty one. */
struct spread {
    size_t count;
    int64_t total, least, median, most;
    double deviation; /* the standard one */
};

enum call_marks {
    MARKS_NONE,      /* the unit watches no events that mark calls */
    MARKS_KERNEL,    /* from event0() to the next event1() */
    MARKS_FUNCTIONS, /* the outermost functions that were both called and left */
};

struct call_list {
    enum call_marks marks;
    event_calls calls;
    uint64_t unpaired_marks;
    ARRAY(struct spread) groups; /* the shortest calls first */
    struct spread lengths, gaps;
    struct spread periods; /* from the begin of one call to that of the next */
};

enum call_marks call_marks_of(const struct event_unit *unit);
/* False when memory runs out. */
bool find_calls(const struct event_unit *unit, struct call_list *list);
void call_list_free(struct call_list *list);

/* The group that has the most cycles. The list must have calls. */
size_t main_group(const struct call_list *list);

/* For people: "call" if there is one group, else "call of group 2". */
struct group_name {
    char text[40];
};
struct group_name group_name(const struct call_list *list, size_t group);

static inline double spread_mean(struct spread spread)
{
    return spread.count > 0 ? (double)spread.total / (double)spread.count : 0;
}

#endif
