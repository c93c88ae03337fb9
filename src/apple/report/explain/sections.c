/* The parts of `explain`'s text, which are also the buttons of the viewer's Explain tab. */
#include "apple/report/explain/explanation.h"

enum { DEFAULT_FINDINGS = 5, DEFAULT_ROWS = 10, OUTLINE_LINES = 8, MAX_OUTLINE_LINES = 40, PHASE_LINES = 4 };

static size_t rows_of(size_t count, size_t top)
{
    return MIN(count, top ? top : DEFAULT_ROWS);
}

struct page_block *apple_lead_to(struct page_block *block, const struct apple_explanation *explanation,
                                 struct activity_place place)
{
    if (place.thread || place.end > 0)
        block->link = (struct page_link){place.thread ? (const void *)place.thread : explanation,
                                         .item = APPLE_LINK_PLACE, .begin = place.start, .end = place.end};
    else if (explanation->running.weight > 0)
        lead_to_samples(block, &explanation->activity->profile);
    return block;
}

size_t count_scheduled(const struct activity *activity)
{
    const struct total_list *cpu = &activity->cpu;
    size_t count = 0;
    while (count < cpu->list.count && ((const struct thread_total *)cpu->list.items[count])->cpu_time > 0)
        count++;
    return count;
}

static void add_outline(struct page *page, struct weighed_stacks *weighed, enum profile_unit unit, size_t lines,
                        unsigned indent)
{
    call_highlights highlights = {0};
    page->failed |= !profile_highlights(weighed, lines, &highlights);
    for (size_t i = 0; i < highlights.count; i++) {
        const struct call_highlight *line = &highlights.items[i];
        const char *image = line->frame->function->is_named ? line->frame->function->image : "";
        page_add(page, PAGE_CODE, "%10s  %*s%s%s%s%s", page_weight(page, unit, line->total), 2 * (int)line->indent, "",
                 page_function(page, line->frame), image[0] ? " (" : "", image, image[0] ? ")" : "")
            ->indent = indent;
    }
    free(highlights.items);
}

/* Adds nothing if the scope has no samples. */
static void add_what_ran(struct page *page, const struct apple_explanation *explanation, struct profile_scope scope,
                         const char *subject, size_t lines)
{
    const struct apple_profile *profile = &explanation->activity->profile;
    struct weighed_stacks weighed = {0};
    page->failed |= !profile->lacks_times && !profile_weigh(profile, scope, &weighed);
    if (weighed.count > 0) {
        page_add(page, PAGE_TEXT, "%s, of %s sampled:", subject, page_weight(page, profile->unit, weighed.weight))
            ->indent = 1;
        add_outline(page, &weighed, profile->unit, lines, 1);
    }
    weighed_stacks_free(&weighed);
}

void page_apple_finding_title(struct page *page, const struct apple_explanation *explanation, size_t index)
{
    const struct apple_finding *finding = &explanation->findings.items[index];
    const char *severity = apple_severities[finding->severity];
    struct page_block *title = page_add(page, PAGE_FINDING, "%zu. %s (%s)", index + 1, finding->title, severity);
    title->tone = severity;
    apple_lead_to(title, explanation, finding->place);
}

const char *why_no_findings(struct page *page, const struct apple_explanation *explanation)
{
    const struct activity *activity = explanation->activity;
    uint64_t samples = explanation->running.count;
    /* The rules know code by its name. */
    bool is_mostly_named = named_weight(&activity->profile) >= activity->profile.weight / 2;
    if (can_judge_samples(explanation))
        return is_mostly_named ? "Nothing stands out."
                               : "No verdict on CPU time: most of it is in code without a name.";
    if (samples > 0 && activity->profile.unit == PROFILE_SAMPLES)
        return "No verdict on CPU time: the trace does not say how often it took its samples.";
    if (samples > 0)
        return page_format(page,
                           "No verdict on CPU time: that needs %d samples of running threads, and the trace has %s.",
                           LEAST_SAMPLES, page_number(page, (int64_t)samples));
    if (activity->cpu.list.count > 0 || activity->calls.list.count > 0 || activity->disk.list.count > 0)
        return "Nothing stands out, but the trace has no samples that would show what code ran.";
    return "No verdict: the trace has no samples of running threads, context switches, system calls or disk I/O.";
}

