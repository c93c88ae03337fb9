#include "kdebug/decoder.h"

#include "base/bytes.h"
#include "base/put.h"

#include <inttypes.h>

enum { SAMPLER_KERNEL_STACK = 4, SAMPLER_USER_STACK = 8, JUST_RETURN = -2, IMAGE_COST = 64 };

static void check(struct kdebug_decoder *decoder, bool had_memory)
{
    if (UNLIKELY(!had_memory))
        kdebug_fail_memory(decoder->source);
}

/* The buffers of a pair are kept for its next use, so they are paid for when they grow. */
static NEVER_INLINE bool grow_buffer(struct kdebug_decoder *decoder, void *items_field, size_t *capacity, size_t needed,
                                     size_t item_size)
{
    return (kdebug_remember(decoder->source, MAX(needed, *capacity) * item_size, "unfinished events") &&
            array_grow(items_field, capacity, needed, item_size)) ||
           kdebug_fail_memory(decoder->source);
}

#define MAKE_ROOM(decoder, array, added)                                                                               \
    ((array)->count + (added) <= (array)->capacity ||                                                                  \
     grow_buffer(decoder, &(array)->items, &(array)->capacity, (array)->count + (added), sizeof *(array)->items))

static bool holds_string(enum kdebug_role role)
{
    return role >= ROLE_LOOKUP;
}

static void reset(struct kdebug_pair *pair, const struct kdebug_signature *signature, const tks_kdebug_record *first)
{
    pair->signature = signature;
    pair->first = *first;
    pair->text.count = pair->path_count = 0;
    pair->has_inner = pair->user.is_present = pair->kernel.is_present = false;
    pair->user.frames.count = pair->kernel.frames.count = 0;
}

static void push(struct kdebug_pair **list, struct kdebug_pair *pair)
{
    pair->next = *list;
    *list = pair;
}

static struct kdebug_pair *pop(struct kdebug_pair **list)
{
    struct kdebug_pair *pair = *list;
    *list = pair->next;
    return pair;
}

static void abandon(struct kdebug_decoder *decoder, struct kdebug_pair *pair)
{
    bool is_told = (decoder->codes->all && pair->signature->call) || pair->signature == decoder->other;
    push(is_told ? &decoder->abandoned : &decoder->spare, pair);
}

static void abandon_thread(struct kdebug_decoder *decoder, struct kdebug_thread *thread)
{
    while (thread && thread->open)
        abandon(decoder, pop(&thread->open));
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
    ARRAY(struct kdebug_pair *) pairs = {0};
    while (decoder->abandoned && ARRAY_PUSH(&pairs, decoder->abandoned))
        pop(&decoder->abandoned);
    check(decoder, !decoder->abandoned);
    ARRAY_SORT(&pairs, later_first);
    for (size_t i = 0; i < pairs.count; i++)
        push(&decoder->abandoned, pairs.items[i]);
    free(pairs.items);
}

const struct kdebug_event *kdebug_take_abandoned(struct kdebug_decoder *decoder)
{
    struct kdebug_pair *pair = pop(&decoder->abandoned);
    push(&decoder->spare, pair);
    decoder->event =
        (struct kdebug_event){.pair = pair, .process = kdebug_process_of(decoder->threads, pair->first.tid)};
    return kdebug_selects_process(decoder->threads, decoder->event.process) ? &decoder->event : NULL;
}

/* The link to the thread's open event of this id, or the list's last link. */
static struct kdebug_pair **find_open(struct kdebug_thread *thread, uint32_t debugid)
{
    struct kdebug_pair **link = &thread->open;
    while (*link && ((*link)->first.debugid ^ debugid) > 3)
        link = &(*link)->next;
    return link;
}

static struct kdebug_pair *open_with_role(const struct kdebug_thread *thread, enum kdebug_role role)
{
    struct kdebug_pair *pair = thread ? thread->open : NULL;
    while (pair && pair->signature->role != role)
        pair = pair->next;
    return pair;
}

/* Adds the record's arguments from `skipped` on, as the kernel laid them out. */
static void add_string_bytes(struct kdebug_decoder *decoder, struct kdebug_pair *pair, const tks_kdebug_record *record,
                             size_t skipped)
{
    if (pair->text.count + sizeof record->arguments > KDEBUG_MAX_STRING ||
        !MAKE_ROOM(decoder, &pair->text, sizeof record->arguments))
        return;
    for (size_t i = skipped; i < 4; i++, pair->text.count += decoder->word)
        memcpy(pair->text.items + pair->text.count, &record->arguments[i], 8);
}

