#include "gpu/read/decoded_wave.h"

#include "base/text.h"
#include "text/json_read.h"

enum { PIECE_ITEMS = 4096, MAX_LINE = 1 << 24 };
enum { TIME, CATEGORY, STALL, DURATION, LINE, RECORD_MEMBERS };

struct reading {
    struct att_sink *sink;
    struct input input;
    uint32_t *instructions; /* by line, plus 1 */
    size_t line_count;
    bool scalars_only, has_sought_scalars;
    bool has_begin, has_cu, has_end;
    bool in_timeline;
    tks_gpu_piece piece;
    size_t placed;
    bool has_unplaced;
    int64_t latest_end;
    tks_gpu_record records[PIECE_ITEMS];
    tks_gpu_span spans[PIECE_ITEMS];
};

static bool is_time(int64_t value)
{
    return value > -ATT_MAX_DECODED_TIME && value < ATT_MAX_DECODED_TIME;
}

static void hand_on(struct reading *reading)
{
    att_sink_piece(reading->sink, &reading->piece, reading->placed);
    reading->piece.first = false;
    reading->piece.record_count = reading->piece.span_count = reading->placed = 0;
}

static bool take_record(struct reading *reading, const struct json_item *item)
{
    const int64_t *row = item->row;
    if (item->row_length < RECORD_MEMBERS || !is_time(row[TIME]) || !is_time(row[STALL]) || !is_time(row[DURATION]))
        return false;
    uint64_t line = (uint64_t)row[LINE], category = MIN((uint64_t)row[CATEGORY], TKS_GPU_UNFINISHED);
    uint32_t instruction = line < reading->line_count ? reading->instructions[line] - 1 : TKS_NO_INSTRUCTION;
    if (!reading->has_begin && reading->piece.first && reading->piece.record_count == 0)
        reading->piece.begin = row[TIME]; /* or all time before it would count as idle */
    reading->placed += instruction != TKS_NO_INSTRUCTION;
    reading->has_unplaced |= instruction == TKS_NO_INSTRUCTION && category != TKS_GPU_CONTEXT;
    reading->latest_end = MAX(reading->latest_end, row[TIME] + row[DURATION]);
    reading->records[reading->piece.record_count++] =
        (tks_gpu_record){row[TIME], row[DURATION], row[STALL], instruction, (uint8_t)category, {0}};
    return true;
}

static bool take_span(struct reading *reading, const struct json_item *item)
{
    if (item->row_length < 2 || (uint64_t)item->row[0] > TKS_GPU_STALL || !is_time(item->row[1]))
        return false;
    if (reading->sink->visitor->flags & TKS_GPU_WANT_SPANS)
        reading->spans[reading->piece.span_count++] = (tks_gpu_span){item->row[1], (uint8_t)item->row[0]};
    return true;
}

static enum json_verdict take_row(struct reading *reading, const struct json_item *item, tks_error *error)
{
    if (reading->scalars_only)
        return JSON_GO_ON;
    if (reading->in_timeline ? !take_span(reading, item) : !take_record(reading, item)) {
        fail(error, TKS_ERROR_INPUT, "%s: row %zu of \"%s\" makes no sense", reading->input.name, item->path[2].index,
             item->path[1].key);
        return JSON_FAILED;
    }
    if (reading->piece.record_count < PIECE_ITEMS && reading->piece.span_count < PIECE_ITEMS)
        return JSON_GO_ON;
    hand_on(reading);
    att_sink_progress(reading->sink, 0);
    return att_sink_ok(reading->sink) ? JSON_GO_ON : JSON_DONE;
}

