/* A new SQLite database. */
#include "base/arena.h"
#include "base/text.h"
#include "family/export_format.h"
#include "family/table_sink.h"
#include "formats/sqlite_files.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/stat.h>

/* A statement for many rows is three times as fast as one for each. Old releases of SQLite take 999 values. */
enum { BATCH_CELLS = 512, BATCH_TEXT_BYTES = 1 << 20, STEPS_BETWEEN_PROGRESS = 1 << 20 };
/* "TKSC", which tells an export from other databases. */
enum { APPLICATION_ID = 0x544b5343 };

struct table {
    const struct table_layout *layout;
    size_t columns;
    sqlite3_stmt *insert_batch;
    ARRAY(struct cell) cells; /* of the rows that wait */
    struct out texts;
};

struct database {
    struct export_job *job;
    struct database_files files;
    sqlite3 *connection;
    ARRAY(struct table) tables; /* those of the schema, and then the metadata */
};

static const struct table_layout metadata = {"metadata", "key TEXT PRIMARY KEY, value", {NULL}};

static bool check(struct database *database, int code)
{
    struct export_job *job = database->job;
    if (code == SQLITE_OK || code == SQLITE_DONE || !export_ok(job))
        return export_ok(job);
    if (code == SQLITE_NOMEM)
        return fail_memory(&job->failure);
    errno = database->files.problem;
    return errno ? fail_errno(&job->failure, "write", job->path)
                 : fail(&job->failure, TKS_ERROR_IO, "cannot write %s: %s", job->path,
                        sqlite3_errmsg(database->connection));
}

PRINTF_LIKE(2) static bool run(struct database *database, const char *format, ...)
{
    if (!export_ok(database->job))
        return false;
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    bool ok = check(database, sql ? sqlite3_exec(database->connection, sql, NULL, NULL, NULL) : SQLITE_NOMEM);
    sqlite3_free(sql);
    return ok;
}

static int is_cancelled(void *job)
{
    return !export_goes_on(job);
}

/* A table with a key of several columns is its own index. */
static void add_table(struct database *database, const struct table_layout *layout)
{
    const char *options = strstr(layout->columns, "PRIMARY KEY (") ? " WITHOUT ROWID" : "";
    if (run(database, "CREATE TABLE \"%s\" (%s)%s", layout->name, layout->columns, options))
        export_has_memory(database->job, ARRAY_PUSH(&database->tables, (struct table){.layout = layout}));
}

/* SQLite would apply an older database's journal to the new one. */
static bool check_no_journal(struct export_job *job)
{
    static const char *const endings[] = {"-wal", "-journal"};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(endings) && export_ok(job); i++) {
        const char *journal = arena_format(&arena, "%s%s", job->path, endings[i]);
        struct stat status;
        if (!journal)
            fail_memory(&job->failure);
        else if (stat(journal, &status) == 0 && status.st_size > 0)
            fail(&job->failure, TKS_ERROR_IO,
                 "%s shows that %s is open in another program, or was when that ended. Close it, or give another name",
                 journal, job->path);
    }
    arena_free(&arena);
    return export_ok(job);
}

static void begin_database(void *user, const struct table_schema *schema)
{
    struct database *database = user;
    struct export_job *job = database->job;
    if (!check_no_journal(job))
        return;
    if (!export_has_memory(job, database_files_open(&database->files, job->file)))
        return;
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    check(database, sqlite3_open_v2("export", &database->connection, flags, database->files.name));
    run(database,
        "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA cache_size = -8192;"
        "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN",
        APPLICATION_ID, EXPORT_VERSION);
    for (size_t i = 0; i < schema->count; i++)
        add_table(database, &schema->layouts[i]);
    add_table(database, &metadata);
}

/* OR FAIL spares SQLite a journal for each statement. */
static sqlite3_stmt *prepare_insert(struct database *database, const struct table *table)
{
    struct out sql = {0};
    out_format(&sql, "INSERT OR FAIL INTO \"%s\" VALUES (?", table->layout->name);
    for (size_t i = 1; i < table->cells.count; i++)
        out_text(&sql, i % table->columns ? ",?" : "),(?");
    out_char(&sql, ')');
    sqlite3_stmt *insert = NULL;
    check(database, out_string(&sql) ? sqlite3_prepare_v2(database->connection, sql.text.items, -1, &insert, NULL)
                                     : SQLITE_NOMEM);
    out_free(&sql);
    return insert;
}

