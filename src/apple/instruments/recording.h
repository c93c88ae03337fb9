/* One run of Instruments, as tables. It is the same whether it comes from a bundle or from XML.
 *
 * A recording serves one read of a trace. Its `source` takes the warnings, holds the first error, and limits memory.
 * Once that has an error, rows end and fields are empty. */
#ifndef APPLE_INSTRUMENTS_RECORDING_H
#define APPLE_INSTRUMENTS_RECORDING_H

#include "apple/file/threads.h"
#include "apple/instruments/bundle.h"
#include "apple/instruments/types.h"
#include "apple/symbols/namer.h"

struct field {
    enum field_kind {
        FIELD_NONE,
        FIELD_NUMBER,
        FIELD_NEGATIVE, /* `number` is its two's complement */
        FIELD_ADDRESS,
        FIELD_REAL,
        FIELD_TEXT,
        FIELD_THREAD,
        FIELD_PROCESS,
        FIELD_STACK,
    } kind;
    /* What these point to lasts as long as the recording. */
    union {
        uint64_t number;
        double real;
        const char *text;
        struct kdebug_thread *thread;
        struct kdebug_process *process;
        const struct apple_stack *stack;
    };
};

/* A field as it is kept: a bundle's number, all ones for none; or for XML the field itself, NULL for none. */
union slot {
    uint64_t stored;
    const struct field *field;
};

enum { MAX_COLUMNS = 128, MAX_TABLES = 4096 };
#define NO_COLUMN SIZE_MAX

struct column {
    const char *name; /* Instruments' mnemonic */
    const char *type_name;
    struct engineering_type type;
};

struct recorded_table {
    const char *name; /* of its schema */
    uint32_t run;
    ARRAY(struct column) columns;
    size_t time, duration, thread, process; /* the columns that say when and where; any may be NO_COLUMN */
    uint64_t row_count;                     /* as stated. Damage can make the rows fewer */

    ARRAY(const struct store *) stores; /* of a bundle: a table can be kept in several */
    ARRAY(union slot) slots;            /* of XML: all rows */
};

/* What is known of the run. Texts may be NULL. Nothing here names the device, or has the target's environment. */
struct run_facts {
    const char *instruments_version, *template_name, *model, *system;
    int64_t start_time;                  /* nanoseconds since 1970; 0 if it is not known */
    uint64_t duration;                   /* likewise */
    const struct kdebug_process *target; /* NULL if all processes were recorded, or if it is not known */
    bool is_synthetic;
};

struct recording {
    struct kdebug_source source;
    const struct bundle *bundle;
    uint32_t run;
    ARRAY(uint32_t) runs; /* all that there are */
    struct run_facts facts;
    ARRAY(struct recorded_table *) tables; /* by name, the empty ones too */
    struct kdebug_threads threads;
    struct apple_namer namer;

    struct map tables_by_name;
    struct bundle_values *values; /* NULL for XML */
    struct arena arena;
};

/* For those who fill a recording. These give NULL or NO_COLUMN past a limit, with a warning, or with an error. */
struct recorded_table *recording_add_table(struct recording *recording, uint32_t run, const char *name);
size_t recording_add_column(struct recording *recording, struct recorded_table *table, const char *name,
                            const char *type_name);
void recorded_table_free(struct recorded_table *table);

/* NULL unless the run has a table of this name with rows. */
const struct recorded_table *recording_table(const struct recording *recording, const char *name);
/* The first column that has one of these names, which spaces separate; or NO_COLUMN. */
size_t column_named(const struct recorded_table *table, const char *names);

#endif
