/* The report as CSV and JSON. What was not measured is empty, or null. */
#include "npu/report/json_csv.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>

struct field {
    const char *name;
    size_t offset;
};

// clang-format off
#define FIELD(type, name) {#name, offsetof(type, name)}
// clang-format on

static const struct field traffic_fields[] = {
    FIELD(tks_aie_traffic, bytes),      FIELD(tks_aie_traffic, gb_per_second), FIELD(tks_aie_traffic, utilisation),
    FIELD(tks_aie_traffic, running),    FIELD(tks_aie_traffic, stalled),       FIELD(tks_aie_traffic, lock),
    FIELD(tks_aie_traffic, starvation), FIELD(tks_aie_traffic, backpressure),  FIELD(tks_aie_traffic, busiest),
};
static const struct field core_fields[] = {
    FIELD(tks_aie_core, compute),
    FIELD(tks_aie_core, memory_stall),
    FIELD(tks_aie_core, stream_stall),
    FIELD(tks_aie_core, cascade_stall),
    FIELD(tks_aie_core, lock_stall),
    FIELD(tks_aie_core, active),
    FIELD(tks_aie_core, any_stall),
    {"lock_input_ch0", offsetof(tks_aie_core, lock_input[0])},
    {"lock_input_ch1", offsetof(tks_aie_core, lock_input[1])},
    {"lock_output_ch0", offsetof(tks_aie_core, lock_output[0])},
    {"lock_output_ch1", offsetof(tks_aie_core, lock_output[1])},
};
/* A column keeps its place in the CSV, so the core's other fields follow the assumptions there. */
enum { LEADING_CORE_FIELDS = 5 };
static const struct field time_fields[] = {
    {"time_us", offsetof(tks_aie_layer, seconds)},
    {"min_time_us", offsetof(tks_aie_layer, min_seconds)},
    {"max_time_us", offsetof(tks_aie_layer, max_seconds)},
    {"deviation_us", offsetof(tks_aie_layer, deviation_seconds)},
};
static const char *const directions[] = {"read", "write"}, *const channels[] = {"ch0", "ch1", "total"};

static double value_of(const void *record, const struct field *field)
{
    double value = NAN;
    if (record)
        memcpy(&value, (const char *)record + field->offset, sizeof value);
    return value;
}

static const tks_aie_traffic *traffic_at(const tks_aie_layer *layer, size_t way, size_t channel)
{
    return (way == 0 ? layer->read : layer->write)[channel];
}

static void write_cell(struct out *out, double value)
{
    out_char(out, ',');
    if (isfinite(value))
        out_format(out, "%.12g", value);
}

static void write_csv_heading(struct out *out)
{
    out_text(out, "program,kernel,run,layer,id,name,runs");
    for (size_t i = 0; i < COUNT_OF(time_fields); i++)
        out_format(out, ",%s", time_fields[i].name);
    out_text(out, ",outliers,verdict,reason");
    for (size_t way = 0; way < COUNT_OF(directions); way++)
        for (size_t k = 0; k < COUNT_OF(channels); k++)
            for (size_t i = 0; i < COUNT_OF(traffic_fields); i++)
                out_format(out, ",%s_%s_%s", directions[way], channels[k], traffic_fields[i].name);
    for (size_t i = 0; i < LEADING_CORE_FIELDS; i++)
        out_format(out, ",core_%s", core_fields[i].name);
    out_text(out, ",assumed_clock_mhz,assumed_stream_bits,synthetic,guessed");
    for (size_t i = LEADING_CORE_FIELDS; i < COUNT_OF(core_fields); i++)
        out_format(out, ",core_%s", core_fields[i].name);
    out_text(out, ",device,clock_is_unknown,counters\n");
}

static void write_csv_layer(struct out *out, const tks_aie_layer *layer)
{
    write_cell(out, layer->id < 0 ? NAN : (double)layer->id);
    out_char(out, ',');
    out_csv_text(out, layer->name);
    out_format(out, ",%zu", layer->runs);
    for (size_t i = 0; i < COUNT_OF(time_fields); i++)
        write_cell(out, 1e6 * value_of(layer, &time_fields[i]));
    out_format(out, ",%zu,%s,", layer->outlier_count, tks_aie_verdict_name(layer->verdict));
    out_csv_text(out, layer->reason);
    for (size_t way = 0; way < COUNT_OF(directions); way++)
        for (size_t k = 0; k < COUNT_OF(channels); k++)
            for (size_t i = 0; i < COUNT_OF(traffic_fields); i++)
                write_cell(out, value_of(traffic_at(layer, way, k), &traffic_fields[i]));
    for (size_t i = 0; i < LEADING_CORE_FIELDS; i++)
        write_cell(out, value_of(layer->core, &core_fields[i]));
}

