/* How events, threads and logs appear on a timeline, be it the viewer's or an export's. Times are ticks. */
#ifndef APPLE_ANALYSIS_APPEARANCE_H
#define APPLE_ANALYSIS_APPEARANCE_H

#include "apple/events/pass.h"
#include "base/put.h"

enum kdebug_category {
    CATEGORY_BSD_CALL,
    CATEGORY_MACH_CALL,
    CATEGORY_FAILED_CALL,
    CATEGORY_FAULT,
    CATEGORY_SAMPLE,
    CATEGORY_OTHER,
    CATEGORY_PLUMBING, /* it only serves other events, or is drawn as spans and arrows */
};

enum kdebug_category kdebug_category_of(const struct kdebug_event *event);
const char *kdebug_category_name(enum kdebug_category category);
/* "open", "MACH_SCHED", or the id, which it writes to `spare`. */
const char *kdebug_event_name(const tks_kdebug *pass, const struct kdebug_pair *pair, struct hex_text *spare);

/* These are for the sample whose frames were resolved last. Frame 0 is the innermost. They give NULL with an error. */
const struct apple_frame *kdebug_sampled_frame(tks_kdebug *pass, const struct kdebug_event *event, size_t frame);
/* A stack stays in the pass's namer. One that is only lent is gone at the next call, so memory stays flat. */
const struct apple_stack *kdebug_sampled_stack(tks_kdebug *pass, const struct kdebug_event *event);
const struct apple_stack *kdebug_lend_sampled_stack(tks_kdebug *pass, const struct kdebug_event *event);
const char *kdebug_sampled_process(const tks_kdebug *pass, const struct kdebug_event *event);

/* "main 5001" */
struct kdebug_title {
    char text[160];
};
struct kdebug_title kdebug_thread_title(const struct kdebug_thread *thread);
/* "CPU 2", with a coprocessor's name after it. */
struct kdebug_title kdebug_cpu_title(const tks_kdebug *pass, uint32_t cpu);
/* A coprocessor's thread ids mean nothing. */
bool kdebug_is_coprocessor(const tks_kdebug *pass, uint32_t cpu);

/* `machine` is the document of the machine chunk, or NULL. */
bool kdebug_is_synthetic(const struct kdebug_value *machine);

#endif
