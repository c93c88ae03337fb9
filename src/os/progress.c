#include "os/progress.h"

#include "base/array.h"

bool progress_advance(struct progress *progress, uint64_t amount)
{
    pthread_mutex_lock(&progress->lock);
    progress->done = MIN(progress->done + amount, progress->total);
    if (progress->report && !progress->cancelled)
        progress->cancelled = !progress->report(progress->user, progress->done, progress->total);
    bool go_on = !progress->cancelled;
    pthread_mutex_unlock(&progress->lock);
    return go_on;
}

void progress_cancel(struct progress *progress)
{
    pthread_mutex_lock(&progress->lock);
    progress->cancelled = true;
    pthread_mutex_unlock(&progress->lock);
}
