/* The file has a node for each table: its schema, and then its rows, with an element for each column. */
#include "apple/instruments/xctrace.h"

#include "apple/instruments/xctrace_values.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

enum { ROOT, NODE, ROW, CELL, INSIDE_CELL };
enum { ROWS_BETWEEN_PROGRESS = 1 << 14, MAX_ELEMENT_NAME = 64 };

struct cell {
    char type_name[MAX_ELEMENT_NAME];
    const struct field *field;
};

struct reading {
    struct recording *recording;
    struct window window;
    struct xctrace_values values;
    uint64_t row_count;

    uint32_t run, node_count;
    struct recorded_table *table; /* of this node, or of the one before if this has no schema */
    size_t columns[MAX_COLUMNS];  /* the table's column for each cell of a row */
    size_t column_count;
    bool is_in_schema, is_in_row, has_own_table;
    const char *mnemonic, *type_name; /* of the schema's column at hand */

    struct cell cells[MAX_COLUMNS];
    size_t cell_count;
};

uint32_t xctrace_run_of_query(const char *xpath)
{
    const char *run = xpath ? strstr(xpath, "run[") : NULL;
    unsigned long number = run ? strtoul(run + strcspn(run, "0123456789]"), NULL, 10) : 0;
    return number > 0 && number <= INT32_MAX ? (uint32_t)number : 1;
}

static void begin_node(struct reading *reading, const char *xpath)
{
    reading->run = xctrace_run_of_query(xpath);
    reading->node_count++;
    reading->has_own_table = false;
}

static void begin_table(struct reading *reading, const char *name)
{
    reading->table = recording_add_table(reading->recording, reading->run, name);
    reading->column_count = 0;
    reading->has_own_table = true;
}

/* Earlier rows lack a column that a later node of the same schema brings. */
static bool widen_rows(struct recording *recording, struct recorded_table *table)
{
    size_t width = table->columns.count, rows = (size_t)table->row_count;
    if (!kdebug_remember(&recording->source, 2 * rows * sizeof(union slot), "rows"))
        return false;
    if (!ARRAY_RESERVE(&table->slots, rows * width))
        return kdebug_fail_memory(&recording->source);
    for (size_t row = rows; row-- > 0;) {
        memmove(table->slots.items + row * width, table->slots.items + row * (width - 1),
                (width - 1) * sizeof(union slot));
        table->slots.items[row * width + width - 1].field = NULL;
    }
    table->slots.count = rows * width;
    return true;
}

static void add_column(struct reading *reading, const char *name, const char *type_name)
{
    struct recorded_table *table = reading->table;
    if (!table)
        return;
    size_t width = table->columns.count;
    size_t column = recording_add_column(reading->recording, table, name, type_name);
    if (reading->column_count < MAX_COLUMNS)
        reading->columns[reading->column_count++] = column;
    if (table->columns.count > width)
        widen_rows(reading->recording, table);
}

static bool fits_table(const struct reading *reading)
{
    if (!reading->table || reading->cell_count != reading->column_count)
        return false;
    for (size_t i = 0; i < reading->cell_count; i++) {
        const char *found = reading->cells[i].type_name;
        const char *wanted =
            reading->columns[i] == NO_COLUMN ? "" : reading->table->columns.items[reading->columns[i]].type_name;
        if (wanted[0] && !text_equal(found, "sentinel") && !text_equal(found, wanted))
            return false;
    }
    return true;
}

/* Where a query selects several tables, xctrace writes only the schema of the first. */
static void find_table_of_node(struct reading *reading)
{
    struct recording *recording = reading->recording;
    if (fits_table(reading)) {
        const struct recorded_table *before = reading->table;
        size_t count = reading->column_count;
        begin_table(reading, before->name);
        for (size_t i = 0; i < count && reading->columns[i] != NO_COLUMN; i++) {
            struct column column = before->columns.items[reading->columns[i]];
            add_column(reading, column.name, column.type_name);
        }
        return;
    }
    char name[2 * MAX_ELEMENT_NAME];
    snprintf(name, sizeof name, "table-%u", (unsigned)reading->node_count);
    kdebug_warn(
        &recording->source, "NO_SCHEMA",
        "a table has no schema, so it is called %s, and its columns after their types. Export each table on its "
        "own to have their names",
        name);
    begin_table(reading, name);
    for (size_t i = 0; reading->table && i < reading->cell_count; i++) {
        const char *type_name = reading->cells[i].type_name;
        bool is_taken = column_named(reading->table, type_name) != NO_COLUMN;
        snprintf(name, sizeof name, is_taken ? "%s-%zu" : "%s", type_name, i + 1);
        add_column(reading, name, type_name);
    }
}

