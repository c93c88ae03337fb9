#include "apple/view/load.h"

#include "apple/events/render.h"
#include "apple/view/loader.h"
#include "os/folder.h"

#include <inttypes.h>

/* Each costs about 100 bytes. */
enum { DEFAULT_LIMIT = 50000000 };
enum { TOLD_FRAMES = 8 };

int64_t loader_time(const struct loader *loader, uint64_t timestamp)
{
    const int64_t most = INT64_C(1) << 52;
    int64_t time = kdebug_nanoseconds_between(&loader->pass->clock, loader->first, timestamp);
    return MAX(MIN(time, most), -most);
}

static struct lane *thread_lane(struct loader *loader, uint64_t tid)
{
    struct lane *lane = id_map_obtain(&loader->threads, tid, &loader->arena, sizeof *lane);
    return lane && (lane->thread || (lane->thread = kdebug_thread(&loader->pass->threads, tid))) ? lane : NULL;
}

static struct lane *cpu_lane(struct loader *loader, uint32_t cpu)
{
    struct lane *lane = id_map_get(&loader->cpus, cpu);
    if (lane || !(lane = id_map_obtain(&loader->cpus, cpu, &loader->arena, sizeof *lane)))
        return lane;
    lane->cpu = cpu;
    lane->is_coprocessor = kdebug_is_coprocessor(loader->pass, cpu);
    return lane;
}

static struct lane *lane_of(struct loader *loader, const tks_kdebug_record *record)
{
    struct lane *cpu = id_map_get(&loader->cpus, record->cpu);
    return cpu && cpu->is_coprocessor ? cpu : thread_lane(loader, record->tid);
}

/* Going past the budget ends the pass as damage does, so what came before is still shown. Arrays grow by doubling. */
static void pay_for(struct loader *loader, size_t item_size, const char *what)
{
    kdebug_remember(&loader->pass->source, 2 * item_size, what);
}

static bool add_span(struct loader *loader, const struct kdebug_span *span)
{
    pay_for(loader, sizeof *span, "context switches");
    return thread_lane(loader, span->tid) && ARRAY_PUSH(&loader->spans, *span);
}

static bool take_record(struct loader *loader, const tks_kdebug_record *record)
{
    loader->first = MIN(loader->first, record->timestamp);
    loader->last = MAX(loader->last, record->timestamp);
    if (record->cpu >= KDEBUG_MAX_CPUS)
        return true;
    struct lane *cpu = cpu_lane(loader, record->cpu);
    if (!cpu)
        return false;
    cpu->last_seen = record->timestamp;
    uint32_t id = record->debugid & ~3u;
    if (id == KDEBUG_WAKE) {
        struct wake wake = {lane_of(loader, record), thread_lane(loader, record->arguments[0]), record->cpu,
                            record->timestamp, 0};
        pay_for(loader, sizeof wake, "wake-ups");
        if (!wake.waker || !wake.woken || !ARRAY_PUSH(&loader->wakes, wake))
            return false;
        wake.woken->pending_wake = loader->wakes.count;
    }
    struct kdebug_span span;
    if (kdebug_schedule_take(&loader->schedule, loader->pass, record, &span) &&
        !(add_span(loader, &span) && kdebug_totals_add_span(&loader->totals, loader->pass, &span)))
        return false;
    bool is_switch = id == KDEBUG_SWITCH || id == KDEBUG_HANDOFF || id == KDEBUG_SAMPLED_SWITCH;
    struct lane *runner = is_switch ? id_map_get(&loader->threads, loader->schedule.cpus[record->cpu].tid) : NULL;
    if (runner && runner->pending_wake) {
        loader->wakes.items[runner->pending_wake - 1].run_time = record->timestamp;
        runner->pending_wake = 0;
    }
    return true;
}

static void take_records(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count)
{
    struct loader *loader = user;
    loader->records += count;
    cpu_trace_take_records(&loader->cpu_trace, pass, records, count);
    for (size_t i = 0; i < count && kdebug_ok(&pass->source); i++)
        if (!take_record(loader, &records[i]))
            kdebug_fail_memory(&pass->source);
}

