#include "gpu/read/why_contained_is_empty.h"

#include "base/text.h"

static bool is_cut_or_damaged(const struct att_summary *summary)
{
    for (size_t i = 0; i < summary->warnings.list.count; i++)
        if (!text_equal(summary->warnings.list.items[i]->code, "GUESSED") &&
            !text_equal(summary->warnings.list.items[i]->code, "NO_CODE"))
            return true;
    return false;
}

static size_t count_engines_without_instructions(const struct att_capture *capture)
{
    size_t count = 0;
    for (size_t i = 0; i < capture->engines.count; i++)
        count += capture->engines.items[i].files->contained->omits_instructions;
    return count;
}

const char *att_why_contained_is_empty(struct att_summary *summary, const struct att_capture *capture)
{
    const char *advice = att_capture_contained(capture)->container->recorder->for_instructions;
    size_t omitting = count_engines_without_instructions(capture);
    if (!summary->info.usable)
        return "The streams hold only zeros: the GPU wrote no trace.";
    if (omitting == capture->engines.count)
        return arena_format(&summary->arena,
                            "Instruction tracing was off on every engine, so only the starts and ends of waves were "
                            "recorded. To get instructions, %s.",
                            advice);
    if (is_cut_or_damaged(summary))
        return "What could be read of the capture has no record. The warnings say what is wrong with it.";
    if (omitting > 0)
        return arena_format(&summary->arena,
                            "Instruction tracing was off on %zu of %zu engines, and on the others no wave ran where "
                            "instructions are recorded. Give the kernel a larger grid, or %s.",
                            omitting, capture->engines.count, advice);
    if (summary->info.waves > 0)
        return arena_format(&summary->arena,
                            "Waves ran on the traced CU, but none of their instructions were recorded. Unless the "
                            "kernel is empty, %s.",
                            advice);
    return "Only one CU or SIMD of each engine records instructions, and no wave ran on that one. Give the kernel a "
           "larger grid, so that it fills every CU.";
}
