#include "export/gpu_pass.h"

#include "att/load.h"
#include "base/text.h"

#include <inttypes.h>

/* The wave that has a lane. Its id is 0 until something of it lies in the range. */
struct gpu_lane {
    struct gpu_wave wave;
    uint64_t position;
    struct busy_until busy;
    int64_t latest_end; /* of its records in the range */
    int64_t spans_end;
    ARRAY(tks_gpu_span) held_spans; /* the last before `spans_end`, while the wave's begin is not settled */
    struct amdgpu_outstanding outstanding;
};

static bool is_in_range(const struct gpu_pass *pass, int64_t time)
{
    return time >= pass->from && time < pass->to;
}

static struct gpu_function *add_function(struct gpu_pass *pass, const struct amdgpu_function *code)
{
    uint32_t count = code->info.instruction_count;
    struct gpu_function *function = malloc(sizeof *function + count * sizeof(struct gpu_row));
    if (!function || !ARRAY_PUSH(&pass->functions, function)) {
        free(function);
        return NULL;
    }
    *function = (struct gpu_function){code, pass->row_count++};
    for (uint32_t i = 0; i < count; i++)
        function->rows[i] = (struct gpu_row){.instruction = &code->instructions[i],
                                             .number = pass->row_count++,
                                             .use = amdgpu_counter_use(pass->isa, code->instructions[i].text)};
    return function;
}

/* NULL when memory runs out. */
static struct gpu_row *row_of(struct gpu_pass *pass, uint32_t instruction)
{
    struct gpu_function *function = pass->last_function;
    if (!function || instruction - function->code->info.first_instruction >= function->code->info.instruction_count) {
        const struct amdgpu_function *code = att_reader_function_of(gpu_reader(pass->job->trace), instruction);
        struct map_entry *entry = map_put(&pass->by_first_instruction, &code->info.first_instruction, sizeof(uint32_t));
        if (entry && !entry->value)
            entry->value = add_function(pass, code);
        if (!entry || !entry->value) {
            fail_memory(&pass->job->failure);
            return NULL;
        }
        function = pass->last_function = entry->value;
    }
    return &function->rows[instruction - function->code->info.first_instruction];
}

const tks_gpu_function *gpu_pass_function_at(const struct gpu_pass *pass, uint64_t code_object, uint64_t address)
{
    for (size_t i = 0; i < pass->functions.count; i++) {
        const struct amdgpu_function *code = pass->functions.items[i]->code;
        if (code->info.code_object == code_object && address >= code->info.address && address < code->end)
            return &code->info;
    }
    return NULL;
}

static void give_span(struct gpu_pass *pass, const struct gpu_lane *lane, int64_t start, tks_gpu_span span)
{
    if (export_has_range(pass->job)) {
        int64_t end = MIN(wrapping_add(start, span.cycles), pass->to);
        start = MAX(start, lane->wave.begin);
        if (end <= start)
            return;
        span.cycles = end - start;
    }
    pass->writer->span(pass->user, &lane->wave, span);
}

static void admit_wave(struct gpu_pass *pass, struct gpu_lane *lane, int64_t begin)
{
    lane->wave.id = ++pass->waves;
    lane->wave.begin = lane->latest_end = begin;
    lane->busy.placed = MAX(lane->busy.placed, begin);
    int64_t start = lane->spans_end;
    for (size_t i = 0; i < lane->held_spans.count; i++)
        start = wrapping_add(start, -lane->held_spans.items[i].cycles);
    for (size_t i = 0; i < lane->held_spans.count; i++) {
        give_span(pass, lane, start, lane->held_spans.items[i]);
        start = wrapping_add(start, lane->held_spans.items[i].cycles);
    }
}

static void take_span(struct gpu_pass *pass, struct gpu_lane *lane, tks_gpu_span span)
{
    int64_t start = lane->spans_end;
    if (start >= pass->to)
        return;
    lane->spans_end = wrapping_add(start, span.cycles);
    if (lane->wave.id)
        give_span(pass, lane, start, span);
    else if (lane->spans_end > pass->from || lane->held_spans.count > 0)
        export_has_memory(pass->job, ARRAY_PUSH(&lane->held_spans, span));
}

static void keep_link(void *user, const struct amdgpu_wait_link *link)
{
    struct gpu_pass *pass = user;
    if (link->operation.record)
        export_has_memory(pass->job, ARRAY_PUSH(&pass->links, *link));
}

