#include "serve/worker.h"

#include "os/thread.h"

static void *take_steps(void *session)
{
    while (query_session_wait(session))
        query_session_step(session);
    return NULL;
}

bool worker_start(struct worker *worker, struct query_session *session)
{
    if (!thread_start(&worker->thread, take_steps, session))
        return false;
    worker->session = session;
    return true;
}

void worker_stop(struct worker *worker)
{
    if (!worker->session)
        return;
    query_session_stop(worker->session);
    pthread_join(worker->thread, NULL);
    worker->session = NULL;
}