static void take_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    struct loader *loader = user;
    kdebug_logs_add_chunk(&pass->logs, &pass->container, KDEBUG_OPTIONAL);
    if (kdebug_chunk_is(chunk, TAG_MACHINE) && !loader->machine)
        loader->machine = kdebug_chunk_document(pass, &loader->arena, KDEBUG_OPTIONAL);
    cpu_trace_take_chunk(&loader->cpu_trace, pass, chunk);
}

static const struct event_name *name_of(struct loader *loader, const struct kdebug_pair *pair)
{
    uint32_t id = pair->first.debugid & ~3u;
    struct event_name *name = id_map_obtain(&loader->names, id, &loader->arena, sizeof *name);
    if (!name || name->text)
        return name;
    struct hex_text spare;
    name->text = arena_string(&loader->arena, kdebug_event_name(loader->pass, pair, &spare));
    name->prototype = pair->signature->prototype;
    name->label = name->text ? model_label(loader->model, name->text) : 0;
    return name->text ? name : NULL;
}

/* Also adds the innermost frames to the text that ends at `*end`. */
static bool add_sample(struct loader *loader, const struct kdebug_event *event, char **end)
{
    struct kdebug_decoder *decoder = &loader->pass->decoder;
    if (!kdebug_resolve_stack(decoder, event))
        return true;
    if (!ARRAY_RESERVE(&loader->stack, decoder->frames.count + 1))
        return false;
    if (!loader->samples)
        loader->samples = model_add_flame(loader->model, "Samples", "samples");
    size_t count = decoder->frames.count;
    loader->stack.items[0] = model_label(loader->model, kdebug_sampled_process(loader->pass, event));
    for (size_t i = 0; i < count; i++) {
        struct kdebug_place place = kdebug_sampled_place(loader->pass, event, i);
        loader->stack.items[count - i] = model_label(loader->model, place.text);
        if (i <= TOLD_FRAMES)
            *end = put_text(put_text(*end, i ? " < " : ", stack: "), i < TOLD_FRAMES ? place.text : "...");
    }
    model_flame_add(loader->model, loader->samples, loader->stack.items, count + 1, 1);
    return true;
}

static bool add_event(struct loader *loader, const struct kdebug_event *event)
{
    tks_kdebug *pass = loader->pass;
    const tks_kdebug_record *first = &event->pair->first;
    char *text = put_begin(&pass->text, KDEBUG_MAX_TEXT);
    char *end = text ? put_event(text, &pass->decoder, event) : NULL;
    enum kdebug_category style = kdebug_category_of(event);
    if (!text || (style == CATEGORY_SAMPLE && !add_sample(loader, event, &end)))
        return false;
    struct row row = {.start = first->timestamp,
                      .end = kdebug_event_end(pass, event, loader->last),
                      .text = arena_text(&loader->arena, text, (size_t)(end - text)),
                      .name = name_of(loader, event->pair),
                      .lane = style == CATEGORY_SAMPLE ? thread_lane(loader, kdebug_sampled_tid(event))
                                                       : lane_of(loader, first),
                      .order = (uint32_t)loader->rows.count,
                      .cpu = (uint16_t)MIN(first->cpu, UINT16_MAX),
                      .style = (uint8_t)style,
                      .is_unfinished = !event->last};
    pay_for(loader, sizeof row + (size_t)(end - text), "events");
    return row.text && row.name && row.lane && ARRAY_PUSH(&loader->rows, row) &&
           kdebug_totals_add_event(&loader->totals, event);
}

static bool read_events(struct loader *loader)
{
    tks_kdebug *pass = loader->pass;
    pass->on_chunk = take_chunk;
    pass->on_records = take_records;
    pass->hook_user = loader;
    if (!kdebug_decode_everything(pass))
        return false;
    for (const struct kdebug_event *event; (event = kdebug_next_event(pass));) {
        if (loader->rows.count == loader->limit) {
            model_note(loader->model, MODEL_WARNING,
                       "Only the first %" PRIu64 " events are loaded. --max-events sets that limit.", loader->limit);
            kdebug_read_chunks(pass);
            break;
        }
        if (!add_event(loader, event))
            return false;
    }
    return true;
}

