#include "npu/report/text.h"

#include "base/text.h"
#include "npu/analysis/programs.h"
#include "npu/report/caveats.h"
#include "text/layout.h"

#include <math.h>

enum { LONGEST_NAME = 32, LISTED_OUTLIERS = 10 };

/* The layers to print, with their places in the program. */
struct listing {
    struct page *page;
    const tks_aie_program *program;
    const tks_aie_layer *const **rows;
    size_t count, name_width;
};

const char *aie_assumptions_of(struct page *page, const tks_aie_program *program)
{
    const char *device = "";
    if (program->device && !text_equal(program->device, "VE2"))
        device = page_format(page, "The device is %s, not VE2. ", program->device);
    if (program->stream_bits != 0 && !program->clock_is_unknown)
        return page_format(page, "%sAssumed: timestamps count a %.10g MHz clock, and a port moves %u bits a cycle.",
                           device, program->clock_mhz, program->stream_bits);
    const char *clock = "Its clock is not known, so times count a tick as 1 ns; --clock-mhz sets it.";
    const char *width = "Its stream width is not known, so there are no bytes; `aie report --stream-bits` sets it.";
    if (!program->clock_is_unknown)
        clock = page_format(page, "Assumed: timestamps count a %.10g MHz clock.", program->clock_mhz);
    if (program->stream_bits != 0)
        width = page_format(page, "Assumed: a port moves %u bits a cycle.", program->stream_bits);
    return page_format(page, "%s%s %s", device, clock, width);
}

static const char *common_assumptions(struct page *page, const tks_aie_report *report)
{
    return aie_assumptions_of(page, &(tks_aie_program){.device = report->device,
                                                       .clock_mhz = report->clock_mhz,
                                                       .stream_bits = report->stream_bits,
                                                       .clock_is_unknown = report->clock_is_unknown});
}

void aie_page_assumptions(struct page *page, const tks_aie_report *report)
{
    struct out *out = &page->verbatim;
    if (report->synthetic)
        out_text(out, "SYNTHETIC DATA: these results are made up, not measured.\n");
    out_wrapped(out, common_assumptions(page, report), 0);
    if (report->guessed)
        out_text(out, "A guess: the script names no events or channels, so its port counters are taken as running\n"
                      "cycles, channel by channel.\n");
}

static void write_number(struct out *out, int width, int decimals, double value, const char *unit)
{
    if (isfinite(value))
        out_format(out, " %*.*f%s", width - (int)strlen(unit), decimals, value, unit);
    else
        out_format(out, " %*s", width, "-");
}

static void write_share(struct out *out, int width, double share)
{
    write_number(out, width, 0, 100 * share, "%");
}

static void write_heading(const struct listing *listing, const char *columns)
{
    struct out *out = &listing->page->verbatim;
    page_emphasise(listing->page, PAGE_STRONG);
    out_format(out, "\n    # %-*s%s", (int)listing->name_width, "Layer", columns);
    page_emphasise(listing->page, PAGE_PLAIN);
    out_char(out, '\n');
}

static const tks_aie_layer *begin_row(const struct listing *listing, size_t row)
{
    struct out *out = &listing->page->verbatim;
    const tks_aie_layer *layer = *listing->rows[row];
    out_format(out, "%5td ", listing->rows[row] - listing->program->layers);
    size_t written = out_clipped(out, layer->name, listing->name_width);
    out_repeat(out, ' ', listing->name_width - written);
    return layer;
}

static enum page_emphasis emphasis_of(tks_aie_verdict verdict)
{
    if (verdict == TKS_AIE_NO_VERDICT)
        return PAGE_FAINT;
    return verdict == TKS_AIE_COMPUTE_BOUND ? PAGE_PLAIN : PAGE_ALARM;
}

static void write_layers(const struct listing *listing)
{
    struct out *out = &listing->page->verbatim;
    write_heading(listing, "    Time us Spread Read GB/s Write GB/s  Bound by");
    for (size_t row = 0; row < listing->count; row++) {
        const tks_aie_layer *layer = begin_row(listing, row);
        const tks_aie_traffic *read = layer->read[TKS_AIE_BOTH_CHANNELS], *write = layer->write[TKS_AIE_BOTH_CHANNELS];
        write_number(out, 10, 2, 1e6 * layer->seconds, "");
        write_number(out, 6, 1, layer->runs > 1 ? 100 * layer->deviation_seconds / layer->seconds : NAN, "%");
        write_number(out, 9, 2, read ? read->gb_per_second : NAN, "");
        write_number(out, 10, 2, write ? write->gb_per_second : NAN, "");
        page_emphasise(listing->page, emphasis_of(layer->verdict));
        out_format(out, "  %s: %s", layer->runs ? tks_aie_verdict_name(layer->verdict) : "missing", layer->reason);
        page_emphasise(listing->page, PAGE_PLAIN);
        out_char(out, '\n');
    }
}

