/* A thread that takes a session's steps, so that requests are answered while a view loads. */
#ifndef SERVE_WORKER_H
#define SERVE_WORKER_H

#include "query/query.h"

#include <pthread.h>

/* Zeroed is one that has not been started. */
struct worker {
    struct query_session *session; /* NULL unless the thread runs */
    pthread_t thread;
};

/* False if there is no thread to be had. */
bool worker_start(struct worker *worker, struct query_session *session);
/* Stops the session, and waits for the thread to end. */
void worker_stop(struct worker *worker);

#endif