static bool close_spans(struct loader *loader)
{
    for (uint32_t cpu = 0; cpu < KDEBUG_MAX_CPUS; cpu++) {
        const struct lane *lane = id_map_get(&loader->cpus, cpu);
        struct kdebug_span span;
        if (lane && kdebug_schedule_last_span(&loader->schedule, cpu, lane->last_seen, &span) &&
            !add_span(loader, &span))
            return false;
    }
    return true;
}

static bool read_logs(struct loader *loader)
{
    for (const tks_kdebug_log *log; (log = kdebug_logs_next(loader->pass));) {
        if (!ARRAY_PUSH(&loader->logs, (struct log_row){*log, kdebug_log_time(log, &loader->pass->clock)}))
            return false;
        if (loader->records == 0)
            loader->first = MIN(loader->first, ARRAY_LAST(&loader->logs)->time);
    }
    return true;
}

static void add_facts(const struct loader *loader)
{
    const struct kdebug_clock *clock = &loader->pass->clock;
    const char *machine = kdebug_text(kdebug_member(loader->machine, "hw_model"), "");
    if (machine[0])
        model_fact(loader->model, "", "%s", machine);
    model_fact(loader->model, "records", "%" PRIu64, loader->records);
    if (loader->records > 0 && clock->has_wall_time) {
        char date[PUT_SLACK];
        *put_date(date, kdebug_wall_microseconds(clock, loader->first)) = '\0';
        model_fact(loader->model, "", "from %s UTC", date);
    }
    if (kdebug_is_synthetic(loader->machine))
        model_note(loader->model, MODEL_NOTE, "This trace is synthetic: it was generated, not recorded.");
    if (loader->records == 0)
        model_note(loader->model, MODEL_NOTE, "This trace has no kdebug records.");
}

static void free_loader(void *context)
{
    struct loader *loader = context;
    void *const lists[] = {loader->rows.items, loader->spans.items, loader->wakes.items, loader->logs.items,
                           loader->stack.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    id_map_free(&loader->threads);
    id_map_free(&loader->cpus);
    id_map_free(&loader->names);
    kdebug_totals_free(&loader->totals);
    cpu_profile_free(&loader->profile);
    cpu_trace_free(&loader->cpu_trace);
    tks_kdebug_close(loader->pass);
    arena_free(&loader->arena);
    free(loader);
}

bool kdebug_load(tks_kdebug *pass, struct model *model, tks_error *error)
{
    struct loader *loader = calloc(1, sizeof *loader);
    if (!loader) {
        tks_kdebug_close(pass);
        return fail_memory(error);
    }
    loader->pass = pass;
    loader->model = model;
    loader->first = UINT64_MAX;
    loader->limit = model->item_limit ? MIN(model->item_limit, UINT32_MAX) : DEFAULT_LIMIT;
    model_set_up(model, (struct model_setup){.unit = MODEL_NANOSECONDS,
                                             .files = &pass->source.name,
                                             .file_count = 1,
                                             .context = loader,
                                             .describe = loader_describe,
                                             .free_context = free_loader});
    model_set_title(model, path_name(pass->source.name));

    /* What came before damage, or before the user cancelled, is still shown. */
    bool ok =
        read_events(loader) && close_spans(loader) && read_logs(loader) && kdebug_totals_finish(&loader->totals, pass);
    kdebug_warn_of_guessed_timebase(pass);
    add_facts(loader);
    ok = ok && loader_add_tracks(loader);
    if (ok)
        loader_add_tables(loader);
    ok = ok && (model->cancelled || loader_add_cpu_trace(loader));
    if (!ok && !model->cancelled)
        kdebug_fail_memory(&pass->source);
    if (pass->source.error.status != TKS_ERROR_INPUT)
        return error_hand_over(&pass->source.error, error) == TKS_OK && (ok || fail_stopped(error));
    model_note(model, MODEL_WARNING, "%s", pass->source.error.message);
    return true;
}
