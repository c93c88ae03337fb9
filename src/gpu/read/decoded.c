#include "gpu/read/decoded.h"

#include "base/bytes.h"
#include "base/text.h"
#include "gpu/read/decoded_wave.h"
#include "text/json_read.h"

struct kernel {
    struct att_pc start;
    const char *name; /* NULL until it is first needed */
};

/* Reading the rows of one kind of event. */
struct reading {
    const struct att_capture *capture;
    struct att_code *code;
    struct att_sink *sink;
    struct kernel *kernels; /* one for each of the folder's kernel names */
    struct map functions;   /* of the listing, by symbol and by name */
    const char *name, *rows_key;
    tks_gpu_event_kind kind;
    uint8_t wgp;
    bool rows_are_packed; /* each is one number */
};

static bool index_functions(struct map *functions, const struct att_listing *listing)
{
    for (size_t i = 0; i < 2 * listing->functions.count; i++) {
        const struct amdgpu_function **function = &listing->functions.items[i / 2];
        const char *name = i % 2 ? (*function)->info.name : (*function)->info.symbol;
        struct map_entry *entry = map_put(functions, name, strlen(name));
        if (!entry)
            return false;
        entry->value = entry->value ? entry->value : function;
    }
    return true;
}

/* The first instruction that was hit shows whether waves started past a preload header. */
static bool preloads(const struct att_listing *listing, const tks_gpu_function *function)
{
    const struct att_listing_row *rows = listing->rows.items;
    size_t at;
    PARTITION_POINT(at, listing->rows.count, i,
                    rows[i].object != function->code_object ? rows[i].object < function->code_object
                                                            : rows[i].address < function->address);
    for (; at < listing->rows.count; at++) {
        if (rows[at].instruction == TKS_NO_INSTRUCTION)
            continue;
        if (rows[at].instruction - function->first_instruction >= function->instruction_count)
            return false;
        if (rows[at].totals.hits)
            return rows[at].address - function->address >= AMDGPU_PRELOAD_BYTES;
    }
    return false;
}

/* The folder names kernels, where the raw stream has start addresses. */
static struct att_pc start_of(struct reading *reading, const char *name)
{
    const struct att_listing *listing = att_code_own_listing(reading->code);
    if (reading->functions.count == 0 && !index_functions(&reading->functions, listing))
        fail_memory(&reading->sink->failure);
    const struct amdgpu_function **found = map_get(&reading->functions, name, strlen(name));
    if (found) {
        const tks_gpu_function *function = &(*found)->info;
        return (struct att_pc){function->code_object,
                               function->address + (preloads(listing, function) ? AMDGPU_PRELOAD_BYTES : 0)};
    }
    char *rest; /* a kernel with no name is "<code object> / 0x<address>" */
    uint64_t object = strtoull(name, &rest, 10);
    return text_starts(rest, " / 0x") ? (struct att_pc){object, strtoull(rest + 3, NULL, 16)} : (struct att_pc){0};
}

static const struct kernel *kernel_numbered(struct reading *reading, uint64_t number)
{
    const struct att_decoded *decoded = reading->capture->decoded;
    size_t at;
    PARTITION_POINT(at, decoded->kernel_name_count, i, decoded->kernel_names[i].number < number);
    if (number == 0 || at == decoded->kernel_name_count || decoded->kernel_names[at].number != number)
        return NULL;
    struct kernel *kernel = &reading->kernels[at];
    if (!kernel->name) {
        struct att_library *library = reading->code->search.library;
        kernel->start = start_of(reading, decoded->kernel_names[at].text);
        pthread_mutex_lock(&library->lock);
        kernel->name = amdgpu_program_demangle(&library->program, decoded->kernel_names[at].text);
        pthread_mutex_unlock(&library->lock);
    }
    return kernel;
}

static void take_occupancy(struct reading *reading, const int64_t *row)
{
    struct att_sink *sink = reading->sink;
    const struct kernel *kernel = kernel_numbered(reading, (uint64_t)row[5]);
    tks_gpu_occupancy event = {row[0],
                               kernel ? kernel->start.object : 0,
                               kernel ? kernel->start.address : 0,
                               (uint8_t)row[1],
                               (uint8_t)row[2],
                               (uint8_t)row[3],
                               row[4] != 0};
    att_sink_event(sink, TKS_GPU_OCCUPANCY, &event);
    if (kernel && event.start && !att_count_kernel(&sink->tally.kernels, kernel->name, 1))
        fail_memory(&sink->failure);
}

static bool take_row(struct reading *reading, const int64_t *row, size_t length)
{
    static const size_t lengths[ATT_EVENT_KINDS] = {[TKS_GPU_OCCUPANCY] = 6,
                                                    [TKS_GPU_COUNTERS] = 7,
                                                    [TKS_GPU_SHADER_DATA] = 6,
                                                    [TKS_GPU_REALTIME] = 2,
                                                    [TKS_GPU_OTHER_SIMD] = 3};
    if (length < lengths[reading->kind] || row[0] <= -ATT_MAX_DECODED_TIME || row[0] >= ATT_MAX_DECODED_TIME)
        return false;
    struct att_sink *sink = reading->sink;
    sink->tally.usable = true;
    if (reading->kind == TKS_GPU_OCCUPANCY)
        take_occupancy(reading, row);
    else if (reading->kind == TKS_GPU_COUNTERS)
        att_sink_event(sink, reading->kind,
                       &(tks_gpu_counters){row[0],
                                           {(uint16_t)row[1], (uint16_t)row[2], (uint16_t)row[3], (uint16_t)row[4]},
                                           (uint8_t)row[5],
                                           (uint8_t)row[6]});
    else if (reading->kind == TKS_GPU_SHADER_DATA)
        att_sink_event(sink, reading->kind,
                       &(tks_gpu_shader_data){row[0], (uint64_t)row[1], (uint8_t)row[2], (uint8_t)row[3],
                                              (uint8_t)row[4], (uint8_t)row[5]});
    else if (reading->kind == TKS_GPU_REALTIME)
        att_sink_event(sink, reading->kind, &(tks_gpu_realtime){row[0], (uint64_t)row[1]});
    else
        att_sink_event(sink, reading->kind,
                       &(tks_gpu_other_simd){row[0], (uint16_t)row[1], reading->wgp, (uint8_t)row[2]});
    return true;
}

