#include "gpu/export/rcv.h"

#include <inttypes.h>
#include <stdio.h>

/* Kernel 0 is the unknown one. */
static int64_t kernel_number(struct rcv *rcv, struct rcv_kernel kernel)
{
    uint32_t *number = map_index(&rcv->kernel_numbers, &kernel, sizeof kernel);
    if (!export_has_memory(rcv->walk.job, number))
        return 0;
    if (*number == UINT32_MAX) {
        *number = (uint32_t)rcv->kernels.count;
        export_has_memory(rcv->walk.job, ARRAY_PUSH(&rcv->kernels, kernel));
    }
    return *number;
}

void rcv_begin_events(struct rcv *rcv)
{
    map_free(&rcv->kernel_numbers);
    rcv->kernels.count = 0;
    kernel_number(rcv, (struct rcv_kernel){0});
}

void rcv_add_event(void *user, tks_gpu_event_kind kind, const void *event)
{
    struct rcv *rcv = user;
    struct rcv_events *events = &rcv->events[kind];
    int64_t time = *(const int64_t *)event, end = time;
    if (kind == TKS_GPU_OCCUPANCY) {
        const tks_gpu_occupancy *wave = event;
        int64_t kernel = kernel_number(rcv, (struct rcv_kernel){wave->code_object, wave->address});
        RCV_ADD_ROW(rcv, &events->rows, time, wave->cu, wave->simd, wave->slot, wave->start, kernel);
    } else if (kind == TKS_GPU_COUNTERS) {
        const tks_gpu_counters *sample = event;
        RCV_ADD_ROW(rcv, &events->rows, time, sample->counts[0], sample->counts[1], sample->counts[2],
                    sample->counts[3], sample->cu, sample->bank);
    } else if (kind == TKS_GPU_SHADER_DATA) {
        const tks_gpu_shader_data *data = event;
        RCV_ADD_ROW(rcv, &events->rows, time, (int64_t)data->value, data->cu, data->simd, data->slot, data->flags);
    } else if (kind == TKS_GPU_REALTIME) {
        RCV_ADD_ROW(rcv, &events->rows, time, (int64_t)((const tks_gpu_realtime *)event)->ticks);
    } else {
        const tks_gpu_other_simd *record = event;
        RCV_ADD_ROW(rcv, &events->rows, time, record->cycles, record->category);
        rcv->other_simd_cu = record->cu;
        end += record->cycles;
    }
    events->begin = events->count ? MIN(events->begin, time) : time;
    events->end = events->count ? MAX(events->end, end) : end;
    events->count++;
}

/* To a file that all engines share. */
static void add_member(struct rcv *rcv, struct spool *members, const char *prefix, struct rcv_events *events)
{
    if (events->count == 0)
        return;
    struct out *out = spool_item(members, &rcv->scratch);
    out_format(out, "\"%s%u\":[", prefix, rcv->walk.engine);
    spool_drain(&events->rows, out);
    out_char(out, ']');
}

static void write_counters(struct rcv *rcv, struct rcv_events *events)
{
    if (events->count == 0 || !rcv_open_file(rcv, "se%u_perfcounter.json", rcv->walk.engine))
        return;
    jw_object(&rcv->json, NULL);
    rcv_write_list(rcv, "data", &events->rows);
    jw_end_object(&rcv->json);
    rcv_close_file(rcv);
}

/* A file that names its own columns. */
struct table_file {
    const char *prefix, *type, *rows_key, *count_key, *schema_key;
    const char *columns[6];
    size_t column_count;
    bool names_wgp;
};

static const struct table_file shader_data_file = {
    .prefix = "shaderdata_",
    .type = "shaderdata",
    .rows_key = "records",
    .count_key = "records_count",
    .schema_key = "records_schema",
    .columns = {"time", "value", "cu", "simd", "wave_id", "flags"},
    .column_count = 6,
};

static const struct table_file other_simd_file = {
    .prefix = "other_simd_se",
    .type = "OTHER_SIMD_INSTRUCTIONS",
    .rows_key = "instructions",
    .count_key = "instructions_count",
    .schema_key = "instructions_schema",
    .columns = {"time", "duration", "category"},
    .column_count = 3,
    .names_wgp = true,
};

static void write_table(struct rcv *rcv, const struct table_file *file, struct rcv_events *events, struct spool *names)
{
    struct json_writer *json = &rcv->json;
    char name[RCV_MAX_NAME];
    snprintf(name, sizeof name, "%s%u_0.json", file->prefix, rcv->walk.engine);
    if (events->count == 0 || !rcv_open_file(rcv, "%s", name))
        return;
    out_format(spool_item(names, &rcv->scratch), "\"%u\":[[\"%s\",%" PRId64 ",%" PRId64 "]]", rcv->walk.engine, name,
               events->begin, events->end);
    jw_object(json, NULL);
    jw_string(json, "type", file->type);
    jw_i64(json, "begin_time", events->begin);
    jw_i64(json, "end_time", events->end);
    if (file->names_wgp)
        jw_u64(json, "wgp", rcv->other_simd_cu);
    jw_strings(json, file->schema_key, file->columns, file->column_count);
    jw_u64(json, file->count_key, events->count);
    rcv_write_list(rcv, file->rows_key, &events->rows);
    jw_end_object(json);
    rcv_close_file(rcv);
}

void rcv_end_events(struct rcv *rcv)
{
    add_member(rcv, &rcv->occupancy, "", &rcv->events[TKS_GPU_OCCUPANCY]);
    add_member(rcv, &rcv->realtime, "SE", &rcv->events[TKS_GPU_REALTIME]);
    write_counters(rcv, &rcv->events[TKS_GPU_COUNTERS]);
    write_table(rcv, &shader_data_file, &rcv->events[TKS_GPU_SHADER_DATA], &rcv->shader_data_files);
    write_table(rcv, &other_simd_file, &rcv->events[TKS_GPU_OTHER_SIMD], &rcv->other_simd_files);
    for (size_t kind = 0; kind < ATT_EVENT_KINDS; kind++)
        rcv->events[kind].count = 0;
}

void rcv_free_events(struct rcv *rcv)
{
    for (size_t kind = 0; kind < ATT_EVENT_KINDS; kind++)
        spool_free(&rcv->events[kind].rows);
    map_free(&rcv->kernel_numbers);
    free(rcv->kernels.items);
}