static void take_record(struct gpu_pass *pass, struct gpu_lane *lane, const tks_gpu_record *record)
{
    bool is_placed = record->instruction != TKS_NO_INSTRUCTION, is_taken = is_in_range(pass, record->time);
    if (is_taken && !lane->wave.id)
        admit_wave(pass, lane, MAX(pass->from, lane->busy.placed));
    struct gpu_step step = {.record = record,
                            .row = is_placed ? row_of(pass, record->instruction) : NULL,
                            .id = is_taken ? ++pass->steps : 0,
                            .position = lane->position++,
                            .idle = busy_take(&lane->busy, record)};
    pass->links.count = 0;
    if (step.row && pass->writer->step && (step.row->use.waits | step.row->use.raises))
        amdgpu_outstanding_step(&lane->outstanding, &step.row->use, step.id, step.row->number, keep_link, pass);
    if (!is_taken)
        return;
    totals_add(step.row ? &step.row->totals : &pass->unplaced[record->category],
               (tks_gpu_totals){1, record->duration, record->stall, step.idle});
    lane->wave.records++;
    lane->wave.placed_records += is_placed;
    lane->latest_end = MAX(lane->latest_end, record->time + record->duration);
    step.links = pass->links.items;
    step.link_count = pass->links.count;
    if (pass->writer->step)
        pass->writer->step(pass->user, &lane->wave, &step);
}

static void start_wave(struct gpu_pass *pass, struct gpu_lane *lane, const tks_gpu_piece *piece)
{
    lane->wave = (struct gpu_wave){.cu = piece->cu, .simd = piece->simd, .slot = piece->slot, .lane = piece->lane};
    lane->busy = (struct busy_until){piece->begin, piece->begin};
    lane->spans_end = piece->begin;
    lane->position = lane->held_spans.count = 0;
    memset(lane->outstanding.counts, 0, sizeof lane->outstanding.counts);
    if (is_in_range(pass, piece->begin))
        admit_wave(pass, lane, piece->begin);
}

static void end_wave(struct gpu_pass *pass, struct gpu_lane *lane, const tks_gpu_piece *piece)
{
    if (!lane->wave.id && piece->begin < pass->from && piece->end > pass->from)
        admit_wave(pass, lane, pass->from);
    lane->wave.end = MIN(piece->end, MAX(pass->to, lane->latest_end));
    lane->wave.complete = piece->complete;
    if (lane->wave.id && pass->writer->end_wave)
        pass->writer->end_wave(pass->user, &lane->wave);
}

static bool take_piece(void *user, const tks_gpu_piece *piece)
{
    struct gpu_pass *pass = user;
    struct gpu_lane *lane = pass->lanes[piece->lane];
    if (!lane && !(lane = pass->lanes[piece->lane] = calloc(1, sizeof *lane)))
        return fail_memory(&pass->job->failure);
    if (piece->first)
        start_wave(pass, lane, piece);
    for (size_t i = 0; i < piece->record_count; i++)
        take_record(pass, lane, &piece->records[i]);
    for (size_t i = 0; i < piece->span_count && pass->writer->span; i++)
        take_span(pass, lane, piece->spans[i]);
    if (piece->last)
        end_wave(pass, lane, piece);
    return export_ok(pass->job);
}

static void give_event(struct gpu_pass *pass, tks_gpu_event_kind kind, const void *event)
{
    pass->events += kind != TKS_GPU_REALTIME;
    pass->writer->event(pass->user, kind, event);
}

/* The waves that run at the range's start are given as starting there. */
static void enter_range(struct gpu_pass *pass)
{
    pass->has_entered_range = true;
    for (size_t cu = 0; cu < GPU_MAX_CUS && pass->running > 0; cu++) {
        for (size_t lane = 0; pass->residents[cu] && lane < TKS_GPU_LANES; lane++) {
            tks_gpu_occupancy start = pass->residents[cu][lane];
            start.time = pass->from;
            if (start.start)
                give_event(pass, TKS_GPU_OCCUPANCY, &start);
        }
    }
}

static void take_occupancy(struct gpu_pass *pass, tks_gpu_occupancy event)
{
    if (event.time >= pass->from && !pass->has_entered_range)
        enter_range(pass);
    tks_gpu_occupancy **residents = &pass->residents[event.cu];
    if (event.time >= pass->to ||
        !export_has_memory(pass->job, *residents || (*residents = calloc(TKS_GPU_LANES, sizeof event))))
        return;
    tks_gpu_occupancy *resident = &(*residents)[(event.simd * 32u + event.slot) % TKS_GPU_LANES];
    uint32_t change = (uint32_t)event.start - resident->start;
    pass->running += change;
    pass->running_on[event.cu] += change;
    *resident = event;
    event.time = MAX(event.time, pass->from);
    if (pass->has_entered_range)
        give_event(pass, TKS_GPU_OCCUPANCY, &event);
}