static bool add_findings(struct page *page, struct apple_explanation *explanation, size_t top)
{
    size_t count = explanation->findings.count, shown = MIN(count, top ? top : DEFAULT_FINDINGS);
    page_add(page, PAGE_HEADING, "Findings");
    if (count == 0)
        page_add(page, PAGE_TEXT, "%s", why_no_findings(page, explanation));
    for (size_t i = 0; i < shown; i++) {
        const struct apple_finding *finding = &explanation->findings.items[i];
        page_apple_finding_title(page, explanation, i);
        page_add(page, PAGE_TEXT, "%s", finding->detail)->indent = 1;
        if (finding->has_scope)
            add_what_ran(page, explanation, finding->scope,
                         finding->scope.states == SCOPE_WAITING ? "Where it waited" : "What ran", OUTLINE_LINES);
        page_add(page, PAGE_TEXT, "Try: %s", finding->advice)->indent = 1;
    }
    page_rest(page, shown, count);
    return true;
}

static void add_functions(struct page *page, struct apple_explanation *explanation, size_t top)
{
    enum profile_unit unit = explanation->activity->profile.unit;
    uint64_t whole = explanation->running.weight;
    page_add(page, PAGE_TEXT, "Running threads have %s. The main branches, each with all that it calls:",
             page_weight(page, unit, whole));
    add_outline(page, &explanation->running, unit, MIN(rows_of(SIZE_MAX, top), MAX_OUTLINE_LINES), 0);
    page_add(page, PAGE_TEXT, "The functions with most of their own:");
    page_table(page, "rrrll", "Own\tShare\tTotal\tImage\tFunction");
    size_t count;
    PARTITION_POINT(count, explanation->functions.rows.count, i, explanation->functions.rows.items[i]->own > 0);
    for (size_t i = 0; i < rows_of(count, top); i++) {
        const struct ranked_row *row = explanation->functions.rows.items[i];
        struct page_block *block =
            page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s", page_weight(page, unit, row->own),
                     page_share(page, row->own, whole), page_weight(page, unit, row->total),
                     row->frame ? row->frame->function->image : "", page_function(page, row->frame));
        block->bar = (double)row->own;
        lead_to_function(block, &explanation->activity->profile, row->frame, row->own);
    }
    page_rest(page, rows_of(count, top), count);
}

static bool add_cpu_time(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const struct total_list *cpu = &explanation->activity->cpu;
    size_t scheduled = count_scheduled(explanation->activity);
    if (explanation->running.weight == 0 && scheduled == 0)
        return false;
    page_add(page, PAGE_HEADING, "Where CPU time goes");
    /* More would push the functions out of sight. */
    page_cpu_owners(page, explanation, top == SIZE_MAX ? top : rows_of(DEFAULT_ROWS, top));
    if (explanation->running.weight > 0)
        add_functions(page, explanation, top);
    if (explanation->running.weight > 0 && explanation->activity->profile.unit == PROFILE_SAMPLES)
        page_add(page, PAGE_TEXT, SAMPLES_MAY_NOT_BE_TIME);
    if (scheduled == 0)
        return true;
    page_table(page, "rl", "On a core\tThread");
    for (size_t i = 0; i < rows_of(scheduled, top); i++) {
        const struct thread_total *total = cpu->list.items[i];
        apple_lead_to(
            page_add(page, PAGE_ROW, "%s\t%s", page_duration(page, total->cpu_time), page_thread(page, total->thread)),
            explanation, total->active)
            ->bar = (double)total->cpu_time;
    }
    page_rest(page, rows_of(scheduled, top), scheduled);
    return true;
}

static bool add_launch(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const struct launch *launch = &explanation->launch;
    if (launch->phases.count == 0)
        return false;
    size_t shown = MIN(launch->phases.count, MAX(top, (size_t)2 * DEFAULT_ROWS));
    page_add(page, PAGE_HEADING, "The launch of %s", process_label(launch->phases.items[0]->process));
    if (!launch->is_complete)
        page_add(page, PAGE_TEXT,
                 "The trace never tells of a first frame on screen, as is usual for a program without windows. So the "
                 "end of the launch is not known.");
    page_table(page, "rrl", "Start\tLength\tPhase");
    for (size_t i = 0; i < shown; i++) {
        const struct activity_phase *phase = launch->phases.items[i];
        apple_lead_to(page_add(page, PAGE_ROW, "%s\t%s\t%s", page_duration(page, phase->place.start),
                               page_duration(page, place_length(phase->place)), phase->name),
                      explanation, phase->place)
            ->bar = (double)place_length(phase->place);
    }
    page_rest(page, shown, launch->phases.count);
    for (size_t i = 0; i < shown - (!launch->is_complete && shown == launch->phases.count); i++) {
        const struct activity_phase *phase = launch->phases.items[i];
        add_what_ran(page, explanation, scope_of_place(phase->place, phase->process),
                     page_format(page, "In \"%s\"", phase->name), PHASE_LINES);
    }
    return true;
}

