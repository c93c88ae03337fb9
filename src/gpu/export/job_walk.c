#include "gpu/export/job_walk.h"

#include "base/text.h"

#include <inttypes.h>

/* The wave that has a lane. Its id is 0 until something of it lies in the range. */
struct walk_lane {
    struct walk_wave wave;
    uint64_t position; /* of its next record */
    struct busy_until busy;
    int64_t latest_end;             /* of its records in the range */
    int64_t spans_end;              /* where its next span starts */
    ARRAY(tks_gpu_span) held_spans; /* the last before `spans_end`, while the wave's begin is not settled */
};

static bool is_in_range(const struct gpu_walk *walk, int64_t time)
{
    return time >= walk->from && time < walk->to;
}

/* NULL if the instruction is not known, or memory runs out. */
static struct code_row *row_of(struct gpu_walk *walk, uint32_t instruction)
{
    if (instruction == TKS_NO_INSTRUCTION)
        return NULL;
    struct code_row *row = executed_code_row(&walk->code, walk->job->trace, instruction);
    if (!row)
        fail_memory(&walk->job->failure);
    return row;
}

/* Cuts the span to the range. */
static void give_span(struct gpu_walk *walk, const struct walk_lane *lane, int64_t start, tks_gpu_span span)
{
    if (export_has_range(walk->job)) {
        int64_t end = MIN(wrapping_add(start, span.cycles), walk->to);
        start = MAX(start, lane->wave.begin);
        if (end <= start)
            return;
        span.cycles = end - start;
    }
    walk->writer->span(walk->user, &lane->wave, span);
}

/* The wave has reached the range: it gets its id and its begin, and the spans that waited for those are given. */
static void admit_wave(struct gpu_walk *walk, struct walk_lane *lane, int64_t begin)
{
    lane->wave.id = ++walk->wave_count;
    lane->wave.begin = lane->latest_end = begin;
    lane->busy.placed = MAX(lane->busy.placed, begin);
    int64_t start = lane->spans_end;
    for (size_t i = 0; i < lane->held_spans.count; i++)
        start = wrapping_add(start, -lane->held_spans.items[i].cycles);
    for (size_t i = 0; i < lane->held_spans.count; i++) {
        give_span(walk, lane, start, lane->held_spans.items[i]);
        start = wrapping_add(start, lane->held_spans.items[i].cycles);
    }
}

static void take_span(struct gpu_walk *walk, struct walk_lane *lane, tks_gpu_span span)
{
    int64_t start = lane->spans_end;
    if (start >= walk->to)
        return;
    lane->spans_end = wrapping_add(start, span.cycles);
    if (lane->wave.id)
        give_span(walk, lane, start, span);
    else if (lane->spans_end > walk->from || lane->held_spans.count > 0)
        export_has_memory(walk->job, ARRAY_PUSH(&lane->held_spans, span));
}

/* Steps before the range are replayed too, since they hold their counters. They have no id for a link to name. */
static void link_step(struct gpu_walk *walk, size_t lane, struct walk_step *step)
{
    struct code_row *row = step->row;
    const struct amdgpu_counter_use *use = wait_replay_use(&walk->replay, row->instruction, &row->counters);
    struct wait_links links =
        wait_replay_step_with_links(&walk->replay, lane, (struct wait_step){use, step->id, row->number});
    step->raised_counters = use->raises;
    step->links.items = links.items;
    for (size_t i = 0; i < links.count; i++)
        if (links.items[i].operation.record)
            links.items[step->links.count++] = links.items[i];
}

static void take_record(struct gpu_walk *walk, struct walk_lane *lane, const tks_gpu_record *record)
{
    bool lies_in_range = is_in_range(walk, record->time);
    if (lies_in_range && !lane->wave.id)
        admit_wave(walk, lane, MAX(walk->from, lane->busy.placed));
    struct walk_step step = {.record = record,
                             .row = row_of(walk, record->instruction),
                             .id = lies_in_range ? ++walk->step_count : 0,
                             .position = lane->position++,
                             .idle = busy_take(&lane->busy, record)};
    if (step.row && walk->writer->step)
        link_step(walk, lane->wave.lane, &step);
    if (!lies_in_range)
        return;
    totals_add(step.row ? &step.row->totals : &walk->unplaced[record->category],
               (tks_gpu_totals){1, record->duration, record->stall, step.idle});
    lane->wave.records++;
    lane->wave.placed_records += step.row != NULL;
    lane->latest_end = MAX(lane->latest_end, record->time + record->duration);
    if (walk->writer->step)
        walk->writer->step(walk->user, &lane->wave, &step);
}

