/* Jobs that run in parallel and are collected in order. */
#ifndef OS_PARALLEL_H
#define OS_PARALLEL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct parallel_jobs {
    size_t count;
    unsigned threads; /* the calling thread is one of them; if others cannot be started it works alone */
    size_t lead;      /* at most this many jobs are begun and not yet collected; 1 or more */
    void *context;
    void (*work)(void *context, size_t index);
    /* Called once for each job that was begun, one at a time and by rising index. After it returns false no further
     * job begins. */
    bool (*collect)(void *context, size_t index);
    atomic_uint *spare_threads; /* may be NULL; gains one for each of `threads` that is left without a job */
};

/* False only if memory ran out, and then no job has run. */
bool parallel_run(const struct parallel_jobs *jobs);

unsigned parallel_processor_count(void);

#endif
