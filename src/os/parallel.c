#ifdef __linux__
#define _GNU_SOURCE /* sched_getaffinity */
#endif
#include "os/parallel.h"

#include "base/array.h"
#include "os/thread.h"

#include <sched.h>
#include <unistd.h>

enum { MAX_THREADS = 256 };

struct run {
    const struct parallel_jobs *jobs;
    pthread_mutex_t lock;
    pthread_cond_t collected_one;
    bool *done;
    size_t begun, collected;
    bool collecting, stopped;
};

/* Whoever finishes a job collects all that are ready, unless another thread is doing so. */
static void collect_ready(struct run *run)
{
    if (run->collecting)
        return;
    run->collecting = true;
    while (run->collected < run->begun && run->done[run->collected]) {
        size_t index = run->collected;
        pthread_mutex_unlock(&run->lock);
        bool go_on = run->jobs->collect(run->jobs->context, index);
        pthread_mutex_lock(&run->lock);
        run->stopped |= !go_on;
        run->collected++;
        pthread_cond_broadcast(&run->collected_one);
    }
    run->collecting = false;
}

static void *work_until_done(void *argument)
{
    struct run *run = argument;
    pthread_mutex_lock(&run->lock);
    while (!run->stopped && run->begun < run->jobs->count) {
        if (run->begun - run->collected >= run->jobs->lead) {
            pthread_cond_wait(&run->collected_one, &run->lock);
            continue;
        }
        size_t index = run->begun++;
        pthread_mutex_unlock(&run->lock);
        run->jobs->work(run->jobs->context, index);
        pthread_mutex_lock(&run->lock);
        run->done[index] = true;
        collect_ready(run);
    }
    pthread_mutex_unlock(&run->lock);
    if (run->jobs->spare_threads)
        atomic_fetch_add(run->jobs->spare_threads, 1);
    return NULL;
}

bool parallel_run(const struct parallel_jobs *jobs)
{
    struct run run = {.jobs = jobs,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .collected_one = PTHREAD_COND_INITIALIZER,
                      .done = calloc(jobs->count + 1, sizeof(bool))};
    if (!run.done)
        return false;
    pthread_t helpers[MAX_THREADS];
    size_t wanted = MIN(MIN(jobs->threads, jobs->count), MAX_THREADS), started = 0;
    if (jobs->spare_threads && jobs->threads > jobs->count)
        atomic_fetch_add(jobs->spare_threads, jobs->threads - (unsigned)jobs->count);
    while (started + 1 < wanted && thread_start(&helpers[started], work_until_done, &run))
        started++;
    work_until_done(&run);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    pthread_cond_destroy(&run.collected_one);
    pthread_mutex_destroy(&run.lock);
    free(run.done);
    return true;
}

unsigned parallel_processor_count(void)
{
#ifdef __linux__
    /* A job on a cluster gets only some of the machine's processors. */
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}