static void start_wave(struct gpu_walk *walk, struct walk_lane *lane, const tks_gpu_piece *piece)
{
    lane->wave = (struct walk_wave){.cu = piece->cu, .simd = piece->simd, .slot = piece->slot, .lane = piece->lane};
    lane->busy = (struct busy_until){piece->begin, piece->begin};
    lane->spans_end = piece->begin;
    lane->position = lane->held_spans.count = 0;
    if (is_in_range(walk, piece->begin))
        admit_wave(walk, lane, piece->begin);
}

static void end_wave(struct gpu_walk *walk, struct walk_lane *lane, const tks_gpu_piece *piece)
{
    if (!lane->wave.id && piece->begin < walk->from && piece->end > walk->from)
        admit_wave(walk, lane, walk->from);
    lane->wave.end = MIN(piece->end, MAX(walk->to, lane->latest_end));
    lane->wave.complete = piece->complete;
    if (lane->wave.id && walk->writer->end_wave)
        walk->writer->end_wave(walk->user, &lane->wave);
}

static bool take_piece(void *user, const tks_gpu_piece *piece)
{
    struct gpu_walk *walk = user;
    if (!walk->lanes[piece->lane])
        walk->lanes[piece->lane] = calloc(1, sizeof(struct walk_lane));
    struct walk_lane *lane = walk->lanes[piece->lane];
    if (!lane)
        return fail_memory(&walk->job->failure);
    if (piece->first) {
        if (!wait_replay_begin_wave(&walk->replay, piece->lane))
            return fail_memory(&walk->job->failure);
        start_wave(walk, lane, piece);
    }
    for (size_t i = 0; i < piece->record_count; i++)
        take_record(walk, lane, &piece->records[i]);
    for (size_t i = 0; i < piece->span_count && walk->writer->span; i++)
        take_span(walk, lane, piece->spans[i]);
    if (piece->last)
        end_wave(walk, lane, piece);
    return export_ok(walk->job);
}

static void give_event(struct gpu_walk *walk, tks_gpu_event_kind kind, const void *event)
{
    walk->event_count += kind != TKS_GPU_REALTIME;
    walk->writer->event(walk->user, kind, event);
}

/* The waves that run at the range's start are given as starting there. */
static void enter_range(struct gpu_walk *walk)
{
    walk->has_entered_range = true;
    for (size_t cu = 0; cu < GPU_MAX_CUS && walk->running > 0; cu++) {
        for (size_t lane = 0; walk->residents[cu] && lane < TKS_GPU_LANES; lane++) {
            tks_gpu_occupancy start = walk->residents[cu][lane];
            start.time = walk->from;
            if (start.start)
                give_event(walk, TKS_GPU_OCCUPANCY, &start);
        }
    }
}

static void take_occupancy(struct gpu_walk *walk, tks_gpu_occupancy event)
{
    if (event.time >= walk->from && !walk->has_entered_range)
        enter_range(walk);
    if (event.time >= walk->to)
        return;
    if (!walk->residents[event.cu])
        walk->residents[event.cu] = calloc(TKS_GPU_LANES, sizeof event);
    if (!export_has_memory(walk->job, walk->residents[event.cu]))
        return;
    tks_gpu_occupancy *resident = &walk->residents[event.cu][(event.simd * 32u + event.slot) % TKS_GPU_LANES];
    /* 1 or -1, or 0 if the start or the end between the two is missing. */
    uint32_t change = (uint32_t)event.start - resident->start;
    walk->running += change;
    walk->running_on[event.cu] += change;
    *resident = event;
    event.time = MAX(event.time, walk->from);
    if (walk->has_entered_range)
        give_event(walk, TKS_GPU_OCCUPANCY, &event);
}

static bool take_events(void *user, tks_gpu_event_kind kind, const void *events, size_t count)
{
    struct gpu_walk *walk = user;
    for (size_t i = 0; i < count; i++) {
        /* Each kind starts with its time. All clock readings are kept, since they align the engines. */
        const void *event = (const char *)events + i * att_event_sizes[kind];
        if (kind == TKS_GPU_OCCUPANCY)
            take_occupancy(walk, *(const tks_gpu_occupancy *)event);
        else if (kind == TKS_GPU_REALTIME || is_in_range(walk, *(const int64_t *)event))
            give_event(walk, kind, event);
    }
    return export_ok(walk->job);
}

