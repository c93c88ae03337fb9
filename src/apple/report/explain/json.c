/* An explanation as JSON, with every table in full. */
#include "apple/report/explain/explanation.h"

enum { OUTLINE_LINES = 12, MAX_STRETCHES_WITH_SAMPLES = 100 };

struct document {
    struct json_writer json;
    struct apple_explanation *explanation;
    struct page texts; /* also remembers a lack of memory */
};

static void write_place(struct json_writer *json, struct activity_place place)
{
    write_thread_members(json, place.thread);
    jw_i64(json, "start_ns", place.start);
    jw_i64(json, "duration_ns", place_length(place));
}

static void write_longest(struct json_writer *json, struct activity_place place)
{
    jw_object(json, "longest");
    write_place(json, place);
    jw_end_object(json);
}

static void write_outline(struct document *document, const char *key, struct weighed_stacks *weighed)
{
    struct json_writer *json = &document->json;
    call_highlights highlights = {0};
    document->texts.failed |= !profile_highlights(weighed, OUTLINE_LINES, &highlights);
    jw_array(json, key);
    for (size_t i = 0; i < highlights.count; i++) {
        jw_object(json, NULL);
        write_function_members(json, highlights.items[i].frame);
        jw_u64(json, "total", highlights.items[i].total);
        jw_u64(json, "level", highlights.items[i].indent);
        jw_end_object(json);
    }
    jw_end_array(json);
    free(highlights.items);
}

/* `scope` may be NULL. */
static void write_what_ran(struct document *document, const struct profile_scope *scope)
{
    const struct apple_profile *profile = &document->explanation->activity->profile;
    struct weighed_stacks weighed = {0};
    if (scope && !profile->lacks_times)
        document->texts.failed |= !profile_weigh(profile, *scope, &weighed);
    write_outline(document, "ran", &weighed);
    weighed_stacks_free(&weighed);
}

static void write_finding(struct document *document, const void *item)
{
    const struct apple_finding *finding = item;
    struct json_writer *json = &document->json;
    jw_string(json, "finding", finding->key);
    jw_string(json, "title", finding->title);
    jw_string(json, "severity", apple_severities[finding->severity]);
    jw_string(json, "detail", finding->detail);
    jw_string(json, "advice", finding->advice);
    if (finding->place.thread || place_length(finding->place) > 0) {
        jw_object(json, "place");
        write_place(json, finding->place);
        jw_end_object(json);
    } else {
        jw_string(json, "place", NULL);
    }
    write_what_ran(document, finding->has_scope ? &finding->scope : NULL);
}

static void write_function(struct document *document, const void *item)
{
    const struct ranked_row *row = item;
    write_function_members(&document->json, row->frame);
    jw_u64(&document->json, "own", row->own);
    jw_u64(&document->json, "total", row->total);
}

static void write_thread(struct document *document, const void *item)
{
    const struct thread_total *total = item;
    write_thread_members(&document->json, total->thread);
    write_process_members(&document->json, total->thread->process);
    jw_i64(&document->json, "cpu_ns", total->cpu_time);
}

static void write_phase(struct document *document, const void *item)
{
    const struct activity_phase *phase = item;
    const struct profile_scope scope = scope_of_place(phase->place, phase->process);
    jw_string(&document->json, "name", phase->name);
    jw_i64(&document->json, "start_ns", phase->place.start);
    jw_i64(&document->json, "duration_ns", place_length(phase->place));
    write_what_ran(document, &scope);
}

static void write_other_thread(struct json_writer *json, const char *key, const struct kdebug_thread *thread)
{
    if (!thread) {
        jw_string(json, key, NULL);
        return;
    }
    jw_object(json, key);
    write_thread_members(json, thread);
    write_process_members(json, thread->process);
    jw_end_object(json);
}

static void write_stretch(struct document *document, const void *item)
{
    const struct stretch *stretch = item;
    struct json_writer *json = &document->json;
    jw_string(json, "state", stretch->kind == STRETCH_BUSY ? "busy" : "blocked");
    write_place(json, stretch->place);
    write_process_members(json, stretch->place.thread->process);
    jw_bool(json, "main_thread_guessed", stretch->is_guessed);
    jw_string(json, "call", stretch->call);
    jw_string(json, "call_text", stretch->call_text);
    write_other_thread(json, "waker", stretch->waker);
    struct profile_scope scope = scope_of_place(stretch->place, NULL);
    scope.states = stretch->kind == STRETCH_BUSY ? SCOPE_RUNNING : SCOPE_WAITING;
    bool is_among_longest = stretch - document->explanation->activity->stretches.items < MAX_STRETCHES_WITH_SAMPLES;
    write_what_ran(document, is_among_longest ? &scope : NULL);
}