/* What it waited in, or the function that tells best what it did. */
static const char *cause_of(struct page *page, const struct apple_explanation *explanation,
                            const struct stretch *stretch)
{
    if (stretch->kind == STRETCH_BLOCKED) {
        const char *call = stretch->call_text ? stretch->call_text : stretch->call;
        if (!call)
            call = stretch->stack && stretch->stack->depth > 0 ? page_function(page, stretch->stack->frames[0])
                                                               : "not known";
        return stretch->waker ? page_format(page, "%s; woken by %s", call, page_thread(page, stretch->waker)) : call;
    }
    struct weighed_stacks weighed;
    call_highlights highlights = {0};
    page->failed |= !profile_weigh(&explanation->activity->profile, scope_of_place(stretch->place, NULL), &weighed) ||
                    !profile_highlights(&weighed, PHASE_LINES, &highlights);
    const struct apple_frame *frame = NULL;
    for (size_t i = 0; i < highlights.count && highlights.items[i].indent == i; i++)
        if (!frame || 2 * highlights.items[i].total >= weighed.weight)
            frame = highlights.items[i].frame;
    weighed_stacks_free(&weighed);
    free(highlights.items);
    return frame ? page_function(page, frame) : "not known";
}

static bool add_stretches(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const struct activity *activity = explanation->activity;
    size_t shown = rows_of(activity->stretches.count, top);
    if (shown == 0)
        return false;
    page_add(page, PAGE_HEADING, "When a main thread was busy or blocked");
    page_table(page, "rrlll", "Start\tLength\tState\tThread\tIn");
    bool has_guess = false;
    for (size_t i = 0; i < shown; i++) {
        const struct stretch *stretch = &activity->stretches.items[i];
        has_guess |= stretch->is_guessed;
        apple_lead_to(page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s%s\t%s", page_duration(page, stretch->place.start),
                               page_duration(page, place_length(stretch->place)),
                               stretch->kind == STRETCH_BUSY ? "busy" : "blocked", stretch->is_guessed ? "? " : "",
                               page_thread(page, stretch->place.thread), cause_of(page, explanation, stretch)),
                      explanation, stretch->place)
            ->bar = (double)place_length(stretch->place);
    }
    page_rest(page, shown, activity->stretches.count);
    if (has_guess)
        page_add(page, PAGE_TEXT,
                 "A thread with a ? is a guess at the main thread: the oldest of its process that the trace has.");
    if (activity->cpu.list.count == 0 && activity->calls.list.count == 0 && activity->profile.waiting_weight == 0)
        page_add(page, PAGE_TEXT,
                 "When it was blocked is not known: the trace has only the samples of running threads.");
    return true;
}

static bool add_wakes(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const struct total_list *wakes = &explanation->activity->wakes;
    if (wakes->list.count == 0)
        return false;
    page_add(page, PAGE_HEADING, "Who woke whom");
    page_table(page, "rrrll", "Times\tMean delay\tLongest\tWaker\tWoken");
    for (size_t i = 0; i < rows_of(wakes->list.count, top); i++) {
        const struct wake_total *total = wakes->list.items[i];
        const char *mean = total->answered ? page_duration(page, total->delay / (int64_t)total->answered) : "-";
        apple_lead_to(page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s", page_number(page, (int64_t)total->count), mean,
                               total->answered ? page_duration(page, place_length(total->longest)) : "-",
                               page_thread(page, total->waker), page_thread(page, total->woken)),
                      explanation, total->longest)
            ->bar = (double)total->count;
    }
    page_rest(page, rows_of(wakes->list.count, top), wakes->list.count);
    page_add(page, PAGE_TEXT,
             "The delay lasts until the woken thread has a core. An interrupt wakes from whichever thread it meets.");
    return true;
}

static double working_time(const void *calls, size_t index)
{
    const struct call_total *total = ((void *const *)calls)[index];
    return is_waiting_call(total->name) ? 0 : (double)total->time + 1;
}

const uint32_t *page_rank_calls(struct page *page, const struct activity *activity, size_t *count)
{
    return page_rank(page, activity->calls.list.count, working_time, (const void *)activity->calls.list.items, count);
}

