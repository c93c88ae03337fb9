/* A table of Instruments as CSV, under its own names for the columns. */
#include "apple/export/recording/export.h"
#include "apple/opening/trace.h"

#include <strings.h>

static bool is_plain_name(const char *name)
{
    return name[0] != '-' && strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == strlen(name);
}

static void write_heading(struct out *out, const struct recorded_table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = table->columns.items[i].name;
        out_text(out, i > 0 ? "," : "");
        (is_plain_name(name) ? out_text : out_csv_text)(out, name);
    }
    out_char(out, '\n');
}

static void write_cell(struct out *out, struct field field, struct out *scratch)
{
    if (field.kind < FIELD_TEXT || field.kind == FIELD_THREAD) {
        out_field(out, field);
        return;
    }
    scratch->text.count = 0;
    out_field(scratch, field);
    if (out_string(scratch))
        out_csv_text(out, scratch->text.items);
}

static void write_rows(struct out *out, struct recording *recording, const struct recorded_table *table)
{
    struct out scratch = {0};
    struct rows rows;
    write_heading(out, table);
    for (rows_open(&rows, recording, table); !out->failed && !scratch.failed && rows_next(&rows);) {
        for (size_t i = 0; i < table->columns.count; i++) {
            if (i > 0)
                out_char(out, ',');
            write_cell(out, row_field(&rows.row, i), &scratch);
        }
        out_char(out, '\n');
    }
    rows_close(&rows);
    if (scratch.failed)
        kdebug_fail_memory(&recording->source);
    out_free(&scratch);
}

static void fail_no_such_table(struct recording *recording, const char *name)
{
    struct out names = {0};
    for (size_t i = 0; i < recording->tables.count; i++)
        if (recording->tables.items[i]->row_count > 0)
            out_format(&names, "%s%s", names.text.count > 0 ? ", " : "", recording->tables.items[i]->name);
    if (out_string(&names))
        kdebug_fail(&recording->source, TKS_ERROR_ARGUMENT, "run %u has no table \"%s\". Those with rows are: %s",
                    (unsigned)recording->run, name, names.text.count > 0 ? names.text.items : "none");
    else
        kdebug_fail_memory(&recording->source);
    out_free(&names);
}

bool recording_dump(tks_trace *trace, const char *name, struct out *out, tks_error *error)
{
    struct recording *recording = apple_open_recording(trace->state, 0, error);
    if (!recording)
        return false;
    const struct recorded_table *table = NULL;
    for (size_t i = 0; !table && i < recording->tables.count; i++)
        if (strcasecmp(recording->tables.items[i]->name, name) == 0)
            table = recording->tables.items[i];
    if (table)
        write_rows(out, recording, table);
    else
        fail_no_such_table(recording, name);
    bool ok = recording_finish(recording, error);
    recording_close(recording);
    return ok;
}
