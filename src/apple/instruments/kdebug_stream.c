#include "apple/instruments/kdebug_stream.h"

#include "apple/file/chunk.h"

enum { CHUNK_BYTES = 32 << 10, MAX_PARTS = 256, MAX_COMPARED = 256 };
enum { SAMPLE = 0x25000000, SAMPLED_THREAD = 0x25010004, KERNEL_FRAMES = 0x2502000c, USER_FRAMES = 0x25020010 };
enum { KERNEL_STACK = 0x25020014, USER_STACK = 0x25020018, HAS_KERNEL_STACK = 4, HAS_USER_STACK = 8 };

struct stream_part {
    struct rows rows;
    struct kdebug_columns columns;
    size_t kernel_stack, user_stack;
    bool is_kdebug; /* and not time-sample */
    int64_t time;   /* of the row at hand */
};

struct given_record {
    tks_kdebug_record record;
    size_t store; /* which tells its part from the others */
};

static void add_chunk_header(struct out *bytes, uint32_t tag, uint64_t length)
{
    const uint32_t start[] = {tag, 0};
    out_bytes(bytes, start, sizeof start);
    out_bytes(bytes, &length, sizeof length);
}

static void add_file_header(struct kdebug_stream *stream)
{
    enum { IS_64_BIT = 1, BILLION = 1000000000 };
    uint64_t start = (uint64_t)stream->recording->facts.start_time;
    const struct {
        uint32_t numerator, denominator;
        uint64_t timestamp, seconds;
        uint32_t microseconds, minutes_west, unused, flags;
    } fields = {1, 1, 0, start / BILLION, (uint32_t)(start % BILLION / 1000), .flags = IS_64_BIT};
    add_chunk_header(&stream->bytes, KDEBUG_V3, sizeof fields);
    out_bytes(&stream->bytes, &fields, sizeof fields);
}

static void close_part(struct kdebug_stream *stream, size_t index)
{
    struct stream_part **parts = stream->parts.items;
    rows_close(&parts[index]->rows);
    free(parts[index]);
    memmove((void *)&parts[index], (void *)&parts[index + 1], (--stream->parts.count - index) * sizeof *parts);
}

static void advance(struct kdebug_stream *stream, size_t index)
{
    struct stream_part *part = stream->parts.items[index];
    if (rows_next(&part->rows))
        part->time = row_time(&part->rows.row);
    else
        close_part(stream, index);
}

static void open_parts(struct kdebug_stream *stream, const char *name, bool is_kdebug)
{
    struct recording *recording = stream->recording;
    const struct recorded_table *table = recording_table(recording, name);
    if (rows_part_count(table) > MAX_PARTS)
        kdebug_fail(&recording->source, TKS_ERROR_INPUT, "%s is in more stores than the limit of %d", name, MAX_PARTS);
    for (size_t i = 0; i < rows_part_count(table) && kdebug_ok(&recording->source); i++) {
        struct stream_part *part = calloc(1, sizeof *part);
        if (!part || !ARRAY_PUSH(&stream->parts, part)) {
            free(part);
            kdebug_fail_memory(&recording->source);
            return;
        }
        rows_open_part(&part->rows, recording, table, i);
        part->columns = kdebug_columns_of(table);
        part->kernel_stack = column_named(table, "cp-kernel-callstack");
        part->user_stack = column_named(table, "cp-user-callstack");
        part->is_kdebug = is_kdebug;
        advance(stream, stream->parts.count - 1);
    }
}

/* `like` gives its time, thread and CPU. */
static void add_record(struct out *bytes, const tks_kdebug_record *like, uint32_t debugid, const uint64_t arguments[4])
{
    tks_kdebug_record record = {like->timestamp, .tid = like->tid, debugid, like->cpu};
    memcpy(record.arguments, arguments, sizeof record.arguments);
    out_bytes(bytes, &record, sizeof record);
}

static void add_stack(struct out *bytes, const tks_kdebug_record *like, const struct apple_stack *stack, bool is_user)
{
    uint64_t count = 0, addresses[4] = {0};
    for (size_t i = 0; i < stack->depth; i++)
        count += !stack->frames[i]->inlined_in;
    add_record(bytes, like, is_user ? USER_STACK : KERNEL_STACK, (const uint64_t[4]){0, count});
    for (size_t i = 0, written = 0; i < stack->depth; i++) {
        if (stack->frames[i]->inlined_in)
            continue;
        addresses[written++ % 4] = stack->frames[i]->address;
        if (written % 4 == 0 || written == count)
            add_record(bytes, like, is_user ? USER_FRAMES : KERNEL_FRAMES, addresses);
    }
}