/* One cell has them all, as "NAME=INCREASE; ...". */
static void write_csv_counts(struct out *out, const tks_aie_layer *layer)
{
    struct out cell = {0};
    for (size_t i = 0; i < layer->count_count; i++)
        out_format(&cell, "%s%s=%.12g", i ? "; " : "", layer->counts[i]->name, layer->counts[i]->increase);
    const char *text = layer->count_count > 0 ? out_string(&cell) : "";
    if (text)
        out_csv_text(out, text);
    out->failed |= !text;
    out_free(&cell);
}

static void write_csv_ending(struct out *out, const tks_aie_report *report, const tks_aie_program *program,
                             const tks_aie_layer *layer)
{
    write_cell(out, program->clock_mhz);
    write_cell(out, program->stream_bits ? (double)program->stream_bits : NAN);
    out_format(out, ",%d,%d", report->synthetic, report->guessed);
    for (size_t i = LEADING_CORE_FIELDS; i < COUNT_OF(core_fields); i++)
        write_cell(out, value_of(layer->core, &core_fields[i]));
    out_format(out, ",%s,%d,", program->device ? program->device : "", program->clock_is_unknown);
    write_csv_counts(out, layer);
    out_char(out, '\n');
}

static void write_csv(struct out *out, const tks_aie_report *report)
{
    write_csv_heading(out);
    for (size_t p = 0; p < report->program_count; p++) {
        const tks_aie_program *program = report->programs[p];
        for (size_t i = 0; i < program->layer_count; i++) {
            out_format(out, "%zu,", p);
            out_csv_text(out, program->kernel);
            out_char(out, ',');
            if (program->run_count == 1)
                out_csv_text(out, report->runs[program->runs[0]]->name);
            out_format(out, ",%zu", i);
            write_csv_layer(out, program->layers[i]);
            write_csv_ending(out, report, program, program->layers[i]);
        }
    }
}

static void write_fields(struct json_writer *json, const char *key, const void *record, const struct field *fields,
                         size_t count)
{
    if (!record) {
        jw_string(json, key, NULL);
        return;
    }
    jw_object(json, key);
    for (size_t i = 0; i < count; i++)
        jw_double(json, fields[i].name, value_of(record, &fields[i]));
    jw_end_object(json);
}

static void write_indices(struct json_writer *json, const char *key, const size_t *indices, size_t count)
{
    jw_array(json, key);
    for (size_t i = 0; i < count; i++)
        jw_u64(json, NULL, indices[i]);
    jw_end_array(json);
}

static void write_json_count(struct json_writer *json, const tks_aie_count *count)
{
    char address[16];
    snprintf(address, sizeof address, "0x%08x", count->address);
    jw_object(json, NULL);
    jw_string(json, "name", count->name);
    jw_string(json, "module", count->module);
    jw_known(json, "column", count->column);
    jw_known(json, "row", count->row);
    jw_string(json, "direction", count->direction);
    jw_known(json, "channel", count->channel);
    jw_string(json, "event", count->event);
    jw_string(json, "address", address);
    jw_double(json, "increase", count->increase);
    jw_double(json, "share", count->share);
    jw_double(json, "bytes", count->bytes);
    jw_double(json, "gb_per_second", count->gb_per_second);
    jw_end_object(json);
}

