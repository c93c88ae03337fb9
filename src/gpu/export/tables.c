#include "family/table_sink.h"
#include "gpu/code/source_text.h"
#include "gpu/export/export.h"
#include "gpu/export/walk.h"

enum { DISPATCHES, FUNCTIONS, INSTRUCTIONS, WAVES, RECORDS, WAITS, OCCUPANCY, PERF, SHADERDATA, REALTIME, OTHER_SIMD };

#define ENGINE_COLUMNS "dispatch INTEGER REFERENCES dispatches, se INTEGER, time INTEGER"

static const struct table_layout layouts[] = {
    [DISPATCHES] = {"dispatches",
                    "id INTEGER PRIMARY KEY, number INTEGER, agent INTEGER, process TEXT, path TEXT, kernel TEXT, "
                    "chip TEXT, family TEXT, realtime_hz INTEGER, synthetic INTEGER, load_address_guessed INTEGER",
                    {NULL}},
    [FUNCTIONS] = {"functions",
                   "id INTEGER PRIMARY KEY, dispatch INTEGER REFERENCES dispatches, name TEXT, symbol TEXT, "
                   "code_object INTEGER, vaddr INTEGER",
                   {NULL}},
    [INSTRUCTIONS] =
        {"instructions",
         "id INTEGER PRIMARY KEY, function INTEGER REFERENCES functions, vaddr INTEGER, text TEXT, "
         "file TEXT, line INTEGER, source TEXT, hits INTEGER, latency INTEGER, stall INTEGER, idle INTEGER",
         {"function"}},
    [WAVES] = {"waves",
               "id INTEGER PRIMARY KEY, dispatch INTEGER REFERENCES dispatches, se INTEGER, cu INTEGER, simd INTEGER, "
               "slot INTEGER, begin_time INTEGER, end_time INTEGER, complete INTEGER, records INTEGER, idle INTEGER, "
               "exec INTEGER, wait INTEGER, stall INTEGER",
               {"dispatch"}},
    [RECORDS] = {"records",
                 "id INTEGER PRIMARY KEY, wave INTEGER REFERENCES waves, position INTEGER, time INTEGER, "
                 "duration INTEGER, stall INTEGER, idle INTEGER, category TEXT, "
                 "instruction INTEGER REFERENCES instructions",
                 {"wave", "instruction"}},
    [WAITS] = {"waits",
               "wait INTEGER REFERENCES records, operation INTEGER REFERENCES records, counter TEXT, count INTEGER, "
               "certain INTEGER, PRIMARY KEY (wait, operation, counter)",
               {NULL}},
    [OCCUPANCY] = {"occupancy",
                   ENGINE_COLUMNS ", cu INTEGER, simd INTEGER, slot INTEGER, start INTEGER, code_object INTEGER, "
                                  "vaddr INTEGER",
                   {NULL}},
    [PERF] = {"perf",
              ENGINE_COLUMNS ", cu INTEGER, bank INTEGER, c0 INTEGER, c1 INTEGER, c2 INTEGER, c3 INTEGER",
              {NULL}},
    [SHADERDATA] = {"shaderdata",
                    ENGINE_COLUMNS ", cu INTEGER, simd INTEGER, slot INTEGER, value INTEGER, flags INTEGER",
                    {NULL}},
    [REALTIME] = {"realtime", ENGINE_COLUMNS ", realtime INTEGER", {NULL}},
    [OTHER_SIMD] = {"other_simd", ENGINE_COLUMNS ", cycles INTEGER, cu INTEGER, category TEXT", {NULL}},
};

static const char views[] =
    "CREATE VIEW executed AS SELECT r.id, d.number AS dispatch_number, w.se, w.cu, w.simd, w.slot, r.wave, r.position, "
    "r.time, r.duration, r.stall, r.idle, r.category, r.instruction, i.vaddr, i.text, i.file, i.line "
    "FROM records r JOIN waves w ON w.id = r.wave JOIN dispatches d ON d.id = w.dispatch "
    "LEFT JOIN instructions i ON i.id = r.instruction";

struct tables {
    struct gpu_walk walk;
    struct table_sink *sink;
    uint64_t first_row; /* the id of the dispatch's row 0 */
    int64_t cycles[TKS_GPU_LANES][TKS_GPU_STALL + 1];
    struct out source;
    bool synthetic;
};

static struct cell dispatch_id(const struct tables *tables)
{
    return INTEGER(tables->walk.dispatch->index + 1);
}

static void add_step(void *user, const struct walk_wave *wave, const struct walk_step *step)
{
    struct tables *tables = user;
    const tks_gpu_record *record = step->record;
    TABLES_ADD(tables->sink, RECORDS, NEXT_ID, INTEGER(wave->id), INTEGER(step->position), INTEGER(record->time),
               INTEGER(record->duration), INTEGER(record->stall), INTEGER(step->idle),
               LASTING_TEXT(tks_gpu_category_name(record->category)),
               INTEGER_IF(step->row, tables->first_row + step->row->number));
    for (size_t i = 0; i < step->links.count; i++) {
        const struct amdgpu_wait_link *link = &step->links.items[i];
        TABLES_ADD(tables->sink, WAITS, INTEGER(step->id), INTEGER(link->operation.record),
                   LASTING_TEXT(amdgpu_counter_name(link->counter)), INTEGER(link->count), INTEGER(link->certain));
    }
}

