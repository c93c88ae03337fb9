/* The turns of two threads at a ring of slots, which are the caller's: one fills them, and the other empties them in
 * order. pipeline.h gives the filling to the new thread, and relay.h the emptying. */
#ifndef OS_RING_H
#define OS_RING_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct ring {
    size_t slots;
    size_t batch; /* a thread that waits is woken once it can work on this many */
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t filled, emptied; /* each thread may read its own count without the lock */
    bool is_complete, is_abandoned;
};

void ring_init(struct ring *ring, size_t slots, size_t batch);
void ring_free(struct ring *ring);

static inline size_t ring_slot_to_fill(const struct ring *ring)
{
    return ring->filled % ring->slots;
}

/* Hands that slot on, and waits until the next is free. False if no other is to be filled. */
bool ring_filled(struct ring *ring, bool is_last);

/* Calls `empty` for each slot as it comes, until the last or until that returns false. */
void ring_empty_all(struct ring *ring, bool (*empty)(void *user, size_t slot), void *user);

#endif