static void forget_residents(struct gpu_walk *walk)
{
    for (size_t cu = 0; cu < GPU_MAX_CUS; cu++) {
        free(walk->residents[cu]);
        walk->residents[cu] = NULL;
        walk->running_on[cu] = 0;
    }
    walk->running = 0;
    walk->has_entered_range = false;
}

static void enter_dispatch(struct gpu_walk *walk, const tks_gpu_dispatch *dispatch)
{
    if (walk->dispatch == dispatch)
        return;
    executed_code_free(&walk->code);
    memset(walk->unplaced, 0, sizeof walk->unplaced);
    walk->dispatch = dispatch;
    walk->dispatch_count++;
    walk->isa = att_dispatch_isa(gpu_reader(walk->job->trace), dispatch->index);
    walk->replay.isa = walk->isa;
    if (walk->writer->begin_dispatch)
        walk->writer->begin_dispatch(walk->user);
}

static bool begin_engine(void *user, const tks_gpu_engine *engine, void **state)
{
    (void)state;
    struct gpu_walk *walk = user;
    enter_dispatch(walk, engine->dispatch);
    forget_residents(walk);
    walk->engine = engine->number;
    if (walk->writer->begin_engine && export_ok(walk->job))
        walk->writer->begin_engine(walk->user);
    return export_ok(walk->job);
}

static bool end_engine(void *user, const tks_gpu_engine *engine, void *state)
{
    (void)engine;
    (void)state;
    struct gpu_walk *walk = user;
    if (walk->writer->end_engine)
        walk->writer->end_engine(walk->user);
    return export_ok(walk->job);
}

/* Totals have no times, so they cannot be cut to a range. */
static bool needs_records(const struct gpu_walk *walk)
{
    return walk->writer->needs_records || export_has_range(walk->job);
}

static void add_recorded_totals(struct gpu_walk *walk, const struct att_listing *recorded)
{
    for (size_t i = 0; i < recorded->rows.count; i++) {
        const struct att_listing_row *given = &recorded->rows.items[i];
        struct code_row *row = row_of(walk, given->instruction);
        if (row)
            totals_add(&row->totals, given->totals);
    }
}

static bool end_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct gpu_walk *walk = user;
    const struct att_listing *recorded = att_recorded_totals(summary);
    if (recorded && needs_records(walk))
        return true;
    enter_dispatch(walk, summary->dispatch);
    if (recorded)
        add_recorded_totals(walk, recorded);
    if (summary->why_empty)
        export_warn(walk->job, "NO_RECORDS", "dispatch %" PRIu64 " in %s has no instructions. %s",
                    summary->dispatch->number, summary->dispatch->path, summary->why_empty);
    if (export_ok(walk->job))
        walk->writer->end_dispatch(walk->user, summary);
    return export_ok(walk->job);
}

static bool read_cycles(const char *text, int64_t *cycles, tks_error *error)
{
    uint64_t value;
    if (!text_to_u64(text, &value) || value > INT64_MAX)
        return fail(error, TKS_ERROR_ARGUMENT, "\"%s\" is not a time in a thread trace. Give cycles, such as 12000",
                    text);
    *cycles = (int64_t)value;
    return true;
}

static void free_walk(struct gpu_walk *walk)
{
    executed_code_free(&walk->code);
    forget_residents(walk);
    for (size_t i = 0; i < TKS_GPU_LANES; i++) {
        if (walk->lanes[i])
            free(walk->lanes[i]->held_spans.items);
        free(walk->lanes[i]);
    }
    wait_replay_free(&walk->replay);
}

bool gpu_walk_run(struct gpu_walk *walk)
{
    struct export_job *job = walk->job;
    if (!export_ok(job) || !export_read_range(job, read_cycles, &walk->from, &walk->to))
        return false;
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = walk,
                               .flags = TKS_GPU_IN_ORDER | (walk->writer->span ? TKS_GPU_WANT_SPANS : 0u) |
                                        (needs_records(walk) ? TKS_GPU_NEED_RECORDS : 0u),
                               .begin_engine = begin_engine,
                               .piece = take_piece,
                               .events = walk->writer->event ? take_events : NULL,
                               .end_engine = end_engine,
                               .end_dispatch = end_dispatch};
    tks_error error;
    if (tks_gpu_read(job->trace, &visitor, &error) != TKS_OK)
        export_fail_with(job, &error);
    if (walk->dispatch_count == 0 && export_ok(job))
        fail(&job->failure, TKS_ERROR_INPUT,
             "the input has only totals per instruction, and no times. Export it as sqlite or folded, with no range");
    export_check_range(job, walk->wave_count + walk->event_count > 0);
    free_walk(walk);
    return export_ok(job);
}
