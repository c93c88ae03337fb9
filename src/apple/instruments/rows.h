/* Reading the rows of a table, and their fields. */
#ifndef APPLE_INSTRUMENTS_ROWS_H
#define APPLE_INSTRUMENTS_ROWS_H

#include "apple/instruments/content.h"
#include "apple/instruments/recording.h"

struct recorded_row {
    struct recording *recording;
    const struct recorded_table *table;
    const union slot *slots; /* one for each column. A copy of them makes a row that lasts */
};

/* A bundle's rows are read as a stream. Any number of these may be open at once. */
struct rows {
    struct recorded_row row; /* the one that rows_next() came to */

    size_t next_store, end_store;
    const struct store *store; /* the one being read, or NULL */
    struct content content;
    uint64_t rows_read; /* of that store, or of a table of XML */
    uint8_t *buffer;
    size_t at, end;
    union slot slots[MAX_COLUMNS];
};

/* `table` may be NULL, and then has no rows. */
void rows_open(struct rows *rows, struct recording *recording, const struct recorded_table *table);
/* A table has one part for each store. The rows of a part are mostly in the order of their times. */
size_t rows_part_count(const struct recorded_table *table);
void rows_open_part(struct rows *rows, struct recording *recording, const struct recorded_table *table, size_t part);
/* False at the end, after an error, and when the user cancels. */
bool rows_next(struct rows *rows);
void rows_close(struct rows *rows);

/* All of these take NO_COLUMN. Those that want one kind of field give `otherwise` or NULL for any other. */
struct field row_field(const struct recorded_row *row, size_t column);
uint64_t row_number(const struct recorded_row *row, size_t column, uint64_t otherwise);
const char *row_text(const struct recorded_row *row, size_t column, const char *otherwise);
struct kdebug_thread *row_thread(const struct recorded_row *row, size_t column);
const struct apple_stack *row_stack(const struct recorded_row *row, size_t column);

/* The viewer has times as JavaScript numbers, and this is over 50 days. */
#define LATEST_TIME (INT64_C(1) << 52)
/* In nanoseconds, up to LATEST_TIME; 0 if the row has none. */
int64_t row_time(const struct recorded_row *row);
int64_t row_duration(const struct recorded_row *row);
/* That of the row's thread, or else of its own column. */
struct kdebug_process *row_process(const struct recorded_row *row);

/* A thread is its id, a process "name(pid)", and a stack "inner < outer". */
void out_field(struct out *out, struct field field);

#endif
