/* Keeps the events, runs, wake-ups and logs that the walk gives, until the tracks can be made. */
#include "apple/events/render.h"
#include "apple/view/load_steps.h"

#include <inttypes.h>

enum { FRAMES_IN_TEXT = 8 };

/* These three give NULL when memory runs out. */
static struct lane *thread_lane(struct loader *loader, uint64_t tid)
{
    struct lane *lane = id_map_get(&loader->threads, tid);
    if (lane)
        return lane;
    const struct kdebug_thread *thread = kdebug_thread(&loader->pass->threads, tid);
    if (!thread)
        return NULL;
    lane = id_map_obtain(&loader->threads, tid, &loader->arena, sizeof *lane);
    if (lane)
        lane->thread = thread;
    return lane;
}

static struct lane *cpu_lane(struct loader *loader, uint32_t cpu)
{
    struct lane *lane = id_map_get(&loader->cpus, cpu);
    if (lane)
        return lane;
    lane = id_map_obtain(&loader->cpus, cpu, &loader->arena, sizeof *lane);
    if (!lane)
        return NULL;
    lane->cpu = cpu;
    lane->is_coprocessor = kdebug_is_coprocessor(loader->pass, cpu);
    return lane;
}

/* A coprocessor's records go to its own lane, and all others to their thread's. */
static struct lane *lane_of(struct loader *loader, const tks_kdebug_record *record)
{
    if (record->cpu < KDEBUG_MAX_CPUS) {
        struct lane *cpu = cpu_lane(loader, record->cpu);
        if (!cpu || cpu->is_coprocessor)
            return cpu;
    }
    return thread_lane(loader, record->tid);
}

/* Going past the budget ends the pass as damage does, so what came before is still shown. Arrays grow by doubling. */
static void charge_budget(struct loader *loader, size_t item_size, const char *what)
{
    kdebug_remember(&loader->pass->source, 2 * item_size, what);
}

static bool keep_run(struct loader *loader, const struct kdebug_run *run)
{
    const struct kdebug_span *span = &run->span;
    charge_budget(loader, sizeof *span, "context switches");
    struct lane *lane = thread_lane(loader, span->tid);
    if (!lane || !cpu_lane(loader, span->cpu))
        return false;
    if (!ARRAY_PUSH(&loader->spans, *span))
        return false;
    /* As in `stats`, only the time between two switches counts. */
    if (run->ends_with_trace)
        return true;
    const struct kdebug_span *longest = &loader->spans.items[lane->longest_span];
    if (!lane->has_counted_span || span->end - span->start > longest->end - longest->start)
        lane->longest_span = loader->spans.count - 1;
    lane->has_counted_span = true;
    return kdebug_totals_add_span(&loader->totals, loader->pass, span);
}

static void take_run(void *user, const struct kdebug_run *run)
{
    struct loader *loader = user;
    if (!keep_run(loader, run))
        kdebug_fail_memory(&loader->pass->source);
}

static void take_wake(void *user, const struct kdebug_wake *wake)
{
    struct loader *loader = user;
    struct wake kept = {.cpu = wake->record->cpu, .time = wake->record->timestamp};
    kept.waker = lane_of(loader, wake->record);
    kept.woken = thread_lane(loader, wake->woken_tid);
    charge_budget(loader, sizeof kept, "wake-ups");
    if (!kept.waker || !kept.woken || !ARRAY_PUSH(&loader->wakes, kept))
        kdebug_fail_memory(&loader->pass->source);
}

static void take_switch(void *user, const struct kdebug_switch *change)
{
    struct loader *loader = user;
    if (change->wake == 0)
        return;
    struct wake *wake = &loader->wakes.items[change->wake - 1];
    wake->is_answered = true;
    wake->run_time = change->time;
}

static struct event_name *name_of(struct loader *loader, const struct kdebug_pair *pair)
{
    uint32_t id = pair->first.debugid & ~3u;
    struct event_name *name = id_map_obtain(&loader->names, id, &loader->arena, sizeof *name);
    if (!name || name->text)
        return name;
    struct hex_text spare;
    name->text = arena_string(&loader->arena, kdebug_event_name(loader->pass, pair, &spare));
    if (!name->text)
        return NULL;
    name->prototype = pair->signature->prototype;
    name->label = model_label(loader->model, name->text);
    return name;
}

/* Adds the sample to the profile, and its innermost frames to the event's text. */
static bool add_sample(struct loader *loader, const struct kdebug_event *event, struct out *text)
{
    tks_kdebug *pass = loader->pass;
    size_t count = loader->profile.samples.count;
    int64_t time = kdebug_nanoseconds_between(&pass->clock, pass->clock.origin, event->pair->first.timestamp);
    profile_add_event(&loader->profile, pass, event, time);
    if (loader->profile.samples.count > count) {
        out_text(text, ", stack: ");
        out_stack(text, pass->namer->stacks.items[loader->profile.samples.items[count].stack], FRAMES_IN_TEXT);
    }
    return !text->failed;
}

static bool keep_event(struct loader *loader, const struct kdebug_event *event, uint64_t end)
{
    tks_kdebug *pass = loader->pass;
    const tks_kdebug_record *first = &event->pair->first;
    char *text = put_begin(&pass->text, KDEBUG_MAX_TEXT);
    if (!text)
        return false;
    char *text_end = put_event(text, &pass->decoder, event);
    enum kdebug_category category = kdebug_category_of(event);
    bool is_sample = category == CATEGORY_SAMPLE;
    size_t length = (size_t)(text_end - text);
    if (is_sample) {
        loader->sample_text.text.count = 0;
        out_bytes(&loader->sample_text, text, length);
        if (!add_sample(loader, event, &loader->sample_text))
            return false;
        text = loader->sample_text.text.items;
        length = loader->sample_text.text.count;
    }
    struct row row = {.start = first->timestamp,
                      .end = end,
                      .order = (uint32_t)loader->rows.count,
                      .cpu = (uint16_t)MIN(first->cpu, UINT16_MAX),
                      .category = (uint8_t)category,
                      .is_unfinished = !event->last};
    row.text = arena_text(&loader->arena, text, length);
    row.name = name_of(loader, event->pair);
    row.lane = is_sample ? thread_lane(loader, kdebug_sampled_tid(event)) : lane_of(loader, first);
    charge_budget(loader, sizeof row + length, "events");
    if (!row.text || !row.name || !row.lane)
        return false;
    return ARRAY_PUSH(&loader->rows, row) && kdebug_totals_add_event(&loader->totals, event);
}

static bool take_event(void *user, const struct kdebug_event *event, uint64_t end)
{
    struct loader *loader = user;
    if (loader->rows.count == loader->limit) {
        model_note(loader->model, MODEL_WARNING,
                   "Only the first %" PRIu64 " events are loaded. --max-events sets that limit.", loader->limit);
        return false;
    }
    return keep_event(loader, event, end) || kdebug_fail_memory(&loader->pass->source);
}

static void take_log(void *user, const tks_kdebug_log *log, uint64_t time)
{
    struct loader *loader = user;
    if (!ARRAY_PUSH(&loader->logs, (struct log_row){*log, time}))
        kdebug_fail_memory(&loader->pass->source);
}

const struct kdebug_visitor loader_visitor = {
    .event = take_event, .wake = take_wake, .context_switch = take_switch, .run = take_run, .log = take_log};