static void write_json_layer(struct json_writer *json, const tks_aie_layer *layer)
{
    jw_object(json, NULL);
    jw_string(json, "name", layer->name);
    jw_known(json, "id", layer->id);
    jw_u64(json, "runs", layer->runs);
    for (size_t i = 0; i < COUNT_OF(time_fields); i++)
        jw_double(json, time_fields[i].name, 1e6 * value_of(layer, &time_fields[i]));
    write_indices(json, "outliers", layer->outliers, layer->outlier_count);
    jw_string(json, "verdict", tks_aie_verdict_name(layer->verdict));
    jw_string(json, "reason", layer->reason);
    for (size_t way = 0; way < COUNT_OF(directions); way++) {
        if (!traffic_at(layer, way, TKS_AIE_BOTH_CHANNELS)) {
            jw_string(json, directions[way], NULL);
            continue;
        }
        jw_object(json, directions[way]);
        for (size_t k = 0; k < COUNT_OF(channels); k++)
            write_fields(json, channels[k], traffic_at(layer, way, k), traffic_fields, COUNT_OF(traffic_fields));
        jw_end_object(json);
    }
    write_fields(json, "core", layer->core, core_fields, COUNT_OF(core_fields));
    jw_array(json, "counters");
    for (size_t i = 0; i < layer->count_count; i++)
        write_json_count(json, layer->counts[i]);
    jw_end_array(json);
    jw_end_object(json);
}

static void write_json_run(struct json_writer *json, const tks_aie_run *run)
{
    jw_object(json, NULL);
    jw_string(json, "name", run->name);
    jw_string(json, "result", run->path);
    jw_string(json, "ct", run->script);
    jw_string(json, "kernel", run->kernel);
    jw_known(json, "slot", run->slot);
    jw_known(json, "uid", run->uid);
    jw_string(json, "started", run->started);
    jw_string(json, "outcome", tks_aie_outcome_name(run->outcome));
    jw_known(json, "ert_state", run->ert_state ? run->ert_state : -1);
    jw_double(json, "time_us", 1e6 * run->seconds);
    jw_double(json, "host_time_us", 1e6 * run->host_seconds);
    jw_u64(json, "probes", run->probes);
    jw_u64(json, "silent_probes", run->silent_probes);
    jw_string(json, "problem", run->problem);
    jw_string(json, "device", run->device);
    jw_end_object(json);
}

void aie_write_assumptions(struct json_writer *json, const tks_aie_program *program)
{
    jw_string(json, "device", program->device);
    jw_double(json, "assumed_clock_mhz", program->clock_mhz);
    jw_known(json, "assumed_stream_bits", program->stream_bits ? (int64_t)program->stream_bits : -1);
    jw_bool(json, "clock_is_unknown", program->clock_is_unknown);
}

static void write_json_program(struct json_writer *json, const tks_aie_program *program)
{
    jw_object(json, NULL);
    jw_string(json, "kernel", program->kernel);
    write_indices(json, "runs", program->runs, program->run_count);
    jw_array(json, "layers");
    for (size_t i = 0; i < program->layer_count; i++)
        write_json_layer(json, program->layers[i]);
    jw_end_array(json);
    aie_write_assumptions(json, program);
    jw_end_object(json);
}

static void write_json(struct out *out, const tks_aie_report *report, bool with_programs)
{
    struct json_writer writer = {.out = out, .indented_levels = 4}, *json = &writer;
    jw_object(json, NULL);
    jw_string(json, "kind", "NPU results");
    jw_double(json, "assumed_clock_mhz", report->clock_mhz);
    jw_known(json, "assumed_stream_bits", report->stream_bits ? (int64_t)report->stream_bits : -1);
    jw_bool(json, "synthetic", report->synthetic);
    jw_bool(json, "guessed", report->guessed);
    jw_string(json, "device", report->device);
    jw_bool(json, "clock_is_unknown", report->clock_is_unknown);
    jw_array(json, "runs");
    for (size_t i = 0; i < report->run_count; i++)
        write_json_run(json, report->runs[i]);
    jw_end_array(json);
    if (with_programs) {
        jw_array(json, "programs");
        for (size_t i = 0; i < report->program_count; i++)
            write_json_program(json, report->programs[i]);
        jw_end_array(json);
    }
    jw_end_object(json);
    out_char(json->out, '\n');
}

tks_status tks_aie_report_write(const tks_aie_report *results, tks_aie_format format, tks_write_fn *write, void *user,
                                tks_error *error)
{
    tks_error failure = {0};
    struct out out = {.write = write, .user = user};
    if (format == TKS_AIE_CSV)
        write_csv(&out, results);
    else if (format == TKS_AIE_JSON || format == TKS_AIE_JSON_RUNS)
        write_json(&out, results, format == TKS_AIE_JSON);
    else
        fail(&failure, TKS_ERROR_ARGUMENT, "there is no such format");
    out_close(&out, &failure);
    return error_hand_over(&failure, error);
}
