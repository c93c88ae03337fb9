#include "apple/events/learn.h"

#include "apple/events/pairs.h"
#include "base/bytes.h"

#include <inttypes.h>

enum { SAMPLER_KERNEL_STACK = 4, SAMPLER_USER_STACK = 8, IMAGE_COST = 64 };

static void check_memory(struct kdebug_decoder *decoder, bool had_memory)
{
    if (UNLIKELY(!had_memory))
        kdebug_fail_memory(decoder->source);
}

static struct kdebug_pair *open_with_role(const struct kdebug_thread *thread, enum kdebug_role role)
{
    struct kdebug_pair *pair = thread ? thread->open : NULL;
    while (pair && pair->signature->role != role)
        pair = pair->next;
    return pair;
}

static void add_path(struct kdebug_decoder *decoder, const struct kdebug_thread *thread)
{
    size_t size = strlen(decoder->string) + 1;
    for (struct kdebug_pair *call = thread ? thread->open : NULL; call; call = call->next) {
        if (!call->signature->wants_paths)
            continue;
        if (call->path_count == KDEBUG_MAX_PATHS)
            call->text.count = call->path_starts[--call->path_count];
        call->path_starts[call->path_count] = (uint32_t)call->text.count;
        if (KDEBUG_MAKE_ROOM(decoder, &call->text, size) && ARRAY_APPEND(&call->text, decoder->string, size))
            call->path_count++;
    }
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
        if (stack->frames.count < KDEBUG_MAX_FRAMES && KDEBUG_MAKE_ROOM(decoder, &stack->frames, 4)) {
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
        if (kdebug_remember(decoder->source, strlen(path), "images"))
            check_memory(decoder, kdebug_images_set_path(images, pid, thread->mapped, path));
    } else {
        thread->mapped = arguments[2];
        if (kdebug_remember(decoder->source, IMAGE_COST, "images"))
            check_memory(decoder, kdebug_images_add(images, pid, arguments[2], arguments));
    }
}

/* The process whose name the thread tells next. */
static struct kdebug_process *announce(struct kdebug_decoder *decoder, int32_t pid)
{
    if (pid == KDEBUG_NO_PID)
        return NULL;
    struct kdebug_process *process = kdebug_process(decoder->threads, pid);
    check_memory(decoder, process != NULL);
    return process;
}

static void name_process(struct kdebug_decoder *decoder, struct kdebug_process **announced)
{
    if (*announced)
        check_memory(decoder, kdebug_process_rename(decoder->threads, *announced, decoder->string));
    *announced = NULL;
}

void kdebug_learn(struct kdebug_decoder *decoder, struct kdebug_thread *thread, struct kdebug_pair *pair)
{
    const tks_kdebug_record *record = &pair->first;
    const uint64_t *arguments = record->arguments;
    enum kdebug_role role = pair->signature->role;

    switch (role) {
    case ROLE_LOOKUP:
        add_path(decoder, thread);
        break;
    case ROLE_GLOBAL_STRING:
        if (decoder->string[0])
            check_memory(decoder, kdebug_strings_set(&decoder->strings, arguments[1], decoder->string));
        break;
    case ROLE_THREAD_NAME:
        check_memory(decoder, kdebug_thread_rename(decoder->threads, thread, decoder->string));
        break;
    case ROLE_NEW_THREAD:
        check_memory(decoder, kdebug_thread_join(decoder->threads, arguments[0], (int32_t)arguments[1]));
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
        check_memory(decoder, kdebug_thread_join(decoder->threads, record->tid, (int32_t)arguments[0]));
        break;
    case ROLE_THREAD_END:
        kdebug_end_thread(decoder, arguments[0]);
        break;
    case ROLE_LOST_EVENTS:
        note_loss(decoder, record);
        break;
    case ROLE_FAULT_ADDRESS:
        keep_inner(open_with_role(thread, ROLE_FAULT), record);
        break;
    case ROLE_SAMPLED_THREAD:
        check_memory(decoder, kdebug_thread_join(decoder->threads, arguments[1], (int32_t)arguments[0]));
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