static void add_first_string_bytes(struct kdebug_decoder *decoder, struct kdebug_pair *pair)
{
    enum kdebug_role role = pair->signature->role;
    add_string_bytes(decoder, pair, &pair->first, role == ROLE_LOOKUP ? 1 : role == ROLE_GLOBAL_STRING ? 2 : 0);
}

static NEVER_INLINE bool prepare_to_begin(struct kdebug_decoder *decoder, struct kdebug_thread *thread)
{
    if (!thread->busy_place && ARRAY_PUSH(&decoder->busy, thread))
        thread->busy_place = decoder->busy.count;
    if (!decoder->spare && kdebug_remember(decoder->source, sizeof *decoder->spare, "unfinished events"))
        decoder->spare = calloc(1, sizeof *decoder->spare);
    return (thread->busy_place && decoder->spare) || kdebug_fail_memory(decoder->source);
}

static void begin(struct kdebug_decoder *decoder, struct kdebug_thread *thread,
                  const struct kdebug_signature *signature, const tks_kdebug_record *record)
{
    /* A second start means that the first one's end was lost. */
    struct kdebug_pair **link = &thread->open;
    for (size_t count = 1; *link && ((*link)->first.debugid ^ record->debugid) > 3 && count < KDEBUG_MAX_OPEN; count++)
        link = &(*link)->next;
    if (*link)
        abandon(decoder, pop(link));
    if (UNLIKELY(!decoder->spare || !thread->busy_place) && !prepare_to_begin(decoder, thread))
        return;
    struct kdebug_pair *pair = pop(&decoder->spare);
    reset(pair, signature, record);
    push(signature->never_returns ? &decoder->abandoned : &thread->open, pair);
    if (holds_string(signature->role))
        add_first_string_bytes(decoder, pair);
}

static void add_path(struct kdebug_decoder *decoder, const struct kdebug_thread *thread, size_t size)
{
    for (struct kdebug_pair *call = thread ? thread->open : NULL; call; call = call->next) {
        if (!call->signature->wants_paths)
            continue;
        if (call->path_count == KDEBUG_MAX_PATHS)
            call->text.count = call->path_starts[--call->path_count];
        call->path_starts[call->path_count] = (uint32_t)call->text.count;
        call->path_count += MAKE_ROOM(decoder, &call->text, size) && ARRAY_APPEND(&call->text, decoder->string, size);
    }
}

static void end_thread(struct kdebug_decoder *decoder, uint64_t tid)
{
    struct kdebug_thread *thread = kdebug_thread_find(decoder->threads, tid);
    if (decoder->codes->all)
        abandon_thread(decoder, thread);
    if (!thread || thread->has_ended || decoder->keeps_threads)
        return;
    thread->has_ended = true;
    if (decoder->ended.count < KDEBUG_ENDED_THREADS) {
        check(decoder, ARRAY_PUSH(&decoder->ended, tid));
        return;
    }
    uint64_t *oldest = &decoder->ended.items[decoder->oldest_ended++ % KDEBUG_ENDED_THREADS];
    thread = kdebug_thread_find(decoder->threads, *oldest);
    retire(decoder, thread);
    kdebug_thread_forget(decoder->threads, thread);
    *oldest = tid;
}

static void note_loss(struct kdebug_decoder *decoder, const tks_kdebug_record *record)
{
    if (decoder->losses++ == 0)
        kdebug_warn(decoder->source, "DATA_LOST",
                    "the kernel dropped records, first at timestamp %" PRIu64 "; calls that span a loss are unreliable",
                    record->timestamp);
    if (decoder->codes->all)
        kdebug_abandon_all(decoder);
}

static void keep_inner(struct kdebug_pair *outer, const tks_kdebug_record *record)
{
    if (outer && !outer->has_inner) {
        outer->has_inner = true;
        memcpy(outer->inner, record->arguments, sizeof outer->inner);
    }
}

static void learn_stack(struct kdebug_decoder *decoder, struct kdebug_pair *sample, enum kdebug_role role,
                        const tks_kdebug_record *record)
{
    bool is_user = role == ROLE_USER_STACK || role == ROLE_USER_FRAMES;
    if (!sample || !(sample->first.arguments[0] & (is_user ? SAMPLER_USER_STACK : SAMPLER_KERNEL_STACK)))
        return;
    struct kdebug_stack *stack = is_user ? &sample->user : &sample->kernel;
    if (role == ROLE_USER_FRAMES || role == ROLE_KERNEL_FRAMES) {
        if (stack->frames.count < KDEBUG_MAX_FRAMES && MAKE_ROOM(decoder, &stack->frames, 4)) {
            memcpy(stack->frames.items + stack->frames.count, record->arguments, sizeof record->arguments);
            stack->frames.count += 4;
        }
    } else if (!stack->is_present) {
        stack->is_present = true;
        stack->stated_count = record->arguments[1];
    }
}

