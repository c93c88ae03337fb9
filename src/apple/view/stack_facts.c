#include "apple/view/stack_facts.h"

#include "os/folder.h"

#include <limits.h>

void describe_stack(const char *name, const struct apple_stack *stack, size_t most_frames,
                    struct model_details *details)
{
    /* Where frames are left out, so are the ends of very long names. */
    int most_letters = most_frames == ALL_FRAMES ? INT_MAX : 200;
    for (size_t i = 0; i < MIN(stack->depth, most_frames); i++) {
        const struct apple_frame *frame = stack->frames[i];
        if (frame->file)
            model_detail(details, i == 0 ? name : "", "%.*s (%s:%u)", most_letters, frame->function->name,
                         path_name(frame->file), (unsigned)frame->line);
        else
            model_detail(details, i == 0 ? name : "", "%.*s", most_letters, frame->function->name);
    }
    if (stack->depth > most_frames)
        model_detail(details, "", "and %zu more", stack->depth - most_frames);
}