static void write_wakes(struct document *document, const void *item)
{
    const struct wake_total *total = item;
    struct json_writer *json = &document->json;
    write_other_thread(json, "waker", total->waker);
    write_other_thread(json, "woken", total->woken);
    jw_u64(json, "count", total->count);
    jw_u64(json, "answered", total->answered);
    jw_i64(json, "delay_ns", total->delay);
    write_longest(json, total->longest);
}

static void write_call_members(struct json_writer *json, const struct call_total *total)
{
    jw_string(json, "call", total->name);
    write_process_members(json, total->process);
    jw_u64(json, "count", total->count);
    jw_i64(json, "time_ns", total->time);
    jw_string(json, "example", total->example);
}

static void write_calls(struct document *document, const void *item)
{
    const struct call_total *total = item;
    write_call_members(&document->json, total);
    jw_u64(&document->json, "failures", total->failures);
    jw_bool(&document->json, "only_waits", is_waiting_call(total->name));
    write_longest(&document->json, total->longest);
}

static void write_failures(struct document *document, const void *item)
{
    const struct call_total *total = item;
    write_call_members(&document->json, total);
    jw_i64(&document->json, "error", total->error);
    jw_string(&document->json, "error_name", page_error_name(&document->texts, total));
}

static void write_disk(struct document *document, const void *item)
{
    const struct disk_total *total = item;
    struct json_writer *json = &document->json;
    write_process_members(json, total->process);
    jw_string(json, "file", total->file);
    jw_u64(json, "reads", total->reads);
    jw_u64(json, "read_bytes", total->read_bytes);
    jw_u64(json, "writes", total->writes);
    jw_u64(json, "written_bytes", total->written_bytes);
    jw_i64(json, "time_ns", total->time);
}

static void write_signpost(struct document *document, const void *item)
{
    const struct signpost_total *total = item;
    struct json_writer *json = &document->json;
    size_t count = total->durations.count;
    jw_string(json, "name", total->name);
    jw_string(json, "subsystem", total->subsystem);
    jw_string(json, "category", total->category);
    jw_u64(json, "intervals", count);
    jw_u64(json, "unfinished", total->unfinished);
    jw_u64(json, "moments", total->moments);
    jw_i64(json, "time_ns", total->time);
    jw_known(json, "median_ns", count > 0 ? total->durations.items[(count - 1) / 2] : -1);
    write_longest(json, total->longest);
}

typedef void item_writer(struct document *document, const void *item);

/* `size` is that of an item, or 0 for a list of pointers to them. */
static void write_list(struct document *document, const char *key, const void *items, size_t count, size_t size,
                       item_writer *write)
{
    jw_array(&document->json, key);
    for (size_t i = 0; i < count; i++) {
        jw_object(&document->json, NULL);
        write(document, size ? (const char *)items + i * size : ((const void *const *)items)[i]);
        jw_end_object(&document->json);
    }
    jw_end_array(&document->json);
}

static void write_totals(struct document *document, const char *key, const struct total_list *totals,
                         item_writer *write)
{
    write_list(document, key, (const void *)totals->list.items, totals->list.count, 0, write);
}

static void write_launch(struct document *document)
{
    const struct launch *launch = &document->explanation->launch;
    struct json_writer *json = &document->json;
    if (launch->phases.count == 0) {
        jw_string(json, "launch", NULL);
        return;
    }
    jw_object(json, "launch");
    write_process_members(json, launch->phases.items[0]->process);
    jw_bool(json, "complete", launch->is_complete);
    jw_i64(json, "duration_ns", launch->length);
    write_list(document, "phases", (const void *)launch->phases.items, launch->phases.count, 0, write_phase);
    jw_end_object(json);
}

bool write_apple_explanation(struct out *out, struct apple_explanation *explanation)
{
    const struct activity *activity = explanation->activity;
    struct document document = {{.out = out, .indented_levels = 2}, explanation, .texts = {.failed = false}};
    jw_object(&document.json, NULL);
    write_activity_head(&document.json, activity);
    write_list(&document, "findings", explanation->findings.items, explanation->findings.count,
               sizeof(struct apple_finding), write_finding);
    write_outline(&document, "branches", &explanation->running);
    write_list(&document, "functions", (const void *)explanation->functions.rows.items,
               explanation->functions.rows.count, 0, write_function);
    write_totals(&document, "threads", &activity->cpu, write_thread);
    write_launch(&document);
    write_list(&document, "stretches", activity->stretches.items, activity->stretches.count, sizeof(struct stretch),
               write_stretch);
    write_totals(&document, "wakeups", &activity->wakes, write_wakes);
    write_totals(&document, "system_calls", &activity->calls, write_calls);
    write_totals(&document, "failures", &activity->failures, write_failures);
    write_totals(&document, "disk", &activity->disk, write_disk);
    write_totals(&document, "signposts", &activity->signposts, write_signpost);
    jw_end_object(&document.json);
    out_char(out, '\n');
    bool ok = page_finish(&document.texts);
    page_free(&document.texts);
    return ok;
}