static void add_sample(struct out *bytes, const struct stream_part *part, const tks_kdebug_record *like)
{
    const struct recorded_row *row = &part->rows.row;
    const struct apple_stack *kernel = row_stack(row, part->kernel_stack), *user = row_stack(row, part->user_stack);
    if (!kernel && !user)
        return;
    const uint64_t samplers[4] = {(kernel ? HAS_KERNEL_STACK : 0) | (user ? HAS_USER_STACK : 0)};
    add_record(bytes, like, SAMPLE | TKS_KDEBUG_START, samplers);
    add_record(bytes, like, SAMPLED_THREAD, (const uint64_t[4]){(uint64_t)kdebug_pid(row_process(row)), like->tid});
    if (kernel)
        add_stack(bytes, like, kernel, false);
    if (user)
        add_stack(bytes, like, user, true);
    add_record(bytes, like, SAMPLE | TKS_KDEBUG_END, samplers);
}

/* Two instruments that ask for the same events each get a store of them. */
static bool was_given(struct kdebug_stream *stream, const struct stream_part *part, const tks_kdebug_record *record)
{
    if (stream->given.count > 0 && stream->given.items->record.timestamp != record->timestamp)
        stream->given.count = 0;
    size_t store = part->rows.end_store;
    for (size_t i = 0; i < stream->given.count; i++) {
        const struct given_record *given = &stream->given.items[i];
        if (given->store != store && memcmp(&given->record, record, sizeof *record) == 0)
            return true;
    }
    if (stream->given.count < MAX_COMPARED && !ARRAY_PUSH(&stream->given, (struct given_record){*record, store}))
        kdebug_fail_memory(&stream->recording->source);
    return false;
}

static void add_earliest_row(struct kdebug_stream *stream)
{
    size_t earliest = 0;
    for (size_t i = 1; i < stream->parts.count; i++)
        if (stream->parts.items[i]->time < stream->parts.items[earliest]->time)
            earliest = i;
    const struct stream_part *part = stream->parts.items[earliest];
    const tks_kdebug_record record = kdebug_record_of(&part->rows.row, &part->columns);
    bool is_new = !part->is_kdebug || !was_given(stream, part, &record);
    if (is_new && part->is_kdebug)
        out_bytes(&stream->bytes, &record, sizeof record);
    if (is_new && stream->has_samples)
        add_sample(&stream->bytes, part, &record);
    advance(stream, earliest);
}

static void add_chunk_of_records(struct kdebug_stream *stream)
{
    struct out *bytes = &stream->bytes;
    if (!stream->has_parts)
        open_parts(stream, "kdebug", true);
    if (!stream->has_parts && stream->has_samples)
        open_parts(stream, "time-sample", false);
    stream->has_parts = true;
    if (stream->parts.count == 0)
        return;
    add_chunk_header(bytes, TAG_RECORDS, 0);
    out_repeat(bytes, 0, KDEBUG_RECORDS_PREFIX);
    while (stream->parts.count > 0 && bytes->text.count < CHUNK_BYTES && !bytes->failed)
        add_earliest_row(stream);
    uint64_t length = bytes->text.count - KDEBUG_CHUNK_HEADER;
    if (!bytes->failed)
        memcpy(bytes->text.items + KDEBUG_CHUNK_HEADER - sizeof length, &length, sizeof length);
}

size_t kdebug_stream_read(struct kdebug_stream *stream, void *bytes, size_t capacity)
{
    struct kdebug_source *source = &stream->recording->source;
    if (stream->bytes_taken == stream->bytes.text.count) {
        stream->bytes_taken = stream->bytes.text.count = 0;
        (stream->has_header ? add_chunk_of_records : add_file_header)(stream);
        stream->has_header = true;
    }
    if (stream->bytes.failed)
        kdebug_fail_memory(source);
    size_t size = kdebug_ok(source) ? MIN(capacity, stream->bytes.text.count - stream->bytes_taken) : 0;
    if (size > 0)
        memcpy(bytes, stream->bytes.text.items + stream->bytes_taken, size);
    stream->bytes_taken += size;
    return size;
}

void kdebug_stream_free(struct kdebug_stream *stream)
{
    while (stream->parts.count > 0)
        close_part(stream, stream->parts.count - 1);
    free((void *)stream->parts.items);
    free(stream->given.items);
    out_free(&stream->bytes);
}