static void learn_image(struct kdebug_decoder *decoder, struct kdebug_thread *thread, enum kdebug_role role,
                        const uint64_t *arguments)
{
    struct kdebug_images *images = &decoder->images;
    int32_t pid = role == ROLE_MAP_CACHE ? KDEBUG_NO_PID : kdebug_pid(thread->process);
    /* pykdebugparser's stacks know the shared cache only from a launch. */
    if (role == ROLE_MAP_CACHE && !decoder->codes->all && !open_with_role(thread, ROLE_LAUNCH))
        return;
    if (role == ROLE_UNMAP_IMAGE) {
        kdebug_images_remove(images, pid, arguments[2], arguments);
    } else if (role == ROLE_IMAGE_PATH) {
        const char *path = kdebug_strings_get(&decoder->strings, arguments[1]);
        check(decoder, kdebug_remember(decoder->source, strlen(path), "images") &&
                           kdebug_images_set_path(images, pid, thread->mapped, path));
    } else {
        thread->mapped = arguments[2];
        check(decoder, kdebug_remember(decoder->source, IMAGE_COST, "images") &&
                           kdebug_images_add(images, pid, arguments[2], arguments));
    }
}

/* The process whose name the thread tells next. */
static struct kdebug_process *announce(struct kdebug_decoder *decoder, int32_t pid)
{
    struct kdebug_process *process = pid == KDEBUG_NO_PID ? NULL : kdebug_process(decoder->threads, pid);
    check(decoder, process || pid == KDEBUG_NO_PID);
    return process;
}

static void name_process(struct kdebug_decoder *decoder, struct kdebug_process **announced)
{
    check(decoder, !*announced || kdebug_process_rename(decoder->threads, *announced, decoder->string));
    *announced = NULL;
}

static void learn(struct kdebug_decoder *decoder, struct kdebug_thread *thread, struct kdebug_pair *pair)
{
    const tks_kdebug_record *record = &pair->first;
    const uint64_t *arguments = record->arguments;
    enum kdebug_role role = pair->signature->role;
    size_t string_size = 0;
    if (role == ROLE_NEW_THREAD_PROCESS || role == ROLE_EXEC_NAME)
        add_first_string_bytes(decoder, pair);
    if (holds_string(role) || pair->text.count > 0) {
        char *end =
            pair->text.count ? put_escaped(decoder->string, pair->text.items, pair->text.count, "") : decoder->string;
        *end = '\0';
        string_size = (size_t)(end + 1 - decoder->string);
    }
    switch (role) {
    case ROLE_LOOKUP:
        add_path(decoder, thread, string_size);
        break;
    case ROLE_GLOBAL_STRING:
        check(decoder, !decoder->string[0] || kdebug_strings_set(&decoder->strings, arguments[1], decoder->string));
        break;
    case ROLE_THREAD_NAME:
        check(decoder, kdebug_thread_rename(decoder->threads, thread, decoder->string));
        break;
    case ROLE_NEW_THREAD:
        check(decoder, kdebug_thread_join(decoder->threads, arguments[0], (int32_t)arguments[1]));
        thread->spawned = announce(decoder, (int32_t)arguments[1]);
        break;
    case ROLE_EXEC:
        kdebug_images_clear(&decoder->images, (int32_t)arguments[0]);
        thread->execed = announce(decoder, (int32_t)arguments[0]);
        break;
    case ROLE_NEW_THREAD_PROCESS:
    case ROLE_EXEC_NAME:
        name_process(decoder, role == ROLE_EXEC_NAME ? &thread->execed : &thread->spawned);
        break;
    case ROLE_THREAD_PID:
        check(decoder, kdebug_thread_join(decoder->threads, record->tid, (int32_t)arguments[0]));
        break;
    case ROLE_THREAD_END:
        end_thread(decoder, arguments[0]);
        break;
    case ROLE_LOST_EVENTS:
        note_loss(decoder, record);
        break;
    case ROLE_FAULT_ADDRESS:
        keep_inner(open_with_role(thread, ROLE_FAULT), record);
        break;
    case ROLE_SAMPLED_THREAD:
        check(decoder, kdebug_thread_join(decoder->threads, arguments[1], (int32_t)arguments[0]));
        keep_inner(open_with_role(thread, ROLE_SAMPLE), record);
        break;
    case ROLE_USER_STACK:
    case ROLE_USER_FRAMES:
    case ROLE_KERNEL_STACK:
    case ROLE_KERNEL_FRAMES:
        learn_stack(decoder, open_with_role(thread, ROLE_SAMPLE), role, record);
        break;
    case ROLE_MAP_IMAGE:
    case ROLE_MAP_CACHE:
    case ROLE_IMAGE_PATH:
    case ROLE_UNMAP_IMAGE:
        if (decoder->tracks_images)
            learn_image(decoder, thread, role, arguments);
        break;
    default:
        break;
    }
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
            push(&decoder->spare, pop(link));
            return pair;
        }
        /* Older kernels write a short name as one record without function bits. */
        if (pair || function == TKS_KDEBUG_END || role == ROLE_LOOKUP || role == ROLE_GLOBAL_STRING)
            return NULL;
    }
    reset(&decoder->single, signature, record);
    if (holds_string(role))
        add_first_string_bytes(decoder, &decoder->single);
    return &decoder->single;
}