static void write_ports(const struct listing *listing)
{
    struct out *out = &listing->page->verbatim;
    bool any = false;
    for (size_t row = 0; row < listing->count; row++) {
        const tks_aie_layer *layer = *listing->rows[row];
        for (size_t port = 0; port < 4; port++) {
            const tks_aie_traffic *traffic = (port < 2 ? layer->read : layer->write)[port % 2];
            if (!traffic)
                continue;
            if (!any)
                write_heading(listing,
                              " Channel         Bytes    GB/s  Util Running Stalled  Lock Starved Backpressure");
            any = true;
            begin_row(listing, row);
            out_format(out, " %-5s %zu %13s", port < 2 ? "read" : "write", port % 2,
                       isfinite(traffic->bytes) ? grouped(llround(traffic->bytes)).text : "-");
            write_number(out, 7, 2, traffic->gb_per_second, "");
            write_share(out, 5, traffic->utilisation);
            write_share(out, 7, traffic->running);
            write_share(out, 7, traffic->stalled);
            write_share(out, 5, traffic->lock);
            write_share(out, 7, traffic->starvation);
            write_share(out, 12, traffic->backpressure);
            out_char(out, '\n');
        }
    }
}

static void write_cores(const struct listing *listing)
{
    struct out *out = &listing->page->verbatim;
    bool any = false;
    for (size_t row = 0; row < listing->count; row++) {
        const tks_aie_core *core = (*listing->rows[row])->core;
        if (!core)
            continue;
        if (!any)
            write_heading(listing, " Core computes  Stalled on: memory stream cascade   lock");
        any = true;
        begin_row(listing, row);
        write_share(out, 13, core->compute);
        write_share(out, 19, core->memory_stall);
        write_share(out, 6, core->stream_stall);
        write_share(out, 7, core->cascade_stall);
        write_share(out, 6, core->lock_stall);
        out_char(out, '\n');
    }
}

static bool has_lock_causes(const tks_aie_core *core)
{
    for (size_t channel = 0; core && channel < AIE_CHANNELS; channel++)
        if (!isnan(core->lock_input[channel]) || !isnan(core->lock_output[channel]))
            return true;
    return false;
}

static void write_lock_causes(const struct listing *listing)
{
    struct out *out = &listing->page->verbatim;
    bool any = false;
    for (size_t row = 0; row < listing->count; row++) {
        const tks_aie_core *core = (*listing->rows[row])->core;
        if (!has_lock_causes(core))
            continue;
        if (!any)
            write_heading(listing, " Core waits on a lock for: input 0 input 1 output 0 output 1");
        any = true;
        begin_row(listing, row);
        write_share(out, 33, core->lock_input[0]);
        write_share(out, 7, core->lock_input[1]);
        write_share(out, 8, core->lock_output[0]);
        write_share(out, 8, core->lock_output[1]);
        out_char(out, '\n');
    }
}

static void write_counts(const struct listing *listing)
{
    struct out *out = &listing->page->verbatim;
    bool any = false;
    for (size_t row = 0; row < listing->count; row++) {
        const tks_aie_layer *layer = *listing->rows[row];
        for (size_t i = 0; i < layer->count_count; i++) {
            const tks_aie_count *count = layer->counts[i];
            if (!any)
                write_heading(listing,
                              "      Increase Of ticks    GB/s  Memory tiles and other counters, apart from DDR");
            any = true;
            begin_row(listing, row);
            out_format(out, " %13s", grouped(llround(count->increase)).text);
            write_share(out, 8, count->share);
            write_number(out, 7, 2, count->gb_per_second, "");
            out_format(out, "  %s\n", count->name);
        }
    }
}

static void write_outliers(const struct listing *listing, const tks_aie_report *report)
{
    struct out *out = &listing->page->verbatim;
    size_t listed = 0;
    for (size_t row = 0; row < listing->count; row++) {
        const tks_aie_layer *layer = *listing->rows[row];
        if (layer->outlier_count == 0 || listed++ >= LISTED_OUTLIERS)
            continue;
        if (listed == 1)
            write_heading(listing, "  Median us     Min us     Max us  Outliers");
        begin_row(listing, row);
        write_number(out, 10, 2, 1e6 * layer->seconds, "");
        write_number(out, 10, 2, 1e6 * layer->min_seconds, "");
        write_number(out, 10, 2, 1e6 * layer->max_seconds, "");
        out_format(out, "  %s", report->runs[layer->outliers[0]]->name);
        if (layer->outlier_count > 1)
            out_format(out, " and %zu more", layer->outlier_count - 1);
        out_char(out, '\n');
    }
    if (listed > LISTED_OUTLIERS)
        out_format(out, "      %zu more layers have outliers; --format json lists all.\n", listed - LISTED_OUTLIERS);
}

