/* The reasons not to trust a capture, each with its remedy. A lack of memory stays in the capture's arena. */
#ifndef NPU_EVENTS_PROBLEMS_H
#define NPU_EVENTS_PROBLEMS_H

#include "npu/events/capture.h"

enum problem_kind {
    PROBLEM_BUFFER_FULL,
    PROBLEM_TAIL_LOST,
    PROBLEM_NO_START,
    PROBLEM_OVERRUN,
    PROBLEM_SILENT_UNIT,
    PROBLEM_FOREIGN_TEXT,
    PROBLEM_BAD_HEADER,
    PROBLEM_UNKNOWN_FRAME,
    PROBLEM_FRAMES_SKIPPED,
    PROBLEM_EXECUTION_MODE,
    PROBLEM_NO_DESIGN,
    PROBLEM_DESIGN_MISMATCH,
    PROBLEM_DESIGN_GUESSED,
    PROBLEM_GENERATION_GUESSED,
    PROBLEM_PROGRAM_UNUSABLE,
};

/* The text is whole sentences. */
PRINTF_LIKE(3) void add_problem(struct event_capture *capture, enum problem_kind kind, const char *format, ...);

/* Collects places for a message, which names the first few. Zeroed is empty. */
struct place_list {
    struct event_place first[3];
    size_t count;
};
void place_list_add(struct place_list *list, struct event_place place);
/* "core (1, 2), core (1, 3) and 5 more units". It lasts as long as the capture. */
const char *place_list_text(struct event_capture *capture, const struct place_list *list);

/* Adds what the units' frames say about the capture as a whole. */
void judge_completeness(struct event_capture *capture);

#endif