static const struct kdebug_signature *improvise(struct kdebug_decoder *decoder, uint32_t debugid)
{
    bool had_memory = true;
    const struct kdebug_signature *call = kdebug_improvise_call(decoder->codes, debugid, &had_memory);
    check(decoder, had_memory);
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
        learn(decoder, thread, pair);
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
        if (!signature && !(signature = improvise(decoder, record->debugid)))
            continue;
        struct kdebug_thread *thread = kdebug_thread(decoder->threads, record->tid);
        if (thread)
            event = decode(decoder, thread, signature, record);
        else
            check(decoder, false);
    }
    *next = record;
    return event;
}

static void free_buffers(struct kdebug_pair *pair)
{
    free(pair->text.items);
    free(pair->user.frames.items);
    free(pair->kernel.frames.items);
}

void kdebug_decoder_free(struct kdebug_decoder *decoder)
{
    retire_all(decoder);
    while (decoder->abandoned || decoder->spare) {
        struct kdebug_pair *pair = pop(decoder->abandoned ? &decoder->abandoned : &decoder->spare);
        free_buffers(pair);
        free(pair);
    }
    free_buffers(&decoder->single);
    free(decoder->busy.items);
    free(decoder->ended.items);
    free(decoder->frames.items);
    kdebug_strings_free(&decoder->strings);
    kdebug_images_free(&decoder->images);
}

uint64_t kdebug_sampled_tid(const struct kdebug_event *event)
{
    return event->pair->has_inner ? event->pair->inner[1] : event->pair->first.tid;
}

int32_t kdebug_sampled_pid(const struct kdebug_event *event)
{
    return event->pair->has_inner ? (int32_t)event->pair->inner[0] : kdebug_pid(event->process);
}

bool kdebug_resolve_stack(struct kdebug_decoder *decoder, const struct kdebug_event *event)
{
    const struct kdebug_pair *pair = event->pair;
    bool with_kernel = decoder->codes->all && pair->kernel.is_present;
    size_t in_kernel = with_kernel ? kdebug_frame_count(&pair->kernel) : 0;
    size_t count = in_kernel + kdebug_frame_count(&pair->user);
    decoder->frames.count = 0;
    if (!with_kernel && !pair->user.is_present)
        return false;
    if (!ARRAY_RESERVE(&decoder->frames, count))
        return kdebug_fail_memory(decoder->source);
    for (size_t i = 0; i < count; i++) {
        tks_kdebug_frame frame = {.in_kernel = i < in_kernel};
        frame.address = frame.in_kernel ? pair->kernel.frames.items[i] : pair->user.frames.items[i - in_kernel];
        const struct kdebug_image *image =
            frame.in_kernel ? NULL : kdebug_images_find(&decoder->images, kdebug_sampled_pid(event), frame.address);
        if (image) {
            frame.has_image = true;
            frame.offset = frame.address - image->address;
            memcpy(frame.uuid, image->uuid, sizeof frame.uuid);
        }
        decoder->frames.items[decoder->frames.count++] = frame;
    }
    return true;
}

int32_t kdebug_call_error(const struct kdebug_event *event)
{
    const struct kdebug_signature *signature = event->pair->signature;
    if (!event->last || !signature->call)
        return 0;
    int32_t value = (int32_t)event->last->arguments[0];
    if (signature->role == ROLE_BSD_CALL)
        return value == JUST_RETURN ? 0 : value;
    bool gives_a_value = signature->result->form != FORM_END && signature->result->form != FORM_ENUM;
    return gives_a_value ? 0 : value;
}
