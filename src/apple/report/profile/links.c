#include "apple/report/profile/links.h"

void lead_to_samples(struct page_block *block, const struct apple_profile *profile)
{
    /* What CPU Trace recorded has a flame graph, and no call tree. */
    block->tab = profile->lacks_times ? "CPU Trace" : "Call tree";
    block->link = (struct page_link){profile, .item = APPLE_LINK_SAMPLES};
}

void lead_to_function(struct page_block *block, const struct apple_profile *profile, const struct apple_frame *frame,
                      uint64_t own)
{
    lead_to_samples(block, profile);
    if (frame)
        block->link = (struct page_link){frame->function, .item = own > 0 ? APPLE_LINK_FUNCTION : APPLE_LINK_CALLER};
}

void lead_to_process(struct page_block *block, const struct apple_profile *profile,
                     const struct kdebug_process *process)
{
    lead_to_samples(block, profile);
    block->link = (struct page_link){process, .item = APPLE_LINK_PROCESS};
}
