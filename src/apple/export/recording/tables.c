/* A run as tables: one for each schema, and those of the threads, processes and stacks that their rows refer to. */
#include "apple/export/recording/export.h"
#include "family/table_sink.h"

#include <ctype.h>

enum { PROCESSES, THREADS, FRAMES, FIRST_SCHEMA, MAX_NAME_BYTES = 80 };

static const struct table_layout own_layouts[] = {
    [PROCESSES] = {"processes", "pid INTEGER PRIMARY KEY, name TEXT", {NULL}},
    [THREADS] = {"threads",
                 "tid INTEGER PRIMARY KEY, pid INTEGER REFERENCES processes, name TEXT, main INTEGER",
                 {NULL}},
    [FRAMES] = {"frames",
                "stack INTEGER, depth INTEGER, address INTEGER, function TEXT, image TEXT, file TEXT, line INTEGER, "
                "inlined INTEGER, PRIMARY KEY (stack, depth)",
                {NULL}},
};

struct tables {
    struct table_sink *sink;
    struct recording_job opened;
    struct arena arena;
};

/* A name from the trace becomes letters, digits and underscores, and gets a number if `taken` has it. */
static const char *sql_name(struct tables *tables, struct map *taken, const char *name)
{
    char plain[MAX_NAME_BYTES + 1] = "";
    for (size_t i = 0; name[i] && i < MAX_NAME_BYTES; i++)
        plain[i] = isalnum((unsigned char)name[i]) && !(name[i] & 0x80) ? (char)tolower((unsigned char)name[i]) : '_';
    /* SQLite keeps some names for itself, and an index is named TABLE_by_COLUMN. */
    const char *prefix = !plain[0] || strncmp(plain, "sqlite_", strlen("sqlite_")) == 0 ? "_" : "";
    const char *suffix = strstr(plain, "_by_") ? "_" : "";
    for (unsigned number = 1;; number++) {
        const char *candidate =
            number == 1 ? arena_format(&tables->arena, "%s%s%s", prefix, plain, suffix)
                        : arena_format(&tables->arena, "%s%s_%u", prefix, plain, (unsigned)taken->count + number);
        size_t count = taken->count;
        if (!candidate || !map_put(taken, candidate, strlen(candidate))) {
            tables->arena.failed = true;
            return "";
        }
        if (taken->count > count)
            return candidate;
    }
}

static const char *sql_type(const struct column *column)
{
    switch (column->type.form) {
    case TYPE_UNKNOWN:
        return "";
    case TYPE_THREAD:
        return " INTEGER REFERENCES threads";
    case TYPE_PROCESS:
        return " INTEGER REFERENCES processes";
    case TYPE_FIXED_POINT:
        return " REAL";
    default:
        return column->type.form >= TYPE_STRING && column->type.form <= TYPE_LOCATION ? " TEXT" : " INTEGER";
    }
}

static struct table_layout layout_of(struct tables *tables, struct map *table_names, const struct recorded_table *table)
{
    struct table_layout layout = {sql_name(tables, table_names, table->name), .columns = NULL};
    struct map names = {0};
    struct out columns = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = sql_name(tables, &names, table->columns.items[i].name);
        out_format(&columns, "%s\"%s\"%s", i > 0 ? ", " : "", name, sql_type(&table->columns.items[i]));
        if (i == table->time && (strcmp(name, "time") == 0 || strcmp(name, "start") == 0))
            layout.indexed[0] = name;
    }
    if (table->columns.count == 0)
        out_text(&columns, "empty");
    tables->arena.failed |= !out_string(&columns);
    layout.columns = columns.failed ? "" : arena_string(&tables->arena, columns.text.items);
    out_free(&columns);
    map_free(&names);
    return layout;
}

/* It is empty if the job has failed. */
static struct table_schema schema_of(struct tables *tables)
{
    const struct recording *recording = tables->opened.recording;
    if (!export_ok(tables->sink->job))
        return (struct table_schema){0};
    size_t count = FIRST_SCHEMA + recording->tables.count;
    struct table_layout *layouts = arena_alloc(&tables->arena, count * sizeof *layouts);
    struct map names = {0};
    sql_name(tables, &names, "metadata");
    for (size_t i = 0; layouts && i < count; i++) {
        if (i < FIRST_SCHEMA)
            sql_name(tables, &names, own_layouts[i].name);
        layouts[i] =
            i < FIRST_SCHEMA ? own_layouts[i] : layout_of(tables, &names, recording->tables.items[i - FIRST_SCHEMA]);
    }
    map_free(&names);
    return export_has_memory(tables->sink->job, !tables->arena.failed) ? (struct table_schema){layouts, count, NULL}
                                                                       : (struct table_schema){0};
}

