/* Filling a new SQLite database. A failure stays in the job, and later calls do nothing. */
#ifndef FORMATS_SQLITE_H
#define FORMATS_SQLITE_H

#include "family/export_job.h"
#include "formats/sqlite_files.h"

struct table_layout {
    const char *name;
    const char *columns; /* as in CREATE TABLE */
    const char *indexed[3];
};

struct cell {
    enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT, CELL_LASTING_TEXT } type;
    union {
        int64_t integer;
        double real;
        const char *text;
        size_t offset; /* of a text's copy, while its row waits */
    };
};

/* An unsigned number above 2^63 becomes negative; printf('%x') in SQL gives it back. */
#define INTEGER(value) ((struct cell){CELL_INTEGER, .integer = (int64_t)(value)})
#define INTEGER_IF(known, value) ((known) ? INTEGER(value) : (struct cell){.type = CELL_NULL})
/* For an INTEGER PRIMARY KEY that counts from 1. */
#define NEXT_ID ((struct cell){.type = CELL_NULL})
/* SQLite stores NaN as NULL. */
#define REAL(value) ((struct cell){CELL_REAL, .real = (value)})
/* NULL gives NULL. A lasting text is not copied, and must stay until the database is closed. */
#define TEXT(value) ((struct cell){CELL_TEXT, .text = (value)})
#define TEXT_IF_ANY(value) TEXT((value) && (value)[0] ? (value) : NULL)
#define LASTING_TEXT(value) ((struct cell){CELL_LASTING_TEXT, .text = (value)})

struct database {
    struct export_job *job;
    struct database_files files;
    sqlite3 *connection;
    ARRAY(struct table) tables;
};

/* `kind` goes into the table `metadata`. Call database_close() also after a failure. */
bool database_open(struct database *database, struct export_job *job, const char *kind,
                   const struct table_layout *layouts, size_t count);
/* `index` is the table's place among the layouts. There must be a cell for each column. */
#define DATABASE_ADD(database, index, ...)                                                                             \
    database_add(database, index, (const struct cell[]){__VA_ARGS__}, COUNT_OF(((const struct cell[]){__VA_ARGS__})))
void database_add(struct database *database, size_t index, const struct cell *cells, size_t count);
void database_add_metadata(struct database *database, const char *key, struct cell value);
/* Makes the indexes, runs `views` unless it is NULL, and frees all. Returns whether the database is whole. */
bool database_close(struct database *database, bool synthetic, const char *views);

#endif
