#include "os/relay.h"

#include "base/array.h"
#include "os/ring.h"
#include "os/thread.h"

/* Large enough that waking a thread costs little, and small enough to stay in the cache. */
enum { BATCH_BYTES = 256 << 10, BATCHES = 8 };

/* A message is a unit with its length in units, and then its content. */
union unit {
    size_t length;
    max_align_t alignment;
};

typedef ARRAY(union unit) batch;

struct relay {
    void (*take)(void *user, void *message);
    void *user;
    batch batches[BATCHES];
    pthread_t thread;
    struct ring ring;
};

static bool take_batch(void *user, size_t slot)
{
    struct relay *relay = user;
    batch *next = &relay->batches[slot];
    for (size_t at = 0; at < next->count; at += next->items[at].length)
        relay->take(relay->user, &next->items[at + 1]);
    next->count = 0;
    return true;
}

static void *take_all(void *argument)
{
    struct relay *relay = argument;
    ring_empty_all(&relay->ring, take_batch, relay);
    return NULL;
}

static void free_relay(struct relay *relay)
{
    for (size_t i = 0; i < BATCHES; i++)
        free(relay->batches[i].items);
    ring_free(&relay->ring);
    free(relay);
}

struct relay *relay_start(void (*take)(void *user, void *message), void *user)
{
    struct relay *relay = malloc(sizeof *relay);
    if (!relay)
        return NULL;
    *relay = (struct relay){take, .user = user};
    ring_init(&relay->ring, BATCHES, 1);
    if (thread_start(&relay->thread, take_all, relay))
        return relay;
    free_relay(relay);
    return NULL;
}

void *relay_next(struct relay *relay, size_t size)
{
    if (relay->batches[ring_slot_to_fill(&relay->ring)].count * sizeof(union unit) >= BATCH_BYTES)
        ring_filled(&relay->ring, false);
    batch *open = &relay->batches[ring_slot_to_fill(&relay->ring)];
    size_t length = 2 + size / sizeof(union unit);
    if (!ARRAY_RESERVE(open, open->count + length))
        return NULL;
    union unit *message = &open->items[open->count];
    open->count += message->length = length;
    return message + 1;
}

void relay_finish(struct relay *relay)
{
    if (!relay)
        return;
    ring_filled(&relay->ring, true);
    pthread_join(relay->thread, NULL);
    free_relay(relay);
}