static void add_row(struct reading *reading)
{
    struct kdebug_source *source = &reading->recording->source;
    if (!reading->has_own_table)
        find_table_of_node(reading);
    struct recorded_table *table = reading->table;
    size_t width = table ? table->columns.count : 0;
    if (width == 0 || !kdebug_ok(source) || !kdebug_remember(source, 2 * width * sizeof(union slot), "rows"))
        return;
    if (!ARRAY_RESERVE(&table->slots, table->slots.count + width)) {
        kdebug_fail_memory(source);
        return;
    }
    union slot *slots = table->slots.items + table->slots.count;
    for (size_t i = 0; i < width; i++)
        slots[i].field = NULL;
    for (size_t i = 0; i < MIN(reading->cell_count, reading->column_count); i++)
        if (reading->columns[i] != NO_COLUMN)
            slots[reading->columns[i]].field = reading->cells[i].field;
    table->slots.count += width;
    table->row_count++;
    bool is_due = ++reading->row_count % ROWS_BETWEEN_PROGRESS == 0 && source->on_progress;
    if (is_due &&
        !source->on_progress(source->user, window_bytes_read(&reading->window), window_stored_size(&reading->window)))
        fail_stopped(&source->error);
}

static bool begin_element(void *user, const char *name, const char **attributes, unsigned depth)
{
    struct reading *reading = user;
    struct kdebug_source *source = &reading->recording->source;
    if (depth >= CELL && reading->is_in_row) {
        xctrace_begin_value(&reading->values, name, attributes, depth);
    } else if (depth == ROOT && !text_equal(name, "trace-query-result")) {
        kdebug_fail(
            source, TKS_ERROR_INPUT,
            "this is the table of contents that `xctrace export --toc` writes, and has no rows. Open the .trace "
            "bundle itself, or export a table with --xpath");
    } else if (depth == NODE) {
        begin_node(reading, xml_attribute(attributes, "xpath"));
    } else if (depth == ROW) {
        const char *schema = text_equal(name, "schema") ? xml_attribute(attributes, "name") : NULL;
        reading->is_in_schema = schema != NULL;
        reading->is_in_row = text_equal(name, "row");
        reading->cell_count = 0;
        if (schema)
            begin_table(reading, schema);
    } else if (depth == CELL) {
        reading->mnemonic = reading->type_name = "";
    }
    return kdebug_ok(source);
}

static void end_in_schema(struct reading *reading, const char *name, const char *text, unsigned depth)
{
    struct apple_namer *namer = &reading->recording->namer;
    if (depth == CELL && text_equal(name, "col"))
        add_column(reading, reading->mnemonic, reading->type_name);
    else if (depth == INSIDE_CELL && text_equal(name, "mnemonic"))
        reading->mnemonic = namer_text(namer, text);
    else if (depth == INSIDE_CELL && text_equal(name, "engineering-type"))
        reading->type_name = namer_text(namer, text);
}

static void end_in_row(struct reading *reading, const char *name, const char *text, unsigned depth)
{
    const struct field *field = xctrace_end_value(&reading->values, name, text, depth);
    if (depth > CELL)
        return;
    /* Frames in an element of a type that is not known belong to no stack. */
    reading->recording->namer.pending.count = 0;
    if (reading->cell_count == MAX_COLUMNS)
        return;
    struct cell *cell = &reading->cells[reading->cell_count++];
    cell->field = field;
    if (!reading->has_own_table)
        snprintf(cell->type_name, sizeof cell->type_name, "%s", name);
}

static bool end_element(void *user, const char *name, const char *text, unsigned depth)
{
    struct reading *reading = user;
    if (depth >= CELL && reading->is_in_row)
        end_in_row(reading, name, text, depth);
    else if (depth >= CELL && reading->is_in_schema)
        end_in_schema(reading, name, text, depth);
    else if (depth == ROW && reading->is_in_row)
        add_row(reading);
    return kdebug_ok(&reading->recording->source);
}

static void read_rows(struct reading *reading)
{
    static const struct xml_visitor visitor = {begin_element, end_element};
    struct kdebug_source *source = &reading->recording->source;
    tks_error problem = {0};
    if (xml_read(&reading->window, &visitor, reading, &problem) || !kdebug_ok(source))
        return;
    if (problem.status != TKS_ERROR_INPUT)
        source->error = problem;
    else if (reading->row_count == 0)
        kdebug_fail(source, TKS_ERROR_INPUT, "it %s", problem.message);
    else
        kdebug_warn(source, "DAMAGED", "it %s; the rows from there on are left out", problem.message);
}

void xctrace_skip_blanks(struct window *window)
{
    for (size_t left = window_fill(window, 1); left > 0 && isspace(*window->at); left--)
        window->at++;
}

void xctrace_read(struct recording *recording)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading) {
        kdebug_fail_memory(&recording->source);
        return;
    }
    reading->recording = reading->values.recording = recording;
    if (window_open_unpacked(&reading->window, recording->bundle->files.items->input, &recording->source.error)) {
        xctrace_skip_blanks(&reading->window);
        read_rows(reading);
        window_close(&reading->window);
    }
    xctrace_values_free(&reading->values);
    free(reading);
}