static void write_summary(const struct listing *listing, const tks_aie_report *report)
{
    const tks_aie_program *program = listing->program;
    struct out *out = &listing->page->verbatim;
    double seconds[AIE_VERDICTS] = {0}, total = 0;
    size_t counts[AIE_VERDICTS] = {0};
    for (size_t i = 0; i < program->layer_count; i++) {
        const tks_aie_layer *layer = program->layers[i];
        counts[layer->verdict]++;
        seconds[layer->verdict] += layer->runs ? layer->seconds : 0;
        total += layer->runs ? layer->seconds : 0;
    }
    page_emphasise(listing->page, PAGE_STRONG);
    out_format(out, "\n%s%s%zu layer%s, %.2f us, ", program->kernel, program->kernel[0] ? ": " : "",
               program->layer_count, program->layer_count == 1 ? "" : "s", 1e6 * total);
    if (program->run_count == 1)
        out_format(out, "from %s", report->runs[program->runs[0]]->name);
    else
        out_format(out, "medians of %zu runs", program->run_count);
    page_emphasise(listing->page, PAGE_PLAIN);
    out_text(out, program->layer_count ? "\n" : "\n  A layer needs two probes on one uC that each take a timestamp.\n");
    const char *assumptions = aie_assumptions_of(listing->page, program);
    if (!text_equal(assumptions, common_assumptions(listing->page, report)))
        out_format(out, "  %s\n", assumptions);
    for (size_t i = 1; i <= AIE_VERDICTS; i++) {
        size_t verdict = i % AIE_VERDICTS;
        if (counts[verdict])
            out_format(out, "  %s%s: %zu, with %.0f%% of the time\n", verdict ? "bound by " : "no verdict",
                       verdict ? tks_aie_verdict_name((tks_aie_verdict)verdict) : "", counts[verdict],
                       total > 0 ? 100 * seconds[verdict] / total : 0);
    }
    struct aie_captured captured = aie_channels_of_program(program);
    for (enum aie_direction way = 0; program->layer_count && way < (enum aie_direction)AIE_DIRECTIONS; way++) {
        const char *note = aie_channel_note(captured, way);
        if (note)
            out_format(out, "  %s\n", note);
    }
}

static int longest_first(const void *left, const void *right)
{
    const tks_aie_layer *const *a = *(const tks_aie_layer *const *const *)left;
    const tks_aie_layer *const *b = *(const tks_aie_layer *const *const *)right;
    int order = COMPARE((*b)->runs ? (*b)->seconds : -1, (*a)->runs ? (*a)->seconds : -1);
    return order ? order : COMPARE(a, b);
}

static void write_program(struct page *page, const tks_aie_program *program, const tks_aie_report *report, size_t top)
{
    struct listing listing = {page, program, .count = program->layer_count, .name_width = strlen("Layer")};
    listing.rows = calloc(program->layer_count + 1, sizeof *listing.rows);
    if (!listing.rows) {
        page->failed = true;
        return;
    }
    for (size_t i = 0; i < program->layer_count; i++) {
        listing.rows[i] = &program->layers[i];
        listing.name_width = MAX(listing.name_width, MIN(strlen(program->layers[i]->name), LONGEST_NAME));
    }
    write_summary(&listing, report);
    if (top < listing.count) {
        array_sort(listing.rows, listing.count, sizeof *listing.rows, longest_first);
        listing.count = top;
        out_format(&page->verbatim, "  only the %zu longest layers follow\n", top);
    }
    if (listing.count > 0) {
        write_layers(&listing);
        write_ports(&listing);
        write_cores(&listing);
        write_lock_causes(&listing);
        write_counts(&listing);
        write_outliers(&listing, report);
    }
    free(listing.rows);
}

void aie_page_layers(struct page *page, const tks_aie_report *report, size_t top)
{
    for (size_t i = 0; i < report->program_count; i++)
        write_program(page, report->programs[i], report, top);
}

static void write_run(struct out *out, const tks_aie_run *run)
{
    out_format(out, "%-26s", run->started ? run->started : run->name);
    write_number(out, 5, 0, run->slot < 0 ? NAN : (double)run->slot, "");
    write_number(out, 5, 0, run->uid < 0 ? NAN : (double)run->uid, "");
    write_number(out, 10, 2, 1e6 * run->seconds, "");
    out_format(out, "  %s%s%s", run->kernel, run->kernel[0] ? " " : "",
               run->outcome ? tks_aie_outcome_name(run->outcome) : "outcome unknown");
    if (run->outcome == TKS_AIE_FAILED)
        out_format(out, " (ERT state %d)", run->ert_state);
    if (run->problem || !run->path)
        out_text(out, run->path ? ", its result is unusable" : ", no result");
    else
        out_format(out, ", %zu of %zu probes fired", run->probes - run->silent_probes, run->probes);
    out_char(out, '\n');
}

void aie_page_runs(struct page *page, const tks_aie_report *report, bool only_faulty)
{
    struct out *out = &page->verbatim;
    bool any = false;
    for (size_t i = 0; i < report->run_count; i++) {
        const tks_aie_run *run = report->runs[i];
        if (only_faulty && !aie_run_is_faulty(run))
            continue;
        if (!any) {
            page_emphasise(page, PAGE_STRONG);
            out_format(out, "\n%-26s  Slot   Run    Time us  Outcome", only_faulty ? "Runs with faults" : "Started");
            page_emphasise(page, PAGE_PLAIN);
            out_char(out, '\n');
        }
        any = true;
        write_run(out, run);
    }
}
