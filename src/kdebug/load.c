#include "kdebug/load.h"

#include "base/folder.h"
#include "kdebug/loader.h"
#include "kdebug/render.h"

#include <inttypes.h>

/* Each costs about 100 bytes. */
enum { DEFAULT_LIMIT = 50000000 };
enum { TOLD_FRAMES = 8 };
enum { CLASS_TRACE = 7, CLASS_KPERF = 0x25, SUBCLASS_SCHEDULER = 0x0140, LOG_CLOCK_SLACK_MICROSECONDS = 1000000 };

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
    const struct kdebug_container *container = &loader->pass->container;
    for (size_t i = 0; i < container->cpus.count; i++)
        lane->is_coprocessor |= container->cpus.items[i].number == cpu && container->cpus.items[i].is_coprocessor;
    return lane;
}

/* A coprocessor's thread ids mean nothing. */
static struct lane *lane_of(struct loader *loader, const tks_kdebug_record *record)
{
    struct lane *cpu = id_map_get(&loader->cpus, record->cpu);
    return cpu && cpu->is_coprocessor ? cpu : thread_lane(loader, record->tid);
}

static bool add_span(struct loader *loader, const struct kdebug_span *span)
{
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
    kdebug_logs_take_chunk(NULL, pass, chunk);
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
    const char *text = pair->signature->call ? pair->signature->call : kdebug_name_of(&loader->pass->codes, id);
    name->text = text ? text : arena_string(&loader->arena, hex_text(id).text);
    name->prototype = pair->signature->prototype;
    name->label = name->text ? model_label(loader->model, name->text) : 0;
    return name->text ? name : NULL;
}

static enum row_style style_of(const struct kdebug_event *event)
{
    uint32_t id = event->pair->first.debugid;
    enum kdebug_role role = event->pair->signature->role;
    if (role == ROLE_BSD_CALL || role == ROLE_MACH_CALL)
        return kdebug_call_error(event) ? ROW_FAILED_CALL : role == ROLE_BSD_CALL ? ROW_BSD_CALL : ROW_MACH_CALL;
    if (role == ROLE_FAULT || role == ROLE_SAMPLE)
        return role == ROLE_FAULT ? ROW_FAULT : ROW_SAMPLE;
    /* These only serve other events, or are drawn as spans and arrows. */
    bool is_plumbing = id >> 24 == CLASS_TRACE || id >> 24 == CLASS_KPERF || id >> 16 == SUBCLASS_SCHEDULER ||
                       role == ROLE_FAULT_ADDRESS || role == ROLE_IMAGE_PATH;
    return is_plumbing ? ROW_TABLE_ONLY : ROW_OTHER;
}

/* A call that never ended is drawn up to where the decoder gave it up. */
static uint64_t end_of(const struct loader *loader, const struct kdebug_event *event)
{
    const tks_kdebug *pass = loader->pass;
    if (event->last)
        return event->last->timestamp;
    if (!event->pair->signature->result)
        return 0;
    return pass->has_ended ? loader->last : pass->records[pass->next - 1].timestamp;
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
    int32_t pid = kdebug_sampled_pid(event);
    const struct kdebug_process *process = id_map_get(&loader->pass->threads.processes, (uint32_t)pid);
    size_t count = decoder->frames.count;
    loader->stack.items[0] = model_label(loader->model, process ? process->label : "unknown process");
    for (size_t i = 0; i < count; i++) {
        const tks_kdebug_frame *frame = &decoder->frames.items[i];
        const struct kdebug_image *image =
            frame->has_image ? kdebug_images_find(&decoder->images, pid, frame->address) : NULL;
        struct kdebug_place place = kdebug_place_of(image, frame->address);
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
    enum row_style style = style_of(event);
    if (!text || (style == ROW_SAMPLE && !add_sample(loader, event, &end)))
        return false;
    struct row row = {.start = first->timestamp,
                      .end = MAX(end_of(loader, event), first->timestamp),
                      .text = arena_text(&loader->arena, text, (size_t)(end - text)),
                      .name = name_of(loader, event->pair),
                      .lane =
                          style == ROW_SAMPLE ? thread_lane(loader, kdebug_sampled_tid(event)) : lane_of(loader, first),
                      .order = (uint32_t)loader->rows.count,
                      .cpu = (uint16_t)MIN(first->cpu, UINT16_MAX),
                      .style = (uint8_t)style,
                      .is_unfinished = !event->last};
    return row.text && row.name && row.lane && ARRAY_PUSH(&loader->rows, row) &&
           kdebug_totals_add_event(&loader->totals, event);
}

static bool read_events(struct loader *loader)
{
    static const struct kdebug_event_kind other = {.text = "{0:hex}, {1:hex}, {2:hex}, {3:hex}"};
    tks_kdebug *pass = loader->pass;
    pass->on_chunk = take_chunk;
    pass->on_records = take_records;
    pass->hook_user = loader;
    pass->decoder.tracks_images = pass->decoder.keeps_threads = true;
    if (!kdebug_pass_widen(pass) || !(pass->decoder.other = kdebug_compile_event(&other, &loader->arena)))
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

/* The thread that a CPU ran last is drawn up to that CPU's last record. */
static bool close_spans(struct loader *loader)
{
    for (uint32_t cpu = 0; cpu < KDEBUG_MAX_CPUS; cpu++) {
        const struct kdebug_running *running = &loader->schedule.cpus[cpu];
        const struct lane *lane = id_map_get(&loader->cpus, cpu);
        if (lane && running->is_known && running->losses == loader->schedule.losses &&
            lane->last_seen > running->since &&
            !add_span(loader, &(struct kdebug_span){running->tid, running->since, lane->last_seen, cpu}))
            return false;
    }
    return true;
}

/* A log's ticks count through sleep, and the records' may not. Then its date places it. */
static uint64_t time_of_log(const tks_kdebug_log *log, const struct kdebug_clock *clock)
{
    int64_t expected = kdebug_wall_microseconds(clock, log->timestamp);
    bool agrees = log->microseconds > expected - LOG_CLOCK_SLACK_MICROSECONDS &&
                  log->microseconds < expected + LOG_CLOCK_SLACK_MICROSECONDS;
    struct kdebug_moment date = {.kind = MOMENT_DATE, .amount = log->microseconds};
    return agrees || !clock->has_wall_time || log->microseconds <= 0 ? log->timestamp
                                                                     : kdebug_moment_ticks(&date, clock);
}

static bool read_logs(struct loader *loader)
{
    for (const tks_kdebug_log *log; (log = kdebug_logs_next(loader->pass));) {
        if (!ARRAY_PUSH(&loader->logs, (struct log_row){*log, time_of_log(log, &loader->pass->clock)}))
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
    if (strncmp(machine, "Synthetic", strlen("Synthetic")) == 0)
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
        return report(&pass->source.error, error) == TKS_OK && (ok || fail_stopped(error));
    model_note(model, MODEL_WARNING, "%s", pass->source.error.message);
    return true;
}
