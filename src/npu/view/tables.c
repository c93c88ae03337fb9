/* The viewer's tables of layers and of runs. */
#include "npu/view/load.h"

#include <math.h>

enum layer_column {
    NUMBER,
    NAME,
    KERNEL,
    VERDICT,
    TIME,
    SPREAD,
    OUTLIERS,
    READ_RATE,
    WRITE_RATE,
    CHANNELS,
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
    [OUTLIERS] = {"Outliers", true},
    [READ_RATE] = {"Read GB/s", true},
    [WRITE_RATE] = {"Write GB/s", true},
    [CHANNELS] = {"Channels", false},
    [READ_BYTES] = {"Bytes read", true},
    [WRITE_BYTES] = {"Bytes written", true},
    [UTILISATION] = {"Read util. %", true},
    [COMPUTE] = {"Compute %", true},
    [REASON] = {"Reason", false},
};

static const struct model_column run_columns[] = {
    {"Started", false}, {"Kernel", false}, {"Slot", true},          {"Run", true},
    {"Outcome", false}, {"µs", true},      {"Silent probes", true}, {"Result", false},
};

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

static double layer_cell(void *context, size_t index, size_t column, struct out *text)
{
    static const tks_aie_traffic none = {.bytes = NAN, .gb_per_second = NAN, .utilisation = NAN};
    const struct aie_layer_row *row = &((const struct aie_tables *)context)->layers.items[index];
    const tks_aie_layer *layer = row->program->layers[row->index];
    const tks_aie_traffic *read = layer->read[TKS_AIE_BOTH_CHANNELS], *write = layer->write[TKS_AIE_BOTH_CHANNELS];
    for (size_t port = 0; column == CHANNELS && port < 4; port++)
        if ((port < 2 ? layer->read : layer->write)[port % 2])
            out_format(text, "%c%zu ", port < 2 ? 'r' : 'w', port % 2);
    read = read ? read : &none;
    write = write ? write : &none;
    const char *texts[LAYER_COLUMNS] = {[NAME] = layer->name,
                                        [KERNEL] = row->program->kernel,
                                        [VERDICT] = layer->runs ? tks_aie_verdict_name(layer->verdict) : "missing",
                                        [CHANNELS] = "",
                                        [REASON] = layer->reason};
    const struct {
        double value;
        int decimals;
    } numbers[LAYER_COLUMNS] = {
        [NUMBER] = {(double)row->index, 0},
        [TIME] = {1e6 * layer->seconds, 2},
        [SPREAD] = {layer->runs > 1 ? 100 * layer->deviation_seconds / layer->seconds : NAN, 1},
        [OUTLIERS] = {(double)layer->outlier_count, 0},
        [READ_RATE] = {read->gb_per_second, 2},
        [WRITE_RATE] = {write->gb_per_second, 2},
        [READ_BYTES] = {read->bytes, 0},
        [WRITE_BYTES] = {write->bytes, 0},
        [UTILISATION] = {100 * read->utilisation, 0},
        [COMPUTE] = {layer->core ? 100 * layer->core->compute : NAN, 0},
    };
    return texts[column] ? write_text(text, texts[column])
                         : write_number(text, numbers[column].decimals, numbers[column].value);
}

static bool layer_place(void *context, size_t row, struct model_place *place)
{
    *place = ((const struct aie_tables *)context)->layers.items[row].place;
    return place->track != NULL;
}

static double run_cell(void *context, size_t row, size_t column, struct out *text)
{
    const tks_aie_run *run = ((const struct aie_tables *)context)->report->runs[row];
    const char *texts[COUNT_OF(run_columns)] = {run->started, run->kernel, [4] = tks_aie_outcome_name(run->outcome),
                                                [7] = run->problem ? run->problem
                                                      : run->path  ? run->name
                                                                   : "none"};
    double numbers[COUNT_OF(run_columns)] = {[2] = run->slot < 0 ? NAN : (double)run->slot,
                                             [3] = run->uid < 0 ? NAN : (double)run->uid,
                                             [5] = 1e6 * run->seconds,
                                             [6] = run->probes ? (double)run->silent_probes : NAN};
    return run_columns[column].is_number ? write_number(text, column == 5 ? 2 : 0, numbers[column])
                                         : write_text(text, texts[column]);
}

static bool run_place(void *context, size_t row, struct model_place *place)
{
    *place = ((const struct aie_tables *)context)->runs.items[row];
    return true;
}

void aie_add_tables(struct model *model, struct aie_tables *tables)
{
    model_add_table(model, (struct model_table){"Layers", layer_columns, LAYER_COLUMNS, tables->layers.count, tables,
                                                layer_cell, .place = layer_place});
    model_add_table(model, (struct model_table){"Runs", run_columns, COUNT_OF(run_columns), tables->runs.count, tables,
                                                run_cell, .place = run_place});
}