static void add_span(void *user, const struct walk_wave *wave, tks_gpu_span span)
{
    int64_t *cycles = &((struct tables *)user)->cycles[wave->lane][span.state];
    *cycles = wrapping_add(*cycles, span.cycles);
}

static void add_wave(void *user, const struct walk_wave *wave)
{
    struct tables *tables = user;
    int64_t *cycles = tables->cycles[wave->lane];
    TABLES_ADD(tables->sink, WAVES, INTEGER(wave->id), dispatch_id(tables), INTEGER(tables->walk.engine),
               INTEGER(wave->cu), INTEGER(wave->simd), INTEGER(wave->slot), INTEGER(wave->begin), INTEGER(wave->end),
               INTEGER(wave->complete), INTEGER(wave->records), INTEGER(cycles[TKS_GPU_IDLE]),
               INTEGER(cycles[TKS_GPU_EXEC]), INTEGER(cycles[TKS_GPU_WAIT]), INTEGER(cycles[TKS_GPU_STALL]));
    memset(cycles, 0, sizeof tables->cycles[0]);
}

#define ADD_EVENT(table, event, ...)                                                                                   \
    TABLES_ADD(tables->sink, table, dispatch_id(tables), INTEGER(tables->walk.engine), INTEGER((event)->time),         \
               __VA_ARGS__)

static void add_event(void *user, tks_gpu_event_kind kind, const void *event)
{
    struct tables *tables = user;
    const tks_gpu_occupancy *wave = event;
    const tks_gpu_counters *sample = event;
    const tks_gpu_shader_data *data = event;
    const tks_gpu_realtime *reading = event;
    const tks_gpu_other_simd *other = event;
    if (kind == TKS_GPU_OCCUPANCY)
        ADD_EVENT(OCCUPANCY, wave, INTEGER(wave->cu), INTEGER(wave->simd), INTEGER(wave->slot), INTEGER(wave->start),
                  INTEGER(wave->code_object), INTEGER(wave->address));
    else if (kind == TKS_GPU_COUNTERS)
        ADD_EVENT(PERF, sample, INTEGER(sample->cu), INTEGER(sample->bank), INTEGER(sample->counts[0]),
                  INTEGER(sample->counts[1]), INTEGER(sample->counts[2]), INTEGER(sample->counts[3]));
    else if (kind == TKS_GPU_SHADER_DATA)
        ADD_EVENT(SHADERDATA, data, INTEGER(data->cu), INTEGER(data->simd), INTEGER(data->slot), INTEGER(data->value),
                  INTEGER(data->flags));
    else if (kind == TKS_GPU_REALTIME)
        ADD_EVENT(REALTIME, reading, INTEGER(reading->ticks));
    else
        ADD_EVENT(OTHER_SIMD, other, INTEGER(other->cycles), INTEGER(other->cu),
                  LASTING_TEXT(tks_gpu_category_name(other->category)));
}

static void add_function(struct tables *tables, const struct executed_function *function)
{
    const tks_gpu_function *info = &function->code->info;
    struct cell id = INTEGER(tables->first_row + function->number);
    TABLES_ADD(tables->sink, FUNCTIONS, id, dispatch_id(tables), TEXT(info->name), TEXT(info->symbol),
               INTEGER(info->code_object), INTEGER(info->address));
    for (const struct code_row *row = function->rows; row < function->rows + info->instruction_count; row++) {
        const tks_source_frame *frame = row->instruction->source;
        const char *source = source_text(&tables->source, frame, true);
        if (export_has_memory(tables->walk.job, source))
            TABLES_ADD(tables->sink, INSTRUCTIONS, INTEGER(tables->first_row + row->number), id,
                       INTEGER(row->instruction->address), TEXT(row->instruction->text),
                       TEXT(frame ? frame->file : NULL), INTEGER_IF(frame && frame->line >= 0, frame->line),
                       TEXT_IF_ANY(source), INTEGER(row->totals.hits), INTEGER(row->totals.latency),
                       INTEGER(row->totals.stall), INTEGER(row->totals.idle));
    }
}

static void add_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct tables *tables = user;
    const tks_gpu_dispatch *dispatch = summary->dispatch;
    TABLES_ADD(tables->sink, DISPATCHES, dispatch_id(tables), INTEGER(dispatch->number), INTEGER(dispatch->agent),
               TEXT_IF_ANY(dispatch->process), TEXT(dispatch->path),
               TEXT(summary->kernel_count > 0 ? summary->kernels[0] : NULL), TEXT_IF_ANY(summary->chip),
               TEXT_IF_ANY(summary->family), INTEGER_IF(summary->realtime_hz, summary->realtime_hz),
               INTEGER(dispatch->synthetic), INTEGER(summary->load_address_guessed));
    for (size_t i = 0; i < tables->walk.code.functions.count; i++)
        add_function(tables, tables->walk.code.functions.items[i]);
    tables->first_row += tables->walk.code.row_count;
    tables->synthetic |= dispatch->synthetic;
}

void gpu_walk_tables(struct table_sink *sink)
{
    struct export_job *job = sink->job;
    static const struct gpu_writer writer = {
        .step = add_step, .span = add_span, .end_wave = add_wave, .event = add_event, .end_dispatch = add_dispatch};
    struct tables tables = {.walk = {.job = job, .writer = &writer, .user = &tables}, .sink = sink, .first_row = 1};
    tables_begin(sink, (struct table_schema){layouts, COUNT_OF(layouts), views});
    gpu_walk_run(&tables.walk);
    out_free(&tables.source);
    tables_end(sink, tables.synthetic);
}
