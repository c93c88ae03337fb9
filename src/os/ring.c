#include "os/ring.h"

void ring_init(struct ring *ring, size_t slots, size_t batch)
{
    *ring = (struct ring){slots, batch, .lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER};
}

void ring_free(struct ring *ring)
{
    pthread_cond_destroy(&ring->moved);
    pthread_mutex_destroy(&ring->lock);
}

bool ring_filled(struct ring *ring, bool is_last)
{
    pthread_mutex_lock(&ring->lock);
    ring->filled++;
    ring->is_complete = is_last;
    if (is_last || ring->filled - ring->emptied == ring->batch)
        pthread_cond_signal(&ring->moved);
    while (ring->filled - ring->emptied == ring->slots && !is_last && !ring->is_abandoned)
        pthread_cond_wait(&ring->moved, &ring->lock);
    bool goes_on = !is_last && !ring->is_abandoned;
    pthread_mutex_unlock(&ring->lock);
    return goes_on;
}

void ring_empty_all(struct ring *ring, bool (*empty)(void *user, size_t slot), void *user)
{
    pthread_mutex_lock(&ring->lock);
    while (!ring->is_abandoned && (ring->emptied < ring->filled || !ring->is_complete)) {
        if (ring->emptied == ring->filled) {
            pthread_cond_wait(&ring->moved, &ring->lock);
            continue;
        }
        pthread_mutex_unlock(&ring->lock);
        bool goes_on = empty(user, ring->emptied % ring->slots);
        pthread_mutex_lock(&ring->lock);
        ring->emptied++;
        ring->is_abandoned = !goes_on;
        if (!goes_on || ring->filled - ring->emptied == ring->slots - ring->batch)
            pthread_cond_signal(&ring->moved);
    }
    pthread_mutex_unlock(&ring->lock);
}