static int bind(sqlite3_stmt *insert, int place, const struct cell *cell, const char *texts)
{
    switch (cell->type) {
    case CELL_INTEGER:
        return sqlite3_bind_int64(insert, place, cell->integer);
    case CELL_REAL:
        return sqlite3_bind_double(insert, place, cell->real);
    case CELL_TEXT:
        return sqlite3_bind_text(insert, place, texts + cell->offset, -1, SQLITE_STATIC);
    case CELL_LASTING_TEXT:
        return sqlite3_bind_text(insert, place, cell->text, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(insert, place);
    }
}

static bool is_full(const struct table *table)
{
    return table->cells.count + table->columns > BATCH_CELLS;
}

static void insert_rows(struct database *database, struct table *table)
{
    if (table->cells.count == 0 || !export_ok(database->job) || !export_has_memory(database->job, !table->texts.failed))
        return;
    if (is_full(table) && !table->insert_batch)
        table->insert_batch = prepare_insert(database, table);
    sqlite3_stmt *insert = is_full(table) ? table->insert_batch : prepare_insert(database, table);
    if (!insert)
        return;
    int code = SQLITE_OK;
    for (size_t i = 0; i < table->cells.count && code == SQLITE_OK; i++)
        code = bind(insert, (int)i + 1, &table->cells.items[i], table->texts.text.items);
    check(database, code == SQLITE_OK ? sqlite3_step(insert) : code);
    if (insert == table->insert_batch)
        sqlite3_reset(insert);
    else
        sqlite3_finalize(insert);
    table->cells.count = table->texts.text.count = 0;
}

/* How many of the `size` bytes at `text` come before the first that is not valid UTF-8. */
static size_t valid_length(const char *text, size_t size)
{
    size_t valid = 0;
    while (valid < size) {
        uint32_t code;
        size_t length = (text[valid] & 0x80) ? text_read_character(text + valid, size - valid, &code) : 1;
        if (length == 0)
            break;
        valid += length;
    }
    return valid;
}

/* Paths and some texts of a trace may hold any bytes, which programs that read the database refuse. */
static struct cell hold_text(struct table *table, const char *text)
{
    if (!text)
        return (struct cell){.type = CELL_NULL};
    struct cell cell = {CELL_TEXT, .offset = table->texts.text.count};
    const char *end = text + strlen(text);
    while (text < end) {
        size_t valid = valid_length(text, (size_t)(end - text));
        out_bytes(&table->texts, text, valid);
        text += valid;
        if (text < end) {
            out_char(&table->texts, '?');
            text++;
        }
    }
    out_char(&table->texts, '\0');
    return cell;
}

static void add_row(void *user, size_t index, const struct cell *cells, size_t count)
{
    struct database *database = user;
    struct table *table = &database->tables.items[index];
    table->columns = count;
    if (!export_has_memory(database->job, ARRAY_RESERVE(&table->cells, (size_t)BATCH_CELLS)))
        return;
    for (size_t i = 0; i < count; i++)
        table->cells.items[table->cells.count++] =
            cells[i].type == CELL_TEXT ? hold_text(table, cells[i].text) : cells[i];
    if (is_full(table) || table->texts.text.count > BATCH_TEXT_BYTES)
        insert_rows(database, table);
}

static void add_metadata(void *user, const char *key, struct cell value)
{
    struct database *database = user;
    const struct cell cells[] = {TEXT(key), value};
    add_row(database, database->tables.count - 1, cells, COUNT_OF(cells));
}

static void add_indexes(struct database *database, const struct table_layout *layout)
{
    for (size_t i = 0; i < COUNT_OF(layout->indexed) && layout->indexed[i]; i++)
        run(database, "CREATE INDEX \"%s_by_%.*s\" ON \"%s\" (%s)", layout->name, (int)strcspn(layout->indexed[i], ","),
            layout->indexed[i], layout->name, layout->indexed[i]);
}

static void end_database(void *user, const struct table_schema *schema)
{
    struct database *database = user;
    if (database->connection)
        sqlite3_progress_handler(database->connection, STEPS_BETWEEN_PROGRESS, is_cancelled, database->job);
    for (size_t i = 0; i < database->tables.count; i++) {
        struct table *table = &database->tables.items[i];
        insert_rows(database, table);
        sqlite3_finalize(table->insert_batch);
        free(table->cells.items);
        out_free(&table->texts);
        add_indexes(database, table->layout);
    }
    run(database, "%s; COMMIT", schema->views ? schema->views : "");
    sqlite3_close(database->connection);
    if (database->files.vfs.zName)
        database_files_close(&database->files);
    free(database->tables.items);
}

static void write_sqlite(struct export_job *job)
{
    static const struct table_writer writer = {begin_database, add_row, add_metadata, end_database};
    struct database database = {.job = job};
    tables_write(job, &writer, &database);
}

const struct export_format sqlite_format = {
    .number = TKS_EXPORT_SQLITE,
    .name = "sqlite",
    .summary = "a database with a row for each instruction, event or layer",
    .source = EXPORT_FROM_TABLES,
    .output = EXPORT_TO_FILE,
    .write = write_sqlite,
};
