#include "apple/report/profile/wording.h"

#include "apple/analysis/appearance.h"
#include "apple/analysis/figures.h"
#include "apple/instruments/items.h"
#include "base/text.h"
#include "os/folder.h"

enum { NAME_START = 48, NAME_END = 40 };
static const double least_unnamed_share = 0.1;

const char *page_duration(struct page *page, int64_t nanoseconds)
{
    uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    return page_format(page, "%s%s", nanoseconds < 0 ? "-" : "", kdebug_duration_text(size).text);
}

const char *page_weight(struct page *page, enum profile_unit unit, uint64_t weight)
{
    if (unit == PROFILE_NANOSECONDS)
        return page_duration(page, (int64_t)weight);
    const char *name = unit == PROFILE_SAMPLES && weight == 1 ? "sample" : profile_unit_name(unit);
    return page_format(page, "%s %s", page_number(page, (int64_t)weight), name);
}

const char *page_share(struct page *page, uint64_t part, uint64_t whole)
{
    return page_format(page, "%s", kdebug_share_text(part, whole).text);
}

static size_t at_character(const char *text, size_t offset)
{
    while ((text[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

const char *page_function(struct page *page, const struct apple_frame *frame)
{
    const char *name = frame ? frame->function->name : "(no stack)";
    size_t length = strlen(name);
    if (length <= NAME_START + NAME_END + strlen("..."))
        return name;
    /* Of a C++ function, the parameters tell least. */
    const char *parameters = strchr(name + 1, '(');
    size_t before = parameters && !text_starts(parameters, "(anonymous") ? (size_t)(parameters - name) : length;
    if (before <= NAME_START + NAME_END)
        return page_format(page, "%.*s(...)", (int)before, name);
    size_t end = at_character(name, before - NAME_END);
    return page_format(page, "%.*s...%.*s", (int)at_character(name, NAME_START), name, (int)(before - end), name + end);
}

const char *process_label(const struct kdebug_process *process)
{
    return process ? process->label : "unknown process";
}

const char *page_thread(struct page *page, const struct kdebug_thread *thread)
{
    if (!thread)
        return "unknown thread";
    return page_format(page, "%s of %s", kdebug_thread_title(thread).text, process_label(thread->process));
}

const char *page_line(struct page *page, const struct apple_frame *frame)
{
    return frame && frame->file ? page_format(page, "%s:%u", path_name(frame->file), (unsigned)frame->line) : "";
}

const char *page_title_of(struct page *page, const struct activity *activity)
{
    const char *run = activity->recording ? page_format(page, ", run %u", (unsigned)activity->recording->run) : "";
    return page_format(page, "%s%s%s", activity->name, run, activity->is_synthetic ? " (synthetic)" : "");
}

uint64_t named_weight(const struct apple_profile *profile)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct apple_stack *stack = profile->namer->stacks.items[profile->samples.items[i].stack];
        if (stack->depth > 0 && stack->frames[0]->function->is_named)
            weight += profile->samples.items[i].weight;
    }
    return weight;
}

void page_profile_caveats(struct page *page, const struct activity *activity)
{
    const struct apple_profile *profile = &activity->profile;
    uint64_t unnamed = profile->weight - named_weight(profile);
    if (unnamed > 0 && (double)unnamed >= least_unnamed_share * (double)profile->weight)
        page_add(page, PAGE_TEXT,
                 "%s of the profile is in code without a name. --symbols DIR names it from the Mach-O files and dSYMs "
                 "in that folder.",
                 page_share(page, unnamed, profile->weight));
    if (activity->namer->swift_symbols > 0)
        page_add(page, PAGE_TEXT,
                 "Swift's names stay mangled without its runtime. Set TICKSCOPE_SWIFT to the path of libswiftCore.");
    if (profile->lacks_times)
        page_add(page, PAGE_TEXT, "The profile is that of CPU Trace. %s", CPU_TRACE_CAVEAT);
    if (activity->recording && recording_table(activity->recording, PROCESSOR_TRACE_TABLE))
        page_add(page, PAGE_TEXT, "%s", PROCESSOR_TRACE_CAVEAT);
}

const char *why_no_samples(const struct activity *activity)
{
    if (activity->recording)
        return "The run has no samples. `tickscope info` lists its tables, and `tickscope explain` sums them up.";
    return "The trace has no sample with a stack, and no CPU Trace.";
}

void write_activity_head(struct json_writer *json, const struct activity *activity)
{
    const struct apple_profile *profile = &activity->profile;
    jw_string(json, "kind", activity->recording ? "instruments" : "kdebug");
    jw_string(json, "path", activity->name);
    jw_known(json, "run", activity->recording ? (int64_t)activity->recording->run : -1);
    jw_bool(json, "synthetic", activity->is_synthetic);
    jw_known(json, "duration_ns", activity->duration > 0 ? activity->duration : -1);
    jw_u64(json, "samples", profile->samples.count);
    jw_string(json, "unit", profile_unit_name(profile->unit));
    jw_u64(json, "weight", profile->weight);
    jw_u64(json, "waiting_weight", profile->waiting_weight);
    jw_known(json, "sampled_ns", profile->unit == PROFILE_NANOSECONDS ? (int64_t)profile->weight : -1);
}

void write_process_members(struct json_writer *json, const struct kdebug_process *process)
{
    jw_known(json, "pid", kdebug_pid(process));
    jw_string(json, "process", process && process->name[0] ? process->name : NULL);
}

void write_thread_members(struct json_writer *json, const struct kdebug_thread *thread)
{
    if (thread)
        jw_u64(json, "tid", thread->tid);
    else
        jw_string(json, "tid", NULL);
    jw_string(json, "thread", thread ? thread->name : NULL);
}

void write_function_members(struct json_writer *json, const struct apple_frame *frame)
{
    jw_string(json, "function", frame ? frame->function->name : NULL);
    jw_string(json, "image", frame && frame->function->image[0] ? frame->function->image : NULL);
}
