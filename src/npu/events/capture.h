/* An AI Engine event trace, sorted into its units. The frames stay as compact as the hardware wrote them, and each
 * report decodes them as often as it needs to. */
#ifndef NPU_EVENTS_CAPTURE_H
#define NPU_EVENTS_CAPTURE_H

#include "npu/events/source.h"
#include "npu/events/symbols.h"
#include "npu/events/unit.h"

/* Why a capture cannot be trusted in full, or says less than it could. Each is also a warning. */
struct event_problem {
    const char *code;
    const char *title; /* a few words */
    const char *text, *remedy;
    bool loses_events; /* and not only their names */
};

/* On the clock that all units share. The time between two runs is not known, so they lie back to back. */
struct event_run {
    int64_t begin, end;
};

struct event_capture {
    const char *name;
    bool is_synthetic;
    uint64_t bytes, unused_bytes; /* of the buffer; the unused ones are the zeros at its end */
    bool is_full;                 /* one of its files has no room left */

    const char *design; /* the file that names the slots; NULL if there is none */
    enum event_generation generation;
    int column_shift; /* from the design's columns to those of the packets */
    double clock_mhz; /* 0 if it is not known */

    ARRAY(struct event_unit) units; /* by the name of their module, then by column and row */
    ARRAY(struct event_run) runs;
    ARRAY(struct core_program) programs;
    ARRAY(struct event_problem) problems;
    /* Those of the source's files without which the capture, or one of its problems, would be different. */
    input_list consulted_designs, consulted_programs;

    struct arena arena;
};

/* Warns of each problem, unless `is_quiet`. NULL on failure. */
struct event_capture *event_capture_read(const struct event_source *source, bool is_quiet, tks_error *error);
/* Takes NULL. */
void event_capture_free(struct event_capture *capture);

bool event_capture_is_complete(const struct event_capture *capture);
/* The end of its last run. */
int64_t event_capture_cycles(const struct event_capture *capture);
/* NULL if no unit is there. */
const struct event_unit *event_capture_unit_at(const struct event_capture *capture, struct event_place place);
/* The function at an address of a core; NULL if it is not known. */
const struct core_function *event_capture_function(const struct event_capture *capture, const struct event_unit *unit,
                                                   uint32_t pc);

/* For people: "core (1, 2)". */
struct unit_name {
    char text[40];
};
struct unit_name event_place_name(struct event_place place);

#endif
