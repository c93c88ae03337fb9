/* How much a program reads from DDR and writes to it, against the most that its ports can move. */
#include "npu/report/caveats.h"
#include "npu/report/sections.h"

#include <math.h>

struct flow {
    double gb_per_second; /* over all layers that have a rate; NaN without any */
    double highest;       /* the rate of the layer that has the highest */
    uint32_t fastest;     /* that layer */
};

static struct flow flow_of(const struct aie_explanation *explanation, enum aie_direction way)
{
    struct flow flow = {.highest = -1};
    double gigabytes = 0, seconds = 0;
    for (size_t i = 0; i < explanation->timed_count; i++) {
        const tks_aie_layer *layer = explanation->program->layers[explanation->longest[i]];
        double rate = aie_rate_of(layer, way);
        if (!isfinite(rate))
            continue;
        gigabytes += rate * layer->seconds;
        seconds += layer->seconds;
        if (rate > flow.highest) {
            flow.highest = rate;
            flow.fastest = explanation->longest[i];
        }
    }
    flow.gb_per_second = seconds > 0 ? gigabytes / seconds : NAN;
    return flow;
}

/* The runs of a program may watch different channels, and the report joins them. */
static unsigned count_ports(const struct aie_explanation *explanation, enum aie_direction way)
{
    const tks_aie_program *program = explanation->program;
    unsigned ports = 0;
    for (size_t channel = 0; channel < AIE_CHANNELS; channel++) {
        unsigned most = 0;
        for (size_t i = 0; i < program->run_count; i++)
            most = MAX(most, explanation->timing->runs.items[program->runs[i]].ports[way][channel]);
        ports += most;
    }
    return ports;
}

/* In GB/s. */
static double peak_of(const tks_aie_program *program, unsigned ports)
{
    double bytes_per_cycle = ports * (program->stream_bits / 8.0);
    return bytes_per_cycle * program->clock_mhz / 1000;
}

static void add_rate(struct page *page, const struct aie_explanation *explanation, enum aie_direction way,
                     uint32_t layer, double rate)
{
    const tks_aie_program *program = explanation->program;
    const char *where =
        layer == AIE_WHOLE_RUN ? "on average" : page_format(page, "in %.200s", program->layers[layer]->name);
    double peak = peak_of(program, count_ports(explanation, way));
    struct page_block *row = page_add(page, PAGE_ROW, "%s %s\t%.2f\t%.0f%%", way == AIE_READ ? "reads" : "writes",
                                      where, rate, 100 * rate / peak);
    row->bar = rate;
    row->style = way == AIE_READ ? "read" : "write";
    row->link = aie_link(explanation->index, layer, AIE_TYPICAL_RUN);
}

static void add_peak(struct page *page, const struct aie_explanation *explanation, enum aie_direction way)
{
    unsigned ports = count_ports(explanation, way);
    double peak = peak_of(explanation->program, ports);
    struct page_block *row = page_add(page, PAGE_ROW, "peak of %u %s port%s\t%.2f\t", ports,
                                      way == AIE_READ ? "read" : "write", ports == 1 ? "" : "s", peak);
    row->bar = peak;
    row->tab = "Layers";
}

static void add_flow(struct page *page, const struct aie_explanation *explanation, enum aie_direction way,
                     struct flow flow)
{
    if (isnan(flow.gb_per_second))
        return;
    add_rate(page, explanation, way, AIE_WHOLE_RUN, flow.gb_per_second);
    if (explanation->timed_count > 1)
        add_rate(page, explanation, way, flow.fastest, flow.highest);
    add_peak(page, explanation, way);
}

static void add_channel_note(struct page *page, const tks_aie_program *program, enum aie_direction way)
{
    const char *note = aie_channel_note(aie_channels_of_program(program), way);
    if (note)
        page_add(page, PAGE_TEXT, "The %s.", note);
}

void aie_page_bandwidth(struct page *page, const struct aie_explanation *explanation)
{
    const tks_aie_program *program = explanation->program;
    struct flow reads = flow_of(explanation, AIE_READ), writes = flow_of(explanation, AIE_WRITE);
    page_add(page, PAGE_HEADING, "DDR bandwidth")->tab = "Layers";
    if (!isnan(reads.gb_per_second) || !isnan(writes.gb_per_second))
        page_table(page, "lrr", "Traffic\tGB/s\tOf the peak")->chart = PAGE_BARS;
    else if (program->stream_bits == 0 || program->clock_is_unknown)
        page_add(page, PAGE_TEXT, "It is not known without the device's clock and stream width.");
    add_flow(page, explanation, AIE_READ, reads);
    add_flow(page, explanation, AIE_WRITE, writes);
    add_channel_note(page, program, AIE_READ);
    add_channel_note(page, program, AIE_WRITE);
}
