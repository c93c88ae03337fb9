#include "os/pipeline.h"

#include "os/ring.h"
#include "os/thread.h"

#include <stdlib.h>

/* Waking a thread takes as long as a few blocks, so a stage that waits is woken only for a batch. */
enum { RING_BLOCKS = 64, BATCH_BLOCKS = 16, BLOCKS_WORTH_A_THREAD = 16 };

struct stages {
    const struct pipeline *pipeline;
    char *blocks;
    struct ring ring;
};

static void *block_at(const struct stages *stages, size_t slot)
{
    return stages->blocks + slot * stages->pipeline->block_size;
}

static void *make_all(void *argument)
{
    struct stages *stages = argument;
    const struct pipeline *pipeline = stages->pipeline;
    for (bool goes_on = true; goes_on;) {
        goes_on = pipeline->make(pipeline->maker, block_at(stages, ring_slot_to_fill(&stages->ring)));
        goes_on = ring_filled(&stages->ring, !goes_on);
    }
    return NULL;
}

static bool take_one(void *user, size_t slot)
{
    const struct stages *stages = user;
    return stages->pipeline->take(stages->pipeline->taker, block_at(stages, slot));
}

/* False if there is no memory or no thread to be had, and then nothing was made. */
static bool finish_on_two_threads(const struct pipeline *pipeline)
{
    struct stages stages = {pipeline, .blocks = malloc(RING_BLOCKS * pipeline->block_size)};
    ring_init(&stages.ring, RING_BLOCKS, BATCH_BLOCKS);
    pthread_t maker;
    bool started = stages.blocks && thread_start(&maker, make_all, &stages);
    if (started) {
        ring_empty_all(&stages.ring, take_one, &stages);
        pthread_join(maker, NULL);
    }
    ring_free(&stages.ring);
    free(stages.blocks);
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
