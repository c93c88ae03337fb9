#include "apple/events/decoder.h"

#include "apple/events/disk_requests.h"
#include "apple/events/learn.h"
#include "apple/events/pairs.h"
#include "base/bytes.h"
#include "base/put.h"

static bool holds_string(enum kdebug_role role)
{
    return role >= ROLE_LOOKUP;
}

/* The link to the thread's open event of this id, or the list's last link. */
static struct kdebug_pair **find_open(struct kdebug_thread *thread, uint32_t debugid)
{
    struct kdebug_pair **link = &thread->open;
    while (*link && ((*link)->first.debugid ^ debugid) > 3)
        link = &(*link)->next;
    return link;
}

/* Adds the record's arguments from `skipped` on, as the kernel laid them out. */
static void add_string_bytes(struct kdebug_decoder *decoder, struct kdebug_pair *pair, const tks_kdebug_record *record,
                             size_t skipped)
{
    if (pair->text.count + sizeof record->arguments > KDEBUG_MAX_STRING ||
        !KDEBUG_MAKE_ROOM(decoder, &pair->text, sizeof record->arguments))
        return;
    for (size_t i = skipped; i < 4; i++, pair->text.count += decoder->word)
        memcpy(pair->text.items + pair->text.count, &record->arguments[i], 8);
}

static void add_first_string_bytes(struct kdebug_decoder *decoder, struct kdebug_pair *pair)
{
    enum kdebug_role role = pair->signature->role;
    add_string_bytes(decoder, pair, &pair->first, role == ROLE_LOOKUP ? 1 : role == ROLE_GLOBAL_STRING ? 2 : 0);
}

static void finish_string(struct kdebug_decoder *decoder, struct kdebug_pair *pair)
{
    enum kdebug_role role = pair->signature->role;
    if (role == ROLE_NEW_THREAD_PROCESS || role == ROLE_EXEC_NAME)
        add_first_string_bytes(decoder, pair);
    if (pair->text.count > 0)
        *put_escaped(decoder->string, pair->text.items, pair->text.count, "") = '\0';
    else if (holds_string(role))
        decoder->string[0] = '\0';
}

static NEVER_INLINE bool prepare_to_begin(struct kdebug_decoder *decoder, struct kdebug_thread *thread)
{
    if (!thread->busy_place && ARRAY_PUSH(&decoder->busy, thread))
        thread->busy_place = decoder->busy.count;
    if (!decoder->spare && kdebug_remember(decoder->source, sizeof *decoder->spare, "unfinished events"))
        decoder->spare = calloc(1, sizeof *decoder->spare);
    if (!thread->busy_place || !decoder->spare)
        return kdebug_fail_memory(decoder->source);
    return true;
}

static void begin(struct kdebug_decoder *decoder, struct kdebug_thread *thread,
                  const struct kdebug_signature *signature, const tks_kdebug_record *record)
{
    /* A second start means that the first one's end was lost. */
    struct kdebug_pair **link = &thread->open;
    for (size_t count = 1; *link && ((*link)->first.debugid ^ record->debugid) > 3 && count < KDEBUG_MAX_OPEN; count++)
        link = &(*link)->next;
    if (*link)
        kdebug_abandon(decoder, kdebug_pop_pair(link));
    if (UNLIKELY(!decoder->spare || !thread->busy_place) && !prepare_to_begin(decoder, thread))
        return;
    struct kdebug_pair *pair = kdebug_pop_pair(&decoder->spare);
    kdebug_reset_pair(pair, signature, record);
    kdebug_push_pair(signature->never_returns ? &decoder->abandoned : &thread->open, pair);
    if (holds_string(signature->role))
        add_first_string_bytes(decoder, pair);
}

/* The pair that this record completes, or NULL. */
static struct kdebug_pair *complete(struct kdebug_decoder *decoder, struct kdebug_thread *thread,
                                    const struct kdebug_signature *signature, const tks_kdebug_record *record)
{
    unsigned function = record->debugid & 3;
    enum kdebug_role role = signature->role;
    if (function == TKS_KDEBUG_END || (function == 0 && holds_string(role))) {
        struct kdebug_pair **link = find_open(thread, record->debugid), *pair = *link;
        if (pair && holds_string(role))
            add_string_bytes(decoder, pair, record, 0);
        if (pair && function == TKS_KDEBUG_END) {
            kdebug_push_pair(&decoder->spare, kdebug_pop_pair(link));
            return pair;
        }
        /* Older kernels write a short name as one record without function bits. */
        if (pair || function == TKS_KDEBUG_END || role == ROLE_LOOKUP || role == ROLE_GLOBAL_STRING)
            return NULL;
    }
    kdebug_reset_pair(&decoder->single, signature, record);
    if (holds_string(role))
        add_first_string_bytes(decoder, &decoder->single);
    return &decoder->single;
}

static const struct kdebug_signature *improvise(struct kdebug_decoder *decoder, uint32_t debugid)
{
    bool had_memory = true;
    const struct kdebug_signature *call = kdebug_improvise_call(decoder->codes, debugid, &had_memory);
    if (!had_memory)
        kdebug_fail_memory(decoder->source);
    return call ? call : decoder->other;
}

static ALWAYS_INLINE const struct kdebug_event *decode(struct kdebug_decoder *decoder, struct kdebug_thread *thread,
                                                       const struct kdebug_signature *signature,
                                                       const tks_kdebug_record *record)
{
    if ((record->debugid & 3) == TKS_KDEBUG_START) {
        begin(decoder, thread, signature, record);
        return NULL;
    }
    struct kdebug_pair *pair = complete(decoder, thread, signature, record);
    if (!pair)
        return NULL;
    const struct kdebug_process *process = thread->process;
    if (pair->signature->role > ROLE_MACH_CALL) {
        finish_string(decoder, pair);
        kdebug_learn(decoder, thread, pair);
        process = pair->signature->role == ROLE_THREAD_END ? kdebug_process_of(decoder->threads, record->tid)
                                                           : thread->process;
    }
    if (!pair->signature->pieces || !kdebug_selects_process(decoder->threads, process))
        return NULL;
    decoder->event = (struct kdebug_event){.pair = pair, .last = record, .process = process, .string = decoder->string};
    return &decoder->event;
}

const struct kdebug_event *kdebug_decode(struct kdebug_decoder *decoder, const tks_kdebug_record **next,
                                         const tks_kdebug_record *end)
{
    const struct kdebug_event *event = NULL;
    const tks_kdebug_record *record = *next;
    for (; record < end && !event && !decoder->abandoned; record++) {
        const struct kdebug_signature *signature = kdebug_signature_of(decoder->codes, record->debugid);
        if (!signature)
            signature = improvise(decoder, record->debugid);
        if (!signature) {
            if (UNLIKELY(record->debugid >> 16 == KDEBUG_DISK_SUBCLASS) && decoder->codes->all)
                event = kdebug_take_disk_record(decoder, record);
            continue;
        }
        struct kdebug_thread *thread = kdebug_thread(decoder->threads, record->tid);
        if (thread)
            event = decode(decoder, thread, signature, record);
        else
            kdebug_fail_memory(decoder->source);
    }
    *next = record;
    return event;
}

void kdebug_decoder_free(struct kdebug_decoder *decoder)
{
    kdebug_free_pairs(decoder);
    kdebug_forget_disk_requests(decoder);
    free(decoder->frames.items);
    kdebug_strings_free(&decoder->strings);
    kdebug_images_free(&decoder->images);
}
