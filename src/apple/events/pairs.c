#include "apple/events/pairs.h"

#include "apple/events/disk_requests.h"

bool kdebug_grow_buffer(struct kdebug_decoder *decoder, void *items_field, size_t *capacity, size_t needed,
                        size_t item_size)
{
    if (!kdebug_remember(decoder->source, MAX(needed, *capacity) * item_size, "unfinished events"))
        return false;
    return array_grow(items_field, capacity, needed, item_size) || kdebug_fail_memory(decoder->source);
}

static void abandon_thread(struct kdebug_decoder *decoder, struct kdebug_thread *thread)
{
    while (thread && thread->open)
        kdebug_abandon(decoder, kdebug_pop_pair(&thread->open));
}

static int later_first(const void *a, const void *b)
{
    const tks_kdebug_record *x = &(*(struct kdebug_pair *const *)a)->first,
                            *y = &(*(struct kdebug_pair *const *)b)->first;
    return x->timestamp != y->timestamp ? COMPARE(y->timestamp, x->timestamp) : COMPARE(y->tid, x->tid);
}

/* Abandons the thread's events, and takes it out of `busy`. */
static void retire(struct kdebug_decoder *decoder, struct kdebug_thread *thread)
{
    abandon_thread(decoder, thread);
    if (thread->busy_place == 0)
        return;
    struct kdebug_thread *last = decoder->busy.items[--decoder->busy.count];
    decoder->busy.items[thread->busy_place - 1] = last;
    last->busy_place = thread->busy_place;
    thread->busy_place = 0;
}

static void retire_all(struct kdebug_decoder *decoder)
{
    while (decoder->busy.count > 0)
        retire(decoder, *ARRAY_LAST(&decoder->busy));
}

void kdebug_abandon_all(struct kdebug_decoder *decoder)
{
    retire_all(decoder);
    kdebug_forget_disk_requests(decoder);
    ARRAY(struct kdebug_pair *) pairs = {0};
    while (decoder->abandoned && ARRAY_PUSH(&pairs, decoder->abandoned))
        kdebug_pop_pair(&decoder->abandoned);
    if (decoder->abandoned)
        kdebug_fail_memory(decoder->source);
    ARRAY_SORT(&pairs, later_first);
    for (size_t i = 0; i < pairs.count; i++)
        kdebug_push_pair(&decoder->abandoned, pairs.items[i]);
    free(pairs.items);
}

const struct kdebug_event *kdebug_take_abandoned(struct kdebug_decoder *decoder)
{
    struct kdebug_pair *pair = kdebug_pop_pair(&decoder->abandoned);
    kdebug_push_pair(&decoder->spare, pair);
    decoder->event =
        (struct kdebug_event){.pair = pair, .process = kdebug_process_of(decoder->threads, pair->first.tid)};
    return kdebug_selects_process(decoder->threads, decoder->event.process) ? &decoder->event : NULL;
}

void kdebug_end_thread(struct kdebug_decoder *decoder, uint64_t tid)
{
    struct kdebug_thread *thread = kdebug_thread_find(decoder->threads, tid);
    if (decoder->codes->all)
        abandon_thread(decoder, thread);
    if (!thread || thread->has_ended || decoder->keeps_threads)
        return;
    thread->has_ended = true;
    if (decoder->ended.count < KDEBUG_ENDED_THREADS) {
        if (!ARRAY_PUSH(&decoder->ended, tid))
            kdebug_fail_memory(decoder->source);
        return;
    }
    uint64_t *oldest = &decoder->ended.items[decoder->oldest_ended++ % KDEBUG_ENDED_THREADS];
    thread = kdebug_thread_find(decoder->threads, *oldest);
    retire(decoder, thread);
    kdebug_thread_forget(decoder->threads, thread);
    *oldest = tid;
}

static void free_buffers(struct kdebug_pair *pair)
{
    free(pair->text.items);
    free(pair->user.frames.items);
    free(pair->kernel.frames.items);
}

void kdebug_free_pairs(struct kdebug_decoder *decoder)
{
    retire_all(decoder);
    while (decoder->abandoned || decoder->spare) {
        struct kdebug_pair *pair = kdebug_pop_pair(decoder->abandoned ? &decoder->abandoned : &decoder->spare);
        free_buffers(pair);
        free(pair);
    }
    free_buffers(&decoder->single);
    free(decoder->busy.items);
    free(decoder->ended.items);
}
