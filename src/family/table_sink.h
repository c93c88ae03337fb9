/* Tables of typed cells. A family's walk adds the rows, and a format's writer takes them.
 * A failure stays in the job, and later calls do nothing. */
#ifndef FAMILY_TABLE_SINK_H
#define FAMILY_TABLE_SINK_H

#include "family/export_job.h"

struct table_layout {
    const char *name;
    const char *columns; /* as in CREATE TABLE */
    const char *indexed[3];
};

struct table_schema {
    const struct table_layout *layouts;
    size_t count;
    const char *views; /* statements of SQL, or NULL */
};

struct cell {
    enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT, CELL_LASTING_TEXT } type;
    union {
        int64_t integer;
        double real;
        const char *text;
        size_t offset; /* a writer's own: of a text's copy, while its row waits */
    };
};

/* An unsigned number above 2^63 becomes negative; printf('%x') in SQL gives it back. */
#define INTEGER(value) ((struct cell){CELL_INTEGER, .integer = (int64_t)(value)})
#define INTEGER_IF(known, value) ((known) ? INTEGER(value) : (struct cell){.type = CELL_NULL})
/* For an INTEGER PRIMARY KEY that counts from 1. */
#define NEXT_ID ((struct cell){.type = CELL_NULL})
/* NaN stands for a value that is not known. */
#define REAL(value) ((struct cell){CELL_REAL, .real = (value)})
/* NULL stands for a text that is not known. A lasting text is not copied, and must stay until tables_end(). */
#define TEXT(value) ((struct cell){CELL_TEXT, .text = (value)})
#define TEXT_IF_ANY(value) TEXT((value) && (value)[0] ? (value) : NULL)
#define LASTING_TEXT(value) ((struct cell){CELL_LASTING_TEXT, .text = (value)})

/* The format's side. */

/* `begin` comes first and `end` last, also after a failure. The schema lasts until then. */
struct table_writer {
    void (*begin)(void *user, const struct table_schema *schema);
    void (*row)(void *user, size_t table, const struct cell *cells, size_t count);
    void (*metadata)(void *user, const char *key, struct cell value);
    void (*end)(void *user, const struct table_schema *schema);
};

/* Has the job's trace walked into `writer`. */
void tables_write(struct export_job *job, const struct table_writer *writer, void *user);

/* The family's side. */

struct table_sink {
    struct export_job *job;

    const struct table_writer *writer;
    void *user;
    struct table_schema schema;
};

/* What `schema` points to must last until tables_end(), which must follow also after a failure. */
void tables_begin(struct table_sink *sink, struct table_schema schema);
void tables_end(struct table_sink *sink, bool synthetic);

/* `table` is its place among the layouts. There must be a cell for each column. */
static inline void tables_add_row(struct table_sink *sink, size_t table, const struct cell *cells, size_t count)
{
    if (export_ok(sink->job))
        sink->writer->row(sink->user, table, cells, count);
}

#define TABLES_ADD(sink, table, ...)                                                                                   \
    tables_add_row(sink, table, (const struct cell[]){__VA_ARGS__}, COUNT_OF(((const struct cell[]){__VA_ARGS__})))

void tables_add_metadata(struct table_sink *sink, const char *key, struct cell value);

#endif