static void add_failures(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const struct total_list *failures = &explanation->activity->failures;
    page_add(page, PAGE_HEADING, "Failing system calls");
    page_table(page, "rllll", "Times\tCall\tError\tProcess\tThe first");
    for (size_t i = 0; i < rows_of(failures->list.count, top); i++) {
        const struct call_total *total = failures->list.items[i];
        apple_lead_to(page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s", page_number(page, (int64_t)total->count),
                               total->name, page_error_name(page, total), process_label(total->process),
                               total->example ? total->example : ""),
                      explanation, total->longest)
            ->bar = (double)total->count;
    }
    page_rest(page, rows_of(failures->list.count, top), failures->list.count);
}

static bool add_calls(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const struct total_list *calls = &explanation->activity->calls;
    if (calls->list.count == 0)
        return false;
    size_t count;
    const uint32_t *order = page_rank_calls(page, explanation->activity, &count);
    page_add(page, PAGE_HEADING, "Slow system calls");
    page_table(page, "rrrlll", "Time\tCalls\tLongest\tCall\tProcess\tThe longest");
    for (size_t i = 0; i < rows_of(count, top); i++) {
        const struct call_total *total = calls->list.items[order[i]];
        apple_lead_to(page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s\t%s", page_duration(page, total->time),
                               page_number(page, (int64_t)total->count),
                               page_duration(page, place_length(total->longest)), total->name,
                               process_label(total->process), total->example ? total->example : ""),
                      explanation, total->longest)
            ->bar = (double)total->time;
    }
    page_rest(page, rows_of(count, top), count);
    if (count < calls->list.count)
        page_add(page, PAGE_TEXT, "Calls that are made only to wait, such as mach_msg and kevent, are left out.");
    if (explanation->activity->failures.list.count > 0)
        add_failures(page, explanation, top);
    return true;
}

static bool add_disk(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const struct total_list *disk = &explanation->activity->disk;
    if (disk->list.count == 0)
        return false;
    page_add(page, PAGE_HEADING, "Disk I/O");
    page_table(page, "rrrrrll", "Reads\tBytes read\tWrites\tBytes written\tTime\tProcess\tFile");
    for (size_t i = 0; i < rows_of(disk->list.count, top); i++) {
        const struct disk_total *total = disk->list.items[i];
        apple_lead_to(page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s\t%s\t%s", page_number(page, (int64_t)total->reads),
                               page_number(page, (int64_t)total->read_bytes), page_number(page, (int64_t)total->writes),
                               page_number(page, (int64_t)total->written_bytes), page_duration(page, total->time),
                               process_label(total->process), total->file ? total->file : "not known"),
                      explanation, total->longest)
            ->bar = (double)(total->read_bytes + total->written_bytes);
    }
    page_rest(page, rows_of(disk->list.count, top), disk->list.count);
    return true;
}

static bool add_signposts(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const struct total_list *signposts = &explanation->activity->signposts;
    if (signposts->list.count == 0)
        return false;
    page_add(page, PAGE_HEADING, "Signposts");
    page_table(page, "rrrrrrll", "Intervals\tTime\tMedian\tLongest\tUnfinished\tMoments\tName\tSubsystem");
    for (size_t i = 0; i < rows_of(signposts->list.count, top); i++) {
        const struct signpost_total *total = signposts->list.items[i];
        size_t count = total->durations.count;
        const char *intervals = "\t\t\t";
        if (count > 0)
            intervals =
                page_format(page, "%s\t%s\t%s\t%s", page_number(page, (int64_t)count), page_duration(page, total->time),
                            page_duration(page, total->durations.items[(count - 1) / 2]),
                            page_duration(page, place_length(total->longest)));
        apple_lead_to(page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s", intervals,
                               total->unfinished ? page_number(page, (int64_t)total->unfinished) : "",
                               total->moments ? page_number(page, (int64_t)total->moments) : "", total->name,
                               total->subsystem),
                      explanation, total->longest)
            ->bar = (double)total->time;
    }
    page_rest(page, rows_of(signposts->list.count, top), signposts->list.count);
    return true;
}

const struct apple_section apple_sections[] = {
    {"findings", add_findings, NULL},
    {"cpu", add_cpu_time, "no samples of running threads, and no context switches"},
    {"launch", add_launch, "no phases of a launch"},
    {"main", add_stretches, "no stretch of 16 ms or more in which a main thread is seen busy or blocked"},
    {"wakes", add_wakes, "no wake-ups"},
    {"calls", add_calls, "no system calls"},
    {"disk", add_disk, "no disk I/O"},
    {"signposts", add_signposts, "no signposts"},
    {0},
};
