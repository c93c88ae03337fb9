/* The decoder's pairs: where each waits while it is open, abandoned or spare. An error stays in the source. */
#ifndef APPLE_EVENTS_PAIRS_H
#define APPLE_EVENTS_PAIRS_H

#include "apple/events/decoder.h"

static inline void kdebug_push_pair(struct kdebug_pair **list, struct kdebug_pair *pair)
{
    pair->next = *list;
    *list = pair;
}

static inline struct kdebug_pair *kdebug_pop_pair(struct kdebug_pair **list)
{
    struct kdebug_pair *pair = *list;
    *list = pair->next;
    return pair;
}

static inline void kdebug_reset_pair(struct kdebug_pair *pair, const struct kdebug_signature *signature,
                                     const tks_kdebug_record *first)
{
    pair->signature = signature;
    pair->first = *first;
    pair->text.count = pair->path_count = 0;
    pair->has_inner = pair->user.is_present = pair->kernel.is_present = false;
    pair->user.frames.count = pair->kernel.frames.count = 0;
}

/* For a pair whose end will not come. Some are still given as unfinished events. */
static inline void kdebug_abandon(struct kdebug_decoder *decoder, struct kdebug_pair *pair)
{
    bool is_given = (decoder->codes->all && pair->signature->call) || pair->signature == decoder->other;
    kdebug_push_pair(is_given ? &decoder->abandoned : &decoder->spare, pair);
}

/* May free a thread that ended long before. */
void kdebug_end_thread(struct kdebug_decoder *decoder, uint64_t tid);
void kdebug_free_pairs(struct kdebug_decoder *decoder);

/* The buffers of a pair are kept for its next use, so they count against the memory budget when they grow. */
#define KDEBUG_MAKE_ROOM(decoder, array, added)                                                                        \
    ((array)->count + (added) <= (array)->capacity ||                                                                  \
     kdebug_grow_buffer(decoder, &(array)->items, &(array)->capacity, (array)->count + (added),                        \
                        sizeof *(array)->items))
bool kdebug_grow_buffer(struct kdebug_decoder *decoder, void *items_field, size_t *capacity, size_t needed,
                        size_t item_size);

#endif
