/* The viewer's tables of layers and of runs. */
#include "npu/report/links.h"
#include "npu/view/view.h"

#include <math.h>

/* An empty cell stands for what is not known. */
static double write_number(struct out *text, int decimals, double value)
{
    if (isfinite(value))
        out_format(text, "%.*f", decimals, value);
    return isfinite(value) ? value : NAN;
}

static double write_text(struct out *text, const char *value)
{
    out_printable(text, value ? value : "");
    return NAN;
}

static double write_first_of(struct out *text, const char *first, size_t count)
{
    write_text(text, first);
    if (count > 1)
        out_format(text, " and %zu more", count - 1);
    return NAN;
}

enum layer_column {
    NUMBER,
    NAME,
    KERNEL,
    VERDICT,
    TIME,
    SPREAD,
    READ_RATE,
    WRITE_RATE,
    OUTLIERS,
    READ_BYTES,
    WRITE_BYTES,
    UTILISATION,
    COMPUTE,
    REASON,
    LAYER_COLUMNS,
};

static const struct model_column layer_columns[LAYER_COLUMNS] = {
    [NUMBER] = {"#", true},
    [NAME] = {"Layer", false},
    [KERNEL] = {"Kernel", false},
    [VERDICT] = {"Bound by", false},
    [TIME] = {"Median µs", true},
    [SPREAD] = {"Spread %", true},
    [READ_RATE] = {"Read GB/s", true},
    [WRITE_RATE] = {"Write GB/s", true},
    [OUTLIERS] = {"Outlying run", false},
    [READ_BYTES] = {"Bytes read", true},
    [WRITE_BYTES] = {"Bytes written", true},
    [UTILISATION] = {"Read util. %", true},
    [COMPUTE] = {"Compute %", true},
    [REASON] = {"Reason", false},
};

/* A figure of one channel says so in its own cell, since any other column may be out of sight. */
static double traffic_cell(struct out *text, const tks_aie_layer *layer, enum layer_column column)
{
    enum aie_direction way = column == WRITE_RATE || column == WRITE_BYTES ? AIE_WRITE : AIE_READ;
    const tks_aie_traffic *traffic = (way == AIE_READ ? layer->read : layer->write)[TKS_AIE_BOTH_CHANNELS];
    if (!traffic)
        return write_text(text, "not captured");
    double value;
    if (column == READ_RATE || column == WRITE_RATE)
        value = write_number(text, 2, traffic->gb_per_second);
    else
        value = write_number(text, 0, column == UTILISATION ? 100 * traffic->utilisation : traffic->bytes);
    int channel = aie_only_channel(aie_channels_of_layer(layer), way);
    if (channel >= 0 && !isnan(value))
        out_format(text, " (channel %d)", channel);
    return value;
}

static double layer_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct aie_view *view = context;
    const tks_aie_report *report = view->timing.report;
    struct aie_layer_row row = view->layer_rows.items[index];
    const tks_aie_layer *layer = report->programs[row.program]->layers[row.layer];
    switch (column) {
    case NUMBER:
        return write_number(text, 0, (double)row.layer);
    case NAME:
        return write_text(text, layer->name);
    case KERNEL:
        return write_text(text, report->programs[row.program]->kernel);
    case VERDICT:
        return write_text(text, layer->runs ? tks_aie_verdict_name(layer->verdict) : "missing");
    case TIME:
        return write_number(text, 2, 1e6 * layer->seconds);
    case SPREAD:
        return write_number(text, 1, layer->runs > 1 ? 100 * layer->deviation_seconds / layer->seconds : NAN);
    case OUTLIERS:
        if (layer->outlier_count == 0)
            return NAN;
        return write_first_of(text, report->runs[layer->outliers[0]]->name, layer->outlier_count);
    case COMPUTE:
        return write_number(text, 0, layer->core ? 100 * layer->core->compute : NAN);
    case REASON:
        return write_text(text, layer->reason);
    default:
        return traffic_cell(text, layer, (enum layer_column)column);
    }
}

/* A layer that no run has leads to the run that came furthest. */
static bool layer_place(void *context, size_t index, struct model_place *place)
{
    const struct aie_view *view = context;
    struct aie_layer_row row = view->layer_rows.items[index];
    *place = aie_place_of(view, row.program, (uint32_t)row.layer, AIE_TYPICAL_RUN);
    if (!place->track)
        *place = aie_place_of(view, row.program, AIE_WHOLE_RUN, AIE_TYPICAL_RUN);
    return place->track != NULL;
}

enum { RUN_STARTED, RUN_KERNEL, RUN_SLOT, RUN_UID, RUN_OUTCOME, RUN_TIME, RUN_OUTLIERS, RUN_SILENT, RUN_RESULT };

static const struct model_column run_columns[] = {
    [RUN_STARTED] = {"Started", false},
    [RUN_KERNEL] = {"Kernel", false},
    [RUN_SLOT] = {"Slot", true},
    [RUN_UID] = {"Run", true},
    [RUN_OUTCOME] = {"Outcome", false},
    [RUN_TIME] = {"µs", true},
    [RUN_OUTLIERS] = {"Outlier in", false},
    [RUN_SILENT] = {"Silent probes", true},
    [RUN_RESULT] = {"Result", false},
};

static double run_cell(void *context, size_t row, size_t column, struct out *text)
{
    const struct shown_run *shown = &((const struct aie_view *)context)->runs.items[row];
    const tks_aie_run *run = &shown->info;
    switch (column) {
    case RUN_STARTED:
        return write_text(text, run->started);
    case RUN_KERNEL:
        return write_text(text, run->kernel);
    case RUN_SLOT:
        return write_number(text, 0, run->slot < 0 ? NAN : (double)run->slot);
    case RUN_UID:
        return write_number(text, 0, run->uid < 0 ? NAN : (double)run->uid);
    case RUN_OUTCOME:
        return write_text(text, tks_aie_outcome_name(run->outcome));
    case RUN_TIME:
        return write_number(text, 2, 1e6 * run->seconds);
    case RUN_OUTLIERS:
        return shown->longest_outlier ? write_first_of(text, shown->longest_outlier->name, shown->outlier_count) : NAN;
    case RUN_SILENT:
        return write_number(text, 0, run->probes ? (double)run->silent_probes : NAN);
    default:
        if (run->problem)
            return write_text(text, run->problem);
        return write_text(text, run->path ? run->name : "none");
    }
}

static bool run_place(void *context, size_t row, struct model_place *place)
{
    *place = ((const struct aie_view *)context)->runs.items[row].place;
    return true;
}

/* False when memory runs out. */
static bool list_layers(struct aie_view *view)
{
    const tks_aie_report *report = view->timing.report;
    for (size_t program = 0; program < report->program_count; program++)
        for (size_t layer = 0; layer < report->programs[program]->layer_count; layer++)
            if (!ARRAY_PUSH(&view->layer_rows, (struct aie_layer_row){program, layer}))
                return false;
    return true;
}

void aie_add_tables(struct model *model, struct aie_view *view)
{
    if (!list_layers(view)) {
        model->out_of_memory = true;
        return;
    }
    model_add_table(model, (struct model_table){"Layers", layer_columns, LAYER_COLUMNS, view->layer_rows.count, view,
                                                layer_cell, .place = layer_place});
    model_add_table(model, (struct model_table){"Runs", run_columns, COUNT_OF(run_columns), view->runs.count, view,
                                                run_cell, .place = run_place});
}
