/* Call stacks with weights. A family's walk builds each frame by frame, and a format's writer takes it.
 * A failure stays in the job. */
#ifndef FAMILY_STACK_SINK_H
#define FAMILY_STACK_SINK_H

#include "family/export_job.h"

/* The format's side. */

/* `frames` holds `count` strings, one after the other, the outermost first. They may hold any bytes. The weight is
 * above 0, and the same stack may come again. */
typedef void stack_writer_fn(void *user, const char *frames, size_t count, uint64_t weight);

/* Has the job's trace walked into `writer`. */
void stacks_write(struct export_job *job, stack_writer_fn *writer, void *user);

/* The family's side. */

struct stack_sink {
    struct export_job *job;

    stack_writer_fn *writer;
    void *user;
    struct out frames;
    ARRAY(size_t) frame_starts;
    bool has_stacks;
};

/* Starts a stack. A synthetic one says so in its outermost frame. */
void stacks_begin(struct stack_sink *sink, bool synthetic);
/* These add the next frame inwards, and take the innermost away. */
PRINTF_LIKE(2) void stacks_push(struct stack_sink *sink, const char *format, ...);
void stacks_pop(struct stack_sink *sink);
/* Adds the stack as it stands, unless the weight is 0 or less. */
void stacks_add(struct stack_sink *sink, int64_t weight);
/* Ends the walk. If it has added no stack at all, the job fails, and `why_empty` is the message's end. */
void stacks_end(struct stack_sink *sink, const char *why_empty);

#endif
