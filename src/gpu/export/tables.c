/* The rows of the tables that docs/exports.md lists for a thread trace. */
#include "family/table_sink.h"
#include "gpu/code/source_text.h"
#include "gpu/export/event_tables.h"
#include "gpu/export/export.h"
#include "gpu/export/job_walk.h"

/* The tables of events come last, in the order of their kinds. */
enum { DISPATCHES, FUNCTIONS, INSTRUCTIONS, WAVES, RECORDS, WAITS, EVENTS, TABLE_COUNT = EVENTS + ATT_EVENT_KINDS };

static const struct table_layout fixed_layouts[EVENTS] = {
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
};

static const char views[] =
    "CREATE VIEW executed AS SELECT r.id, d.number AS dispatch_number, w.se, w.cu, w.simd, w.slot, r.wave, r.position, "
    "r.time, r.duration, r.stall, r.idle, r.category, r.instruction, i.vaddr, i.text, i.file, i.line "
    "FROM records r JOIN waves w ON w.id = r.wave JOIN dispatches d ON d.id = w.dispatch "
    "LEFT JOIN instructions i ON i.id = r.instruction";

struct tables {
    struct gpu_walk walk;
    struct table_sink *sink;
    struct table_layout layouts[TABLE_COUNT];
    struct out event_columns[ATT_EVENT_KINDS];        /* the texts of those layouts */
    uint64_t first_row;                               /* the id of the dispatch's row 0 */
    int64_t cycles[TKS_GPU_LANES][TKS_GPU_STALL + 1]; /* that each lane's wave has spent in each state */
    struct out source;
    bool synthetic;
};

/* If memory runs out the job has failed, and the columns of events are left empty. */
static void make_layouts(struct tables *tables)
{
    memcpy(tables->layouts, fixed_layouts, sizeof fixed_layouts);
    for (size_t kind = 0; kind < ATT_EVENT_KINDS; kind++) {
        struct out *out = &tables->event_columns[kind];
        out_text(out, "dispatch INTEGER REFERENCES dispatches, se INTEGER");
        for (const struct event_column *column = event_tables[kind].columns; column->name; column++)
            out_format(out, ", %s %s", column->name, column->type == EVENT_CATEGORY ? "TEXT" : "INTEGER");
        const char *columns = out_string(out);
        if (!export_has_memory(tables->walk.job, columns))
            columns = "";
        tables->layouts[EVENTS + kind] = (struct table_layout){.name = event_tables[kind].name, .columns = columns};
    }
}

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
    struct tables *tables = user;
    int64_t *cycles = &tables->cycles[wave->lane][span.state];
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

static void add_event(void *user, tks_gpu_event_kind kind, const void *event)
{
    struct tables *tables = user;
    struct cell cells[2 + EVENT_MAX_COLUMNS];
    size_t count = 0;
    cells[count++] = dispatch_id(tables);
    cells[count++] = INTEGER(tables->walk.engine);
    for (const struct event_column *column = event_tables[kind].columns; column->name; column++) {
        uint64_t value = event_value(column, event);
        if (column->type == EVENT_CATEGORY)
            cells[count++] = LASTING_TEXT(tks_gpu_category_name((unsigned)value));
        else
            cells[count++] = INTEGER(value);
    }
    tables_add_row(tables->sink, EVENTS + (size_t)kind, cells, count);
}

static void add_instruction(struct tables *tables, const struct code_row *row, struct cell function_id)
{
    const tks_source_frame *frame = row->instruction->source;
    const char *source = source_text(&tables->source, frame, true);
    if (!export_has_memory(tables->walk.job, source))
        return;
    TABLES_ADD(tables->sink, INSTRUCTIONS, INTEGER(tables->first_row + row->number), function_id,
               INTEGER(row->instruction->address), TEXT(row->instruction->text), TEXT(frame ? frame->file : NULL),
               INTEGER_IF(frame && frame->line >= 0, frame->line), TEXT_IF_ANY(source), INTEGER(row->totals.hits),
               INTEGER(row->totals.latency), INTEGER(row->totals.stall), INTEGER(row->totals.idle));
}

static void add_function(struct tables *tables, const struct executed_function *function)
{
    const tks_gpu_function *info = &function->code->info;
    struct cell id = INTEGER(tables->first_row + function->number);
    TABLES_ADD(tables->sink, FUNCTIONS, id, dispatch_id(tables), TEXT(info->name), TEXT(info->symbol),
               INTEGER(info->code_object), INTEGER(info->address));
    for (uint32_t i = 0; i < info->instruction_count; i++)
        add_instruction(tables, &function->rows[i], id);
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
    static const struct gpu_writer writer = {
        .step = add_step, .span = add_span, .end_wave = add_wave, .event = add_event, .end_dispatch = add_dispatch};
    struct tables tables = {
        .walk = {.job = sink->job, .writer = &writer, .user = &tables}, .sink = sink, .first_row = 1};
    make_layouts(&tables);
    tables_begin(sink, (struct table_schema){tables.layouts, TABLE_COUNT, views});
    gpu_walk_run(&tables.walk);
    tables_end(sink, tables.synthetic);
    out_free(&tables.source);
    for (size_t kind = 0; kind < ATT_EVENT_KINDS; kind++)
        out_free(&tables.event_columns[kind]);
}