/* Early builds of rocprofv3 packed each row of occupancy.json into a number, with the time in units of 8 cycles. */
static bool take_packed_row(struct reading *reading, const struct json_item *item)
{
    if (item->kind != JSON_IS_INTEGER || item->integer < 0)
        return false;
    uint64_t packed = (uint64_t)item->integer;
    int64_t time = (int64_t)(packed >> 23) * 8;
    int64_t row[] = {time,
                     bits(packed, 19, 22),
                     bits(packed, 12, 13),
                     bits(packed, 14, 17),
                     bits(packed, 18, 18),
                     bits(packed, 0, 11)};
    return take_row(reading, row, COUNT_OF(row));
}

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    struct reading *reading = user;
    bool makes_sense = true;
    if (reading->rows_are_packed)
        makes_sense = item->depth == 0 || take_packed_row(reading, item);
    else if (item->kind == JSON_IS_ARRAY && json_at(item, reading->rows_key))
        return JSON_ROWS;
    else if (item->kind == JSON_IS_ROW)
        makes_sense = take_row(reading, item->row, item->row_length);
    if (!makes_sense) {
        fail(error, TKS_ERROR_INPUT, "%s: row %zu makes no sense", reading->name, item->path[item->depth - 1].index);
        return JSON_FAILED;
    }
    return att_sink_ok(reading->sink) ? JSON_GO_ON : JSON_DONE;
}

static enum json_verdict check_first_row(void *is_number, const struct json_item *item, tks_error *error)
{
    (void)error;
    *(bool *)is_number = item->kind == JSON_IS_INTEGER;
    return item->depth == 0 ? JSON_GO_ON : JSON_DONE;
}

static enum json_verdict find_wgp(void *user, const struct json_item *item, tks_error *error)
{
    (void)error;
    if (item->kind == JSON_IS_INTEGER && json_at(item, "wgp")) {
        *(uint8_t *)user = (uint8_t)item->integer;
        return JSON_DONE;
    }
    return item->kind == JSON_IS_ARRAY && json_at(item, "instructions") ? JSON_ROWS : JSON_GO_ON;
}

static void read_rows(struct reading *reading, const struct att_file *file, uint64_t offset, const char *rows_key,
                      tks_gpu_event_kind kind)
{
    reading->name = file->input.name;
    reading->rows_key = rows_key;
    reading->kind = kind;
    reading->rows_are_packed = false;
    tks_error error;
    bool ok =
        kind != TKS_GPU_OCCUPANCY || json_read(file->input, offset, check_first_row, &reading->rows_are_packed, &error);
    if (!ok || !json_read(file->input, offset, visit, reading, &error))
        att_sink_file_failed(reading->sink, &error);
}

static void read_engine_file(struct reading *reading, const struct att_file *file)
{
    if (file->name.kind == ATT_COUNTERS_JSON) {
        read_rows(reading, file, 0, "data", TKS_GPU_COUNTERS);
    } else if (file->name.kind == ATT_SHADER_DATA_JSON) {
        read_rows(reading, file, 0, "records", TKS_GPU_SHADER_DATA);
    } else if (file->name.kind == ATT_OTHER_SIMD_JSON) {
        json_read(file->input, 0, find_wgp, &reading->wgp, NULL); /* it comes after the rows */
        read_rows(reading, file, 0, "instructions", TKS_GPU_OTHER_SIMD);
    }
}

const struct att_listing *att_stand_in_listing(const struct att_library *library)
{
    return library->listings.count == 1 && library->listings.items->is_json ? library->listings.items : NULL;
}

/* Only a code.json has the line numbers that wave files use. One that the user gave stands in for a lost one. */
static const struct att_listing *listing_for_waves(struct att_code *code)
{
    static const struct att_listing none;
    const struct att_listing *own = att_code_own_listing(code);
    if (own->is_json)
        return own;
    const struct att_listing *given = att_stand_in_listing(code->search.library);
    return given ? given : &none;
}

void att_decoded_read(const struct att_capture *capture, const struct att_engine *engine, struct att_code *code,
                      bool wants_records, struct att_sink *sink)
{
    struct reading reading = {.capture = capture,
                              .code = code,
                              .sink = sink,
                              .kernels = calloc(capture->decoded->kernel_name_count + 1, sizeof(struct kernel))};
    if (!reading.kernels) {
        fail_memory(&sink->failure);
        return;
    }
    sink->tally.realtime_hz = capture->decoded->realtime_hz;
    if (engine->realtime_offset)
        read_rows(&reading, att_capture_part(capture, ATT_REALTIME_JSON), engine->realtime_offset, "",
                  TKS_GPU_REALTIME);
    if (engine->occupancy_offset)
        read_rows(&reading, att_capture_part(capture, ATT_OCCUPANCY_JSON), engine->occupancy_offset, "",
                  TKS_GPU_OCCUPANCY);
    free(reading.kernels);
    map_free(&reading.functions);
    if (!wants_records)
        return;
    for (size_t i = 0; i < engine->file_count; i++)
        read_engine_file(&reading, &engine->files[i]);
    att_decoded_read_waves(engine->files, engine->file_count, listing_for_waves(code), sink);
}
