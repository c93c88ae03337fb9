#include "apple/report/explain/explanation.h"

#include "apple/names/constants.h"
#include "base/put.h"
#include "base/text.h"

#include <strings.h>

const char *const apple_severities[] = {"low", "medium", "high"};

struct profile_scope scope_of_place(struct activity_place place, const struct kdebug_process *process)
{
    return (struct profile_scope){place.start, place.end, NULL, process, place.thread, SCOPE_RUNNING};
}

const char *page_error_name(struct page *page, const struct call_total *failure)
{
    const char *name = kdebug_constant_name(kdebug_constants_named("error", strlen("error")), failure->error);
    if (failure->is_of_mach)
        return page_format(page, "status %s", hex_text((uint32_t)failure->error).text);
    return name ? name : page_format(page, "errno %d", (int)failure->error);
}

static bool is_of_launch(const struct activity_phase *phase)
{
    return text_starts(phase->name, "Initializing") || text_starts(phase->name, "Launching");
}

/* From Xcode 16 on, two of Instruments' sources each report the loading of the libraries. */
static bool repeats_last_phase(const struct launch *launch, const struct activity_phase *phase)
{
    const struct activity_phase *last =
        launch->phases.count > 0 ? launch->phases.items[launch->phases.count - 1] : NULL;
    return last && text_equal(last->name, phase->name) && phase->place.start < last->place.end;
}

/* That of the target, or else the first that begins in the trace. */
static bool find_launch(struct apple_explanation *explanation)
{
    const struct activity *activity = explanation->activity;
    const struct kdebug_process *target = activity->recording ? activity->recording->facts.target : NULL;
    const struct activity_phase *first = NULL;
    for (size_t i = 0; i < activity->phases.count; i++) {
        const struct activity_phase *phase = &activity->phases.items[i];
        if (is_of_launch(phase) && (!first || (phase->process == target && first->process != target)))
            first = phase;
    }
    struct launch *launch = &explanation->launch;
    for (size_t i = first ? (size_t)(first - activity->phases.items) : SIZE_MAX; i < activity->phases.count; i++) {
        const struct activity_phase *phase = &activity->phases.items[i];
        if (phase->process != first->process)
            continue;
        launch->is_complete = !is_of_launch(phase);
        if (launch->is_complete)
            break;
        if (!repeats_last_phase(launch, phase) && !ARRAY_PUSH(&launch->phases, phase))
            return false;
        launch->length = MAX(launch->length, phase->place.end - first->place.start);
    }
    return true;
}

void apple_add_finding(struct apple_explanation *explanation, struct apple_finding finding)
{
    size_t place = explanation->findings.count;
    if (!ARRAY_PUSH(&explanation->findings, finding)) {
        explanation->texts.failed = true;
        return;
    }
    /* Among those of one severity, the order in which they were found stays. */
    struct apple_finding *findings = explanation->findings.items;
    for (; place > 0 && findings[place - 1].severity < finding.severity; place--)
        findings[place] = findings[place - 1];
    findings[place] = finding;
}

static bool analyse(struct apple_explanation *explanation)
{
    struct profile_scope running = WHOLE_PROFILE;
    running.states = SCOPE_RUNNING;
    if (!profile_weigh(&explanation->activity->profile, running, &explanation->running))
        return false;
    if (!profile_rank(&explanation->running, BY_FUNCTION, &explanation->functions) || !find_launch(explanation))
        return false;
    apple_find_in_activity(explanation);
    apple_find_in_profile(explanation);
    return page_finish(&explanation->texts);
}

struct apple_explanation *apple_explain(const struct apple_trace *trace, uint32_t run, tks_error *error)
{
    struct apple_explanation *explanation = calloc(1, sizeof *explanation);
    if (!explanation) {
        fail_memory(error);
        return NULL;
    }
    explanation->activity = activity_read(trace, run, ALL_ACTIVITY, error);
    if (explanation->activity && (analyse(explanation) || fail_memory(error)))
        return explanation;
    apple_explanation_free(explanation);
    return NULL;
}

void apple_explanation_free(struct apple_explanation *explanation)
{
    if (!explanation)
        return;
    weighed_stacks_free(&explanation->running);
    ranking_free(&explanation->functions);
    free((void *)explanation->launch.phases.items);
    free(explanation->findings.items);
    page_free(&explanation->texts);
    activity_free(explanation->activity);
    free(explanation);
}

void page_extent(struct page *page, const struct apple_explanation *explanation)
{
    const struct activity *activity = explanation->activity;
    if (activity->duration > 0)
        page_add(page, PAGE_TEXT, "The trace lasts %s.", page_duration(page, activity->duration));
    page_profile_caveats(page, activity);
}

static void add_sections(struct page *page, struct apple_explanation *explanation, size_t top)
{
    const char *lacking = "";
    page_add(page, PAGE_TITLE, "%s", page_title_of(page, explanation->activity));
    page_extent(page, explanation);
    for (const struct apple_section *section = apple_sections; section->key; section++)
        if (!section->add(page, explanation, top))
            lacking = page_format(page, "%s%s%s", lacking, lacking[0] ? "; " : "", section->why_empty);
    if (!lacking[0])
        return;
    page_add(page, PAGE_HEADING, "Not in this trace");
    page_add(page, PAGE_TEXT, "It has %s.", lacking);
}

bool apple_report_explanation(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                              tks_error *error)
{
    for (size_t i = 0; i < request->shown_count; i++)
        if (strcasecmp(request->shown[i], "all") != 0 && strcasecmp(request->shown[i], "none") != 0)
            return fail(error, TKS_ERROR_ARGUMENT, "--show %s is for AMD GPU thread traces, and this is not one",
                        request->shown[i]);
    struct apple_explanation *explanation = apple_explain(trace->state, 0, error);
    if (!explanation)
        return false;
    bool ok;
    if (request->format == REPORT_JSON) {
        ok = write_apple_explanation(sink->out, explanation) || fail_memory(error);
    } else {
        struct page page = {0};
        add_sections(&page, explanation, request->top);
        ok = report_give_page(sink, &page, error);
    }
    apple_explanation_free(explanation);
    return ok;
}
