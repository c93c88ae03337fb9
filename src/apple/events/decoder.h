/* From records to events: pairs starts with ends, joins strings, and learns threads and images on the way. */
#ifndef APPLE_EVENTS_DECODER_H
#define APPLE_EVENTS_DECODER_H

#include "apple/events/images.h"
#include "apple/events/string_ids.h"
#include "apple/file/source.h"
#include "apple/file/threads.h"
#include "apple/names/codes.h"

enum {
    KDEBUG_MAX_STRING = 4096, /* bytes in the trace; the rest of a longer one is dropped */
    KDEBUG_MAX_PATHS = 7,     /* of one call; the last is always its newest */
    KDEBUG_MAX_FRAMES = 4096,
    KDEBUG_MAX_OPEN = 64,        /* events of one thread */
    KDEBUG_ENDED_THREADS = 16384 /* are remembered */
};

struct kdebug_stack {
    bool is_present;
    uint64_t stated_count;
    ARRAY(uint64_t) frames;
};

/* A first record, and what the thread's records since then have added. */
struct kdebug_pair {
    struct kdebug_pair *next;
    const struct kdebug_signature *signature;
    tks_kdebug_record first;
    ARRAY(char) text; /* a string's bytes so far, or a call's paths, each terminated */
    uint32_t path_count, path_starts[KDEBUG_MAX_PATHS];
    bool has_inner;
    uint64_t inner[4]; /* the arguments of a fault's address record, or of a sample's thread record */
    struct kdebug_stack user, kernel;
};

struct kdebug_event {
    const struct kdebug_pair *pair;
    const tks_kdebug_record *last; /* NULL if it never ended */
    const struct kdebug_process *process;
    const char *string; /* for the roles that have one */
};

struct kdebug_decoder {
    /* The caller sets these, and zeroes the rest: */
    struct kdebug_source *source;
    struct kdebug_codes *codes;
    struct kdebug_threads *threads;
    size_t word;                          /* of the records at hand */
    bool tracks_images, keeps_threads;    /* both cost memory */
    const struct kdebug_signature *other; /* for the events that no table has; NULL to ignore them */

    struct kdebug_strings strings;
    struct kdebug_images images;
    uint64_t losses; /* times that the kernel dropped records */

    struct kdebug_event event;
    struct kdebug_pair single, *spare, *abandoned;
    ARRAY(struct kdebug_thread *) busy; /* those that have started an event since the last loss */
    ARRAY(uint64_t) ended;              /* a ring of thread ids */
    size_t oldest_ended;
    struct id_map disk_requests; /* the records of those that wait, by buffer; not kept with `other` */
    ARRAY(tks_kdebug_frame) frames;
    bool has_user_extra;
    tks_kdebug_frame user_extra;
    char string[4 * KDEBUG_MAX_STRING + 1];
};

/* Advances `*next` towards `end` until a record ends an event of a selected process, or abandons some. The event, if
 * any, is valid until the decoder's next call. */
const struct kdebug_event *kdebug_decode(struct kdebug_decoder *decoder, const tks_kdebug_record **next,
                                         const tks_kdebug_record *end);
/* With `codes->all`, system calls that will never end wait in `abandoned`. Take them before the next record.
 * NULL for one whose process is not selected. */
const struct kdebug_event *kdebug_take_abandoned(struct kdebug_decoder *decoder);
/* For the end of the trace. */
void kdebug_abandon_all(struct kdebug_decoder *decoder);
void kdebug_decoder_free(struct kdebug_decoder *decoder);

static inline size_t kdebug_frame_count(const struct kdebug_stack *stack)
{
    return stack->is_present ? (size_t)MIN(stack->stated_count, stack->frames.count) : 0;
}

/* A timer may sample another thread than the one that records the sample. */
uint64_t kdebug_sampled_tid(const struct kdebug_event *event);
int32_t kdebug_sampled_pid(const struct kdebug_event *event);
/* Fills `decoder->frames` with all words of the kernel's and the user's stack. False if the event has no stack. */
bool kdebug_resolve_stack(struct kdebug_decoder *decoder, const struct kdebug_event *event);
/* The same without the last word of each, which is the link register or the word at the stack pointer, and no frame.
 * That of the user's stack goes to `decoder->user_extra`. */
bool kdebug_resolve_frames(struct kdebug_decoder *decoder, const struct kdebug_event *event);

/* The errno or kern_return_t of a system call that failed, else 0. */
int32_t kdebug_call_error(const struct kdebug_event *event);

#endif
