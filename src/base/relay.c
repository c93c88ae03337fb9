#include "base/relay.h"

#include "base/array.h"

#include <pthread.h>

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
    pthread_mutex_t lock; /* guards the rest, but the sender may read `sent` without it */
    pthread_cond_t changed;
    size_t sent, taken;
    bool is_finished;
};

static void *take_all(void *argument)
{
    struct relay *relay = argument;
    pthread_mutex_lock(&relay->lock);
    while (relay->taken < relay->sent || !relay->is_finished) {
        if (relay->taken == relay->sent) {
            pthread_cond_wait(&relay->changed, &relay->lock);
            continue;
        }
        batch *next = &relay->batches[relay->taken % BATCHES];
        pthread_mutex_unlock(&relay->lock);
        for (size_t at = 0; at < next->count; at += next->items[at].length)
            relay->take(relay->user, &next->items[at + 1]);
        next->count = 0;
        pthread_mutex_lock(&relay->lock);
        relay->taken++;
        pthread_cond_signal(&relay->changed);
    }
    pthread_mutex_unlock(&relay->lock);
    return NULL;
}

struct relay *relay_start(void (*take)(void *user, void *message), void *user)
{
    struct relay *relay = malloc(sizeof *relay);
    if (!relay)
        return NULL;
    *relay = (struct relay){take, user, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&relay->thread, NULL, take_all, relay) == 0)
        return relay;
    free(relay);
    return NULL;
}

static void send_batch(struct relay *relay, bool is_last)
{
    pthread_mutex_lock(&relay->lock);
    relay->sent++;
    relay->is_finished = is_last;
    pthread_cond_signal(&relay->changed);
    while (relay->sent - relay->taken == BATCHES)
        pthread_cond_wait(&relay->changed, &relay->lock);
    pthread_mutex_unlock(&relay->lock);
}

void *relay_next(struct relay *relay, size_t size)
{
    if (relay->batches[relay->sent % BATCHES].count * sizeof(union unit) >= BATCH_BYTES)
        send_batch(relay, false);
    batch *open = &relay->batches[relay->sent % BATCHES];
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
    send_batch(relay, true);
    pthread_join(relay->thread, NULL);
    for (size_t i = 0; i < BATCHES; i++)
        free(relay->batches[i].items);
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    free(relay);
}
