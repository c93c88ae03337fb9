#include "base/pipeline.h"

#include <pthread.h>
#include <stdlib.h>

/* Waking a thread takes as long as a few blocks, so a stage that waits is woken only for a batch. */
enum { RING_BLOCKS = 64, BATCH_BLOCKS = 16, BLOCKS_WORTH_A_THREAD = 16 };

struct ring {
    const struct pipeline *pipeline;
    char *blocks;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t made, taken;
    bool all_made, stopped;
};

static void *block_at(const struct ring *ring, size_t index)
{
    return ring->blocks + index % RING_BLOCKS * ring->pipeline->block_size;
}

static void *make_all(void *argument)
{
    struct ring *ring = argument;
    for (bool goes_on = true; goes_on;) {
        bool is_last = !ring->pipeline->make(ring->pipeline->maker, block_at(ring, ring->made));
        pthread_mutex_lock(&ring->lock);
        ring->made++;
        ring->all_made = is_last;
        if (is_last || ring->made - ring->taken == BATCH_BLOCKS)
            pthread_cond_signal(&ring->moved);
        while (ring->made - ring->taken == RING_BLOCKS && !ring->stopped)
            pthread_cond_wait(&ring->moved, &ring->lock);
        goes_on = !is_last && !ring->stopped;
        pthread_mutex_unlock(&ring->lock);
    }
    return NULL;
}

static void take_all(struct ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    while (!ring->stopped && (ring->taken < ring->made || !ring->all_made)) {
        if (ring->taken == ring->made) {
            pthread_cond_wait(&ring->moved, &ring->lock);
            continue;
        }
        pthread_mutex_unlock(&ring->lock);
        bool goes_on = ring->pipeline->take(ring->pipeline->taker, block_at(ring, ring->taken));
        pthread_mutex_lock(&ring->lock);
        ring->taken++;
        ring->stopped = !goes_on;
        if (!goes_on || ring->made - ring->taken == RING_BLOCKS - BATCH_BLOCKS)
            pthread_cond_signal(&ring->moved);
    }
    pthread_mutex_unlock(&ring->lock);
}

/* False if there is no memory or no thread to be had, and then nothing was made. */
static bool finish_on_two_threads(const struct pipeline *pipeline)
{
    struct ring ring = {.pipeline = pipeline,
                        .blocks = malloc(RING_BLOCKS * pipeline->block_size),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .moved = PTHREAD_COND_INITIALIZER};
    pthread_t maker;
    bool started = ring.blocks && pthread_create(&maker, NULL, make_all, &ring) == 0;
    if (started) {
        take_all(&ring);
        pthread_join(maker, NULL);
    }
    pthread_cond_destroy(&ring.moved);
    pthread_mutex_destroy(&ring.lock);
    free(ring.blocks);
    return started;
}

static bool borrow_thread(atomic_uint *spare_threads)
{
    unsigned spare = atomic_load(spare_threads);
    return spare > 0 && atomic_compare_exchange_strong(spare_threads, &spare, spare - 1);
}

bool pipeline_run(const struct pipeline *pipeline)
{
    void *block = malloc(pipeline->block_size);
    if (!block)
        return false;
    bool goes_on = true, has_tried = false;
    for (size_t count = 0; goes_on; count++) {
        if (count >= BLOCKS_WORTH_A_THREAD && !has_tried && borrow_thread(pipeline->spare_threads)) {
            has_tried = true;
            goes_on = !finish_on_two_threads(pipeline);
            atomic_fetch_add(pipeline->spare_threads, 1);
            continue;
        }
        goes_on = pipeline->make(pipeline->maker, block);
        goes_on &= pipeline->take(pipeline->taker, block);
    }
    free(block);
    return true;
}
