/* Progress and cancellation, shared by the threads of one read. */
#ifndef OS_PROGRESS_H
#define OS_PROGRESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
    pthread_mutex_t lock;                                      /* PTHREAD_MUTEX_INITIALIZER */
    bool (*report)(void *user, uint64_t done, uint64_t total); /* may be NULL */
    void *user;
    uint64_t done, total;
    bool cancelled;
};

/* False once the read is cancelled. */
bool progress_advance(struct progress *progress, uint64_t amount);
void progress_cancel(struct progress *progress);

#endif
