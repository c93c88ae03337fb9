#include "gpu/capture/results.h"

#include "base/out.h"
#include "os/window.h"

#include <ctype.h>
#include <sqlite3.h>

/* A stranger's database must not keep us busy: this many thousand SQLite steps are some seconds. */
enum { MAX_THOUSAND_STEPS = 200000, MAX_VALUE_BYTES = 64 << 20 };
enum { MAX_BYTES_IN_MEMORY = 1 << 30 };

/* SQLite reads a file of its own in place. Anything else it gets as a copy in memory. */
struct database {
    const char *path;
    char *copy;
    uint64_t copy_size;
};

static uint64_t number(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

static const char *text(sqlite3_stmt *row, int column)
{
    const char *value = (const char *)sqlite3_column_text(row, column);
    return value ? value : "";
}

static bool add_object(struct att_results *results, sqlite3_stmt *row)
{
    bool has_delta = sqlite3_column_type(row, 3) != SQLITE_NULL;
    struct att_results_object object = {number(row, 0), arena_string(&results->arena, text(row, 4)), number(row, 1),
                                        number(row, 2), number(row, has_delta ? 3 : 1)};
    return object.uri && ARRAY_PUSH(&results->objects, object);
}

static bool add_agent(struct att_results *results, sqlite3_stmt *row)
{
    struct att_results_agent agent = {number(row, 0), arena_string(&results->arena, text(row, 1)), number(row, 2)};
    return agent.name && ARRAY_PUSH(&results->agents, agent);
}

static bool add_kernel(struct att_results *results, sqlite3_stmt *row)
{
    struct att_results_kernel kernel = {number(row, 0), att_results_kernel_symbol(results, text(row, 1)),
                                        number(row, 2)};
    return kernel.symbol && ARRAY_PUSH(&results->kernels, kernel);
}

#define EXTRA(path) "CASE WHEN json_valid(extdata) THEN json_extract(extdata, '$." path "') END"

/* Table names end in a UUID. Of the column lists the first that the table has is used. */
static const struct table {
    const char *name;
    const char *columns[3];
    bool (*add)(struct att_results *results, sqlite3_stmt *row);
} tables[] = {
    {"rocpd_info_code_object*",
     {"id, load_base, load_size, load_delta, uri", "id, load_base, load_size, load_delta, NULL",
      "id, load_base, load_size, NULL, NULL"},
     add_object},
    {"rocpd_info_agent*", {EXTRA("id.handle") ", name, id", EXTRA("id.handle") ", name, NULL"}, add_agent},
    {"rocpd_info_kernel_symbol*",
     {"code_object_id, kernel_name, kernel_object + " EXTRA("kernel_code_entry_byte_offset"),
      "code_object_id, kernel_name, NULL"},
     add_kernel},
};

/* Returns an SQLite result; SQLITE_ERROR if the table lacks the columns. */
static int read_table(sqlite3 *db, const struct table *table, const char *name, struct att_results *results)
{
    sqlite3_stmt *rows = NULL;
    int status = SQLITE_ERROR;
    for (size_t i = 0; i < COUNT_OF(table->columns) && table->columns[i] && status == SQLITE_ERROR; i++) {
        char *query = sqlite3_mprintf("SELECT %s FROM \"%w\"", table->columns[i], name);
        status = query ? sqlite3_prepare_v2(db, query, -1, &rows, NULL) : SQLITE_NOMEM;
        sqlite3_free(query);
    }
    if (status == SQLITE_OK)
        status = sqlite3_step(rows);
    while (status == SQLITE_ROW)
        status = table->add(results, rows) ? sqlite3_step(rows) : SQLITE_NOMEM;
    sqlite3_finalize(rows);
    return status == SQLITE_DONE ? SQLITE_OK : status;
}

/* Reads stored tables only: a view or a virtual table would run the database's own code. */
static int read_matching_tables(sqlite3 *db, const struct table *table, struct att_results *results)
{
    sqlite3_stmt *names = NULL;
    int status = sqlite3_prepare_v2(
        db, "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name GLOB ?", -1, &names, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_bind_text(names, 1, table->name, -1, SQLITE_STATIC);
    if (status == SQLITE_OK)
        status = sqlite3_step(names);
    bool found = false;
    while (status == SQLITE_ROW) {
        status = read_table(db, table, text(names, 0), results);
        found |= status == SQLITE_OK;
        if (status == SQLITE_OK || status == SQLITE_ERROR)
            status = sqlite3_step(names);
    }
    sqlite3_finalize(names);
    if (status != SQLITE_DONE)
        return status;
    return found ? SQLITE_OK : SQLITE_NOTFOUND;
}

static int count_steps(void *thousands)
{
    return ++*(unsigned *)thousands > MAX_THOUSAND_STEPS;
}

/* "Immutable" keeps SQLite from locking or writing beside the file, which may be on read-only media. */
static int open_untouched(const char *path, sqlite3 **db)
{
    struct out uri = {0};
    out_text(&uri, "file:");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        out_format(&uri, isalnum(*at) ? "%c" : "%%%02x", *at);
    out_text(&uri, "?immutable=1");
    const char *name = out_string(&uri);
    int status = name ? sqlite3_open_v2(name, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL) : SQLITE_NOMEM;
    out_free(&uri);
    return status;
}

static int open_database(const struct database *database, sqlite3 **db)
{
    if (!database->copy)
        return open_untouched(database->path, db);
    int status = sqlite3_open_v2(":memory:", db, SQLITE_OPEN_READWRITE, NULL);
    if (status != SQLITE_OK)
        return status;
    sqlite3_int64 size = (sqlite3_int64)database->copy_size;
    return sqlite3_deserialize(*db, "main", (unsigned char *)database->copy, size, size, SQLITE_DESERIALIZE_READONLY);
}

/* SQLite refuses a database in memory whose header asks for a write-ahead log. */
static void drop_log_mode(struct database *database)
{
    enum { WRITE_VERSION_AT = 18, READ_VERSION_AT = 19, WITHOUT_LOG = 1, WITH_LOG = 2 };
    if (database->copy_size > READ_VERSION_AT && database->copy[READ_VERSION_AT] == WITH_LOG)
        database->copy[WRITE_VERSION_AT] = database->copy[READ_VERSION_AT] = WITHOUT_LOG;
}

static bool copy_database(struct database *database, struct input input, tks_error *error)
{
    struct window window;
    if (!window_open(&window, input, error))
        return false;
    database->copy_size = window.file_size;
    database->copy = window_take(&window, window.file_size, MAX_BYTES_IN_MEMORY, error);
    window_close(&window);
    if (!database->copy)
        return false;
    drop_log_mode(database);
    return true;
}

static int read_database(struct att_results *results, const struct database *database, bool is_cut)
{
    sqlite3 *db = NULL;
    unsigned thousand_steps = 0;
    int status = open_database(database, &db);
    if (status == SQLITE_OK) {
        sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
        sqlite3_progress_handler(db, 1000, count_steps, &thousand_steps);
        status = sqlite3_exec(db, "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON", NULL, NULL, NULL);
    }
    /* This makes SQLite take a file that is shorter than its header says. The file still cannot be written. */
    if (status == SQLITE_OK && is_cut)
        status = sqlite3_exec(db, "PRAGMA writable_schema = ON", NULL, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(tables) && status == SQLITE_OK; i++) {
        status = read_matching_tables(db, &tables[i], results);
        if (status == SQLITE_NOTFOUND && tables[i].add != add_object)
            status = SQLITE_OK;
    }
    sqlite3_close(db);
    return status;
}

bool att_results_read_db(struct att_results *results, struct input input, tks_error *error)
{
    struct database database = {.path = input.path};
    bool is_whole_file = input_is_plain_file(&input);
    if (!is_whole_file && !copy_database(&database, input, error))
        return false;
    int status = read_database(results, &database, false);
    if (status == SQLITE_CORRUPT && results->objects.count == 0)
        read_database(results, &database, true);
    free(database.copy);
    if (status == SQLITE_NOMEM)
        return fail_memory(error);
    return status == SQLITE_OK ||
           fail(error, TKS_ERROR_INPUT, "%s is not a usable results database (%s)", input.name,
                status == SQLITE_NOTFOUND ? "it has no rocpd_info_code_object table" : sqlite3_errstr(status));
}