static bool take_events(void *user, tks_gpu_event_kind kind, const void *events, size_t count)
{
    struct gpu_pass *pass = user;
    for (size_t i = 0; i < count; i++) {
        /* Each kind starts with its time. All clock readings are kept, since they align the engines. */
        const void *event = (const char *)events + i * att_event_sizes[kind];
        if (kind == TKS_GPU_OCCUPANCY)
            take_occupancy(pass, *(const tks_gpu_occupancy *)event);
        else if (kind == TKS_GPU_REALTIME || is_in_range(pass, *(const int64_t *)event))
            give_event(pass, kind, event);
    }
    return export_ok(pass->job);
}

static void forget_functions(struct gpu_pass *pass)
{
    while (pass->functions.count > 0)
        free(pass->functions.items[--pass->functions.count]);
    map_free(&pass->by_first_instruction);
    pass->last_function = NULL;
    pass->row_count = 0;
}

static void forget_residents(struct gpu_pass *pass)
{
    for (size_t cu = 0; cu < GPU_MAX_CUS; cu++) {
        free(pass->residents[cu]);
        pass->residents[cu] = NULL;
        pass->running_on[cu] = 0;
    }
    pass->running = 0;
    pass->has_entered_range = false;
}

static void enter_dispatch(struct gpu_pass *pass, const tks_gpu_dispatch *dispatch)
{
    if (pass->dispatch == dispatch)
        return;
    forget_functions(pass);
    memset(pass->unplaced, 0, sizeof pass->unplaced);
    pass->dispatch = dispatch;
    pass->dispatches++;
    pass->isa = att_dispatch_isa(gpu_reader(pass->job->trace), dispatch->index);
    if (pass->writer->begin_dispatch)
        pass->writer->begin_dispatch(pass->user);
}

static bool begin_engine(void *user, const tks_gpu_engine *engine, void **state)
{
    (void)state;
    struct gpu_pass *pass = user;
    enter_dispatch(pass, engine->dispatch);
    forget_residents(pass);
    pass->engine = engine->number;
    if (pass->writer->begin_engine && export_ok(pass->job))
        pass->writer->begin_engine(pass->user);
    return export_ok(pass->job);
}

static bool end_engine(void *user, const tks_gpu_engine *engine, void *state)
{
    (void)engine;
    (void)state;
    struct gpu_pass *pass = user;
    if (pass->writer->end_engine)
        pass->writer->end_engine(pass->user);
    return export_ok(pass->job);
}

/* Totals have no times, so they cannot be cut to a range. */
static bool needs_records(const struct gpu_pass *pass)
{
    return pass->writer->needs_records || export_has_range(pass->job);
}

static bool end_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct gpu_pass *pass = user;
    const struct att_listing *recorded = att_recorded_totals(summary);
    if (recorded && needs_records(pass))
        return true;
    enter_dispatch(pass, summary->dispatch);
    for (size_t i = 0; recorded && i < recorded->rows.count; i++) {
        const struct att_listing_row *given = &recorded->rows.items[i];
        struct gpu_row *row = given->instruction == TKS_NO_INSTRUCTION ? NULL : row_of(pass, given->instruction);
        if (row)
            totals_add(&row->totals, given->totals);
    }
    if (summary->why_empty)
        export_warn(pass->job, "NO_RECORDS", "dispatch %" PRIu64 " in %s has no instructions. %s",
                    summary->dispatch->number, summary->dispatch->path, summary->why_empty);
    if (export_ok(pass->job))
        pass->writer->end_dispatch(pass->user, summary);
    return export_ok(pass->job);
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

bool gpu_pass_run(struct gpu_pass *pass)
{
    struct export_job *job = pass->job;
    if (!export_ok(job) || !export_read_range(job, read_cycles, &pass->from, &pass->to))
        return false;
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = pass,
                               .flags = TKS_GPU_IN_ORDER | (pass->writer->span ? TKS_GPU_WANT_SPANS : 0u) |
                                        (needs_records(pass) ? TKS_GPU_NEED_RECORDS : 0u),
                               .begin_engine = begin_engine,
                               .piece = take_piece,
                               .events = pass->writer->event ? take_events : NULL,
                               .end_engine = end_engine,
                               .end_dispatch = end_dispatch};
    tks_error error;
    if (tks_gpu_read(job->trace, &visitor, &error) != TKS_OK)
        export_fail_with(job, &error);
    if (pass->dispatches == 0 && export_ok(job))
        fail(&job->failure, TKS_ERROR_INPUT,
             "the input has only totals per instruction, and no times. Export it as sqlite or folded, with no range");
    export_check_range(job, pass->waves + pass->events > 0);

    forget_functions(pass);
    forget_residents(pass);
    for (size_t i = 0; i < TKS_GPU_LANES; i++) {
        if (pass->lanes[i])
            free(pass->lanes[i]->held_spans.items);
        free(pass->lanes[i]);
    }
    free(pass->functions.items);
    free(pass->links.items);
    return export_ok(job);
}
