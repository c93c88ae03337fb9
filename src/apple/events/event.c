/* What can be asked of a finished event. */
#include "apple/events/decoder.h"

#include <string.h>

enum { JUST_RETURN = -2 };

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

bool kdebug_resolve_frames(struct kdebug_decoder *decoder, const struct kdebug_event *event)
{
    decoder->has_user_extra = false;
    if (!kdebug_resolve_stack(decoder, event))
        return false;
    tks_kdebug_frame *frames = decoder->frames.items;
    size_t in_kernel = 0;
    while (in_kernel < decoder->frames.count && frames[in_kernel].in_kernel)
        in_kernel++;
    /* A stack of one word is a pc or a continuation. One that lost records has lost its last word with them. */
    const struct kdebug_stack *user = &event->pair->user, *kernel = &event->pair->kernel;
    if (decoder->frames.count - in_kernel > 1 && user->stated_count <= user->frames.count) {
        decoder->has_user_extra = true;
        decoder->user_extra = frames[--decoder->frames.count];
    }
    if (in_kernel > 1 && kernel->stated_count <= kernel->frames.count) {
        memmove(&frames[in_kernel - 1], &frames[in_kernel], (decoder->frames.count - in_kernel) * sizeof *frames);
        decoder->frames.count--;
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
