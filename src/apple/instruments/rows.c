#include "apple/instruments/rows.h"

#include "apple/instruments/store.h"
#include "apple/instruments/values.h"
#include "base/bytes.h"
#include "base/put.h"

#include <inttypes.h>

/* Offsets in a bulkstore's header. */
enum { FIRST_ROW = 12, ROW_BYTES = 16, HEADER_BYTES = 24 };
enum { STORE_MAGIC = 0x12340a0a, BUFFER_BYTES = 64 << 10, SLACK_BYTES = 8, ROWS_BETWEEN_PROGRESS = 1 << 16 };

void rows_open(struct rows *rows, struct recording *recording, const struct recorded_table *table)
{
    rows->row = (struct recorded_row){recording, table, rows->slots};
    rows->next_store = 0;
    rows->end_store = table ? table->stores.count : 0;
    rows->store = NULL;
    rows->rows_read = 0;
    rows->buffer = NULL;
}

size_t rows_part_count(const struct recorded_table *table)
{
    return table ? MAX(table->stores.count, 1) : 0;
}

void rows_open_part(struct rows *rows, struct recording *recording, const struct recorded_table *table, size_t part)
{
    rows_open(rows, recording, table);
    rows->next_store = part;
    rows->end_store = MIN(part + 1, rows->end_store);
}

static void close_store(struct rows *rows)
{
    if (rows->store)
        content_close(&rows->content);
    rows->store = NULL;
}

void rows_close(struct rows *rows)
{
    close_store(rows);
    free(rows->buffer);
    rows->buffer = NULL;
}

static bool skip_header(struct rows *rows)
{
    struct content *content = &rows->content;
    const char *name = content_name(content->file), *table = rows->row.table->name;
    uint8_t header[HEADER_BYTES];
    bool is_store = content_read(content, header, sizeof header) == sizeof header && load32(header) == STORE_MAGIC;
    if (!is_store || load32(header + FIRST_ROW) - HEADER_BYTES > BUFFER_BYTES) {
        if (!content->is_damaged)
            kdebug_warn(content->source, "DAMAGED", "%s has no header, so rows of %s are missing", name, table);
        return false;
    }
    size_t padding = load32(header + FIRST_ROW) - HEADER_BYTES;
    content_read(content, rows->buffer, padding);
    if (load32(header + ROW_BYTES) == rows->store->row_bytes)
        return true;
    /* Without a descriptor the layout is a guess, which matters only if there are rows. */
    if (rows->store->has_row_count || content_read(content, header, 1) > 0)
        kdebug_warn(content->source, "UNKNOWN_RECORDS",
                    "%s has rows of %" PRIu32 " bytes, but the columns of %s take %" PRIu32 "; it is left out", name,
                    load32(header + ROW_BYTES), table, rows->store->row_bytes);
    return false;
}

static void open_next_store(struct rows *rows)
{
    struct kdebug_source *source = &rows->row.recording->source;
    if (!rows->buffer)
        rows->buffer = calloc(BUFFER_BYTES + SLACK_BYTES, 1);
    if (!rows->buffer) {
        kdebug_fail_memory(source);
        return;
    }
    rows->store = rows->row.table->stores.items[rows->next_store++];
    rows->rows_read = rows->at = rows->end = 0;
    memset(rows->slots, 0xff, rows->row.table->columns.count * sizeof rows->slots[0]);
    if (!content_open(&rows->content, source, rows->store->rows) || !skip_header(rows))
        close_store(rows);
}