static void take_scalar(struct reading *reading, const char *key, int64_t value)
{
    if (text_equal(key, "cu")) {
        reading->piece.cu = (uint8_t)value;
        reading->has_cu = true;
    } else if (text_equal(key, "begin") && is_time(value)) {
        reading->piece.begin = value;
        reading->has_begin = true;
    } else if (text_equal(key, "end") && is_time(value)) {
        reading->piece.end = value;
        reading->has_end = true;
    }
}

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    struct reading *reading = user;
    if (item->kind == JSON_IS_ROW)
        return take_row(reading, item, error);
    if (item->depth != 2 || !text_equal(item->path[0].key, "wave"))
        return JSON_GO_ON;
    const char *key = item->path[1].key;
    if (item->kind == JSON_IS_INTEGER)
        take_scalar(reading, key, item->integer);
    if (item->kind != JSON_IS_ARRAY)
        return JSON_GO_ON;
    if (!text_equal(key, "instructions") && !text_equal(key, "timeline"))
        return JSON_SKIP;
    /* Pieces need these two, which rocprofv3 writes first. Another writer may not. */
    if (!reading->has_sought_scalars && reading->piece.first && !(reading->has_begin && reading->has_cu)) {
        reading->scalars_only = reading->has_sought_scalars = true;
        json_read(reading->input, 0, visit, reading, NULL);
        reading->scalars_only = false;
    }
    reading->in_timeline = text_equal(key, "timeline");
    return JSON_ROWS;
}

static void read_wave(struct reading *reading, const struct att_file *file)
{
    uint8_t simd = (uint8_t)file->name.simd, slot = (uint8_t)file->name.slot;
    reading->input = file->input;
    reading->has_begin = reading->has_cu = reading->has_end = reading->has_sought_scalars = false;
    reading->latest_end = 0;
    reading->piece = (tks_gpu_piece){.simd = simd,
                                     .slot = slot,
                                     .lane = (uint8_t)((simd * 32 + slot) % TKS_GPU_LANES),
                                     .first = true,
                                     .records = reading->records,
                                     .spans = reading->spans};
    tks_error error;
    bool ok = json_read(file->input, 0, visit, reading, &error);
    if (ok && !reading->has_begin)
        ok = fail(&error, TKS_ERROR_INPUT, "%s holds no wave with a \"begin\"", file->input.name);
    if (!ok)
        att_sink_file_failed(reading->sink, &error);
    if (!reading->has_begin && reading->piece.first && reading->piece.record_count == 0)
        return;
    reading->sink->tally.usable = true;
    reading->piece.last = true;
    reading->piece.complete = ok && reading->has_end;
    reading->piece.end = reading->has_end ? reading->piece.end : reading->latest_end;
    hand_on(reading);
}

/* The table's zeros cost nothing where the lines have wide gaps. */
static bool index_lines(struct reading *reading, const struct att_listing *listing)
{
    const struct att_listing_row *rows = listing->rows.items;
    for (size_t i = 0; i < listing->rows.count; i++)
        if (rows[i].line <= MAX_LINE)
            reading->line_count = MAX(reading->line_count, (size_t)rows[i].line + 1);
    reading->instructions = calloc(reading->line_count + 1, sizeof *reading->instructions);
    for (size_t i = 0; reading->instructions && i < listing->rows.count; i++)
        if (rows[i].line <= MAX_LINE && rows[i].instruction != TKS_NO_INSTRUCTION)
            reading->instructions[rows[i].line] = rows[i].instruction + 1;
    return reading->instructions != NULL;
}

void att_decoded_read_waves(const struct att_file *files, size_t count, const struct att_listing *listing,
                            struct att_sink *sink)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading || !index_lines(reading, listing))
        fail_memory(&sink->failure);
    for (size_t i = 0; reading && i < count && att_sink_ok(sink); i++) {
        if (files[i].name.kind != ATT_WAVE_JSON)
            continue;
        reading->sink = sink;
        reading->has_unplaced = false;
        read_wave(reading, &files[i]);
        sink->tally.fit.waves_ended_early += reading->has_unplaced;
        att_sink_progress(sink, files[i].size);
    }
    if (reading)
        free(reading->instructions);
    free(reading);
}