static struct cell cell_of(struct field field)
{
    switch (field.kind) {
    case FIELD_NONE:
        return (struct cell){.type = CELL_NULL};
    case FIELD_REAL:
        return REAL(field.real);
    case FIELD_TEXT:
        return TEXT(field.text);
    case FIELD_THREAD:
        return INTEGER(field.thread->tid);
    case FIELD_PROCESS:
        return INTEGER(field.process->pid);
    case FIELD_STACK:
        return INTEGER(field.stack->number);
    default:
        return INTEGER(field.number);
    }
}

static void add_rows(struct tables *tables, size_t index)
{
    const struct recorded_table *table = tables->opened.recording->tables.items[index];
    struct rows rows;
    for (rows_open(&rows, tables->opened.recording, table); table->columns.count > 0 && rows_next(&rows);) {
        if (table->time != NO_COLUMN && !recording_job_selects(&tables->opened, row_time(&rows.row)))
            continue;
        struct cell cells[MAX_COLUMNS];
        for (size_t i = 0; i < table->columns.count; i++)
            cells[i] = cell_of(row_field(&rows.row, i));
        tables_add_row(tables->sink, FIRST_SCHEMA + index, cells, table->columns.count);
    }
    rows_close(&rows);
}

static void add_frames(struct table_sink *sink, const struct apple_namer *namer)
{
    for (size_t number = 0; number < namer->stacks.count; number++) {
        const struct apple_stack *stack = namer->stacks.items[number];
        for (size_t depth = 0; depth < stack->depth; depth++) {
            const struct apple_frame *frame = stack->frames[depth];
            const char *image = frame->function->image;
            TABLES_ADD(sink, FRAMES, INTEGER(number), INTEGER(depth), INTEGER(frame->address),
                       LASTING_TEXT(frame->function->name), LASTING_TEXT(image[0] ? image : NULL),
                       LASTING_TEXT(frame->file), INTEGER_IF(frame->file, frame->line),
                       INTEGER(frame->inlined_in != NULL));
        }
    }
}

static void add_processes_and_threads(struct table_sink *sink, const struct kdebug_threads *all)
{
    for (size_t i = 0; i < all->processes.capacity; i++) {
        const struct kdebug_process *process = all->processes.entries[i].value;
        if (process)
            TABLES_ADD(sink, PROCESSES, INTEGER(process->pid), TEXT_IF_ANY(process->name));
    }
    for (size_t i = 0; i < all->threads.capacity; i++) {
        const struct kdebug_thread *thread = all->threads.entries[i].value;
        if (thread)
            TABLES_ADD(sink, THREADS, INTEGER(thread->tid), INTEGER_IF(thread->process, thread->process->pid),
                       TEXT_IF_ANY(thread->name), INTEGER(thread->is_main));
    }
}

static void add_all(struct tables *tables)
{
    struct recording *recording = tables->opened.recording;
    struct table_sink *sink = tables->sink;
    for (size_t i = 0; i < recording->tables.count; i++)
        add_rows(tables, i);
    if (!kdebug_ok(&recording->source) && export_ok(sink->job))
        export_fail_with(sink->job, &recording->source.error);
    add_frames(sink, &recording->namer);
    add_processes_and_threads(sink, &recording->threads);
    tables_add_metadata(sink, "instruments_run", INTEGER(recording->run));
    tables_add_metadata(sink, "instruments_version", TEXT(recording->facts.instruments_version));
    tables_add_metadata(sink, "origin_unix_microseconds",
                        INTEGER_IF(recording->facts.start_time, recording->facts.start_time / 1000));
    export_check_range(sink->job, tables->opened.found_any);
}

void recording_walk_tables(struct table_sink *sink)
{
    struct tables tables = {.sink = sink};
    recording_job_open(&tables.opened, sink->job);
    tables_begin(sink, schema_of(&tables));
    if (export_ok(sink->job))
        add_all(&tables);
    tables_end(sink, tables.opened.recording && tables.opened.recording->facts.is_synthetic);
    recording_job_close(&tables.opened);
    arena_free(&tables.arena);
}