static bool is_all_zero(const uint8_t *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* NULL at the store's end. Its unused part is zeros, and so is what an interrupted copy did not write. */
static const uint8_t *next_stored_row(struct rows *rows)
{
    const struct store *store = rows->store;
    if (store->has_row_count && rows->rows_read == store->row_count)
        return NULL;
    if (rows->end - rows->at < store->row_bytes) {
        rows->at = 0;
        rows->end =
            content_read(&rows->content, rows->buffer, (size_t)BUFFER_BYTES / store->row_bytes * store->row_bytes);
        if (rows->end < store->row_bytes)
            return NULL;
    }
    const uint8_t *bytes = rows->buffer + rows->at;
    rows->at += store->row_bytes;
    /* Only a first row can be real and all zero: a tick at the time 0. */
    bool may_be_zero = rows->rows_read == 0 && (store->has_row_count || !is_all_zero(bytes, rows->end));
    return may_be_zero || !is_all_zero(bytes, store->row_bytes) ? bytes : NULL;
}

static void finish_store(struct rows *rows)
{
    const struct store *store = rows->store;
    content_check_rest(&rows->content);
    if (store->has_row_count && rows->rows_read < store->row_count && kdebug_ok(rows->content.source))
        kdebug_warn(rows->content.source, "TRUNCATED", "%s ends after %" PRIu64 " of its %" PRIu64 " rows of %s",
                    content_name(store->rows), rows->rows_read, store->row_count, rows->row.table->name);
    close_store(rows);
}

static void unpack_row(struct rows *rows, const uint8_t *bytes)
{
    const struct store *store = rows->store;
    for (const struct store_field *field = store->fields; field != store->fields + store->field_count; field++) {
        uint64_t ones = UINT64_MAX >> (64 - field->bit_count);
        uint64_t value = load64(bytes + field->first_bit / 8) >> field->first_bit % 8 & ones;
        rows->slots[field->column].stored = value == ones ? UINT64_MAX : value;
    }
}

static bool goes_on(struct rows *rows)
{
    struct kdebug_source *source = &rows->row.recording->source;
    bool is_due = rows->rows_read % ROWS_BETWEEN_PROGRESS == 0 && source->on_progress && kdebug_ok(source);
    uint64_t total = MAX(rows->row.table->row_count, rows->rows_read);
    if (is_due && !source->on_progress(source->user, rows->rows_read, total))
        fail_stopped(&source->error);
    return kdebug_ok(source);
}

static bool next_of_xml(struct rows *rows)
{
    const struct recorded_table *table = rows->row.table;
    if (rows->rows_read == table->row_count || !goes_on(rows))
        return false;
    rows->row.slots = table->slots.items + rows->rows_read++ * table->columns.count;
    return true;
}

bool rows_next(struct rows *rows)
{
    if (!rows->row.table)
        return false;
    if (rows->row.recording->bundle->is_xml)
        return next_of_xml(rows);
    while ((rows->store || rows->next_store < rows->end_store) && goes_on(rows)) {
        if (!rows->store) {
            open_next_store(rows);
            continue;
        }
        const uint8_t *bytes = next_stored_row(rows);
        if (bytes) {
            rows->rows_read++;
            unpack_row(rows, bytes);
            return true;
        }
        finish_store(rows);
    }
    return false;
}

struct field row_field(const struct recorded_row *row, size_t column)
{
    if (column == NO_COLUMN)
        return (struct field){FIELD_NONE, {0}};
    union slot slot = row->slots[column];
    if (row->recording->bundle->is_xml)
        return slot.field ? *slot.field : (struct field){FIELD_NONE, {0}};
    enum type_form form = row->table->columns.items[column].type.form;
    bool is_stack = form >= TYPE_BACKTRACE && form <= TYPE_CALLSTACK;
    return bundle_value(row->recording, form, slot.stored, is_stack ? kdebug_pid(row_process(row)) : KDEBUG_NO_PID);
}

uint64_t row_number(const struct recorded_row *row, size_t column, uint64_t otherwise)
{
    struct field field = row_field(row, column);
    return field.kind >= FIELD_NUMBER && field.kind <= FIELD_ADDRESS ? field.number : otherwise;
}

const char *row_text(const struct recorded_row *row, size_t column, const char *otherwise)
{
    struct field field = row_field(row, column);
    return field.kind == FIELD_TEXT ? field.text : otherwise;
}

struct kdebug_thread *row_thread(const struct recorded_row *row, size_t column)
{
    struct field field = row_field(row, column);
    return field.kind == FIELD_THREAD ? field.thread : NULL;
}

const struct apple_stack *row_stack(const struct recorded_row *row, size_t column)
{
    struct field field = row_field(row, column);
    return field.kind == FIELD_STACK ? field.stack : NULL;
}

static int64_t nanoseconds_in(const struct recorded_row *row, size_t column)
{
    int64_t number = (int64_t)row_number(row, column, 0);
    return MAX(MIN(number, LATEST_TIME), 0);
}

int64_t row_time(const struct recorded_row *row)
{
    return nanoseconds_in(row, row->table->time);
}

int64_t row_duration(const struct recorded_row *row)
{
    return nanoseconds_in(row, row->table->duration);
}

struct kdebug_process *row_process(const struct recorded_row *row)
{
    const struct kdebug_thread *thread = row_thread(row, row->table->thread);
    if (thread && thread->process)
        return thread->process;
    struct field field = row_field(row, row->table->process);
    return field.kind == FIELD_PROCESS ? field.process : NULL;
}

void out_field(struct out *out, struct field field)
{
    switch (field.kind) {
    case FIELD_NONE:
        break;
    case FIELD_NUMBER:
        out_u64(out, field.number);
        break;
    case FIELD_NEGATIVE:
        out_i64(out, (int64_t)field.number);
        break;
    case FIELD_ADDRESS:
        out_text(out, hex_text(field.number).text);
        break;
    case FIELD_REAL:
        out_format(out, "%.12g", field.real);
        break;
    case FIELD_TEXT:
        out_text(out, field.text);
        break;
    case FIELD_THREAD:
        out_u64(out, field.thread->tid);
        break;
    case FIELD_PROCESS:
        out_text(out, field.process->label);
        break;
    case FIELD_STACK:
        out_stack(out, field.stack, SIZE_MAX);
        break;
    }
}
