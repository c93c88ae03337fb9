/* What qualifies the figures of NPU results, above the timeline, where it is in sight from every tab. */
#include "npu/report/caveats.h"
#include "npu/report/sections.h"
#include "npu/report/text.h"
#include "npu/view/view.h"

/* Only the runs tell the device, and with it what may be assumed. */
static void add_assumptions(struct model *model, const tks_aie_report *report)
{
    if (report->stream_bits == 0)
        model_fact(model, "device", "%s", report->device);
    if (report->clock_is_unknown)
        model_fact(model, "", "clock not known; a tick is shown as 1 ns");
    else
        model_fact(model, "assumed clock", "%.10g MHz", report->clock_mhz);
    if (report->stream_bits != 0)
        model_fact(model, "assumed width", "%u bits", report->stream_bits);
}

/* The command line's words on the channels of a program; NULL if it has no traffic of one channel alone. */
static const char *half_traffic_of(struct page *texts, const tks_aie_program *program)
{
    struct aie_captured captured = aie_channels_of_program(program);
    if (aie_only_channel(captured, AIE_READ) < 0 && aie_only_channel(captured, AIE_WRITE) < 0)
        return NULL;
    const char *reads = aie_channel_note(captured, AIE_READ), *writes = aie_channel_note(captured, AIE_WRITE);
    if (reads && writes)
        return page_format(texts, "%s. The %s.", reads, writes);
    return page_format(texts, "%s.", reads ? reads : writes);
}

/* Returns whether there is one. */
static bool add_note_on_programs(struct model *model, const tks_aie_report *report, struct page *texts)
{
    const char *first = NULL, *kernel = NULL;
    size_t count = 0;
    for (size_t i = 0; i < report->program_count; i++) {
        const char *note = half_traffic_of(texts, report->programs[i]);
        if (note && count++ == 0) {
            first = note;
            kernel = aie_title_of(report->programs[i]);
        }
    }
    if (count == 0)
        return false;
    const char *others = count > 1 ? page_format(texts, " In all, %zu kernels lack a channel.", count) : "";
    if (report->program_count == 1)
        model_first_note(model, "The %s", first);
    else
        model_first_note(model, "In %.200s, the %s%s", kernel, first, others);
    return true;
}

static bool has_run_of_one_channel(const struct aie_view *view)
{
    for (size_t i = 0; i < view->layers.count; i++) {
        struct aie_captured captured = view->layers.items[i].captured;
        if (aie_only_channel(captured, AIE_READ) >= 0 || aie_only_channel(captured, AIE_WRITE) >= 0)
            return true;
    }
    return false;
}

/* Where the clock is not known either, the reader has warned of both. */
static void add_note_on_width(struct model *model, const tks_aie_report *report, struct page *texts)
{
    for (size_t i = 0; i < report->program_count; i++) {
        const tks_aie_program *program = report->programs[i];
        if (program->stream_bits == 0 && !program->clock_is_unknown) {
            model_first_note(model, "%s", aie_assumptions_of(texts, program));
            return;
        }
    }
}

/* Each note goes above the one before. */
void aie_add_notes(struct model *model, const struct aie_view *view)
{
    const tks_aie_report *report = view->timing.report;
    struct page texts = {0};
    add_assumptions(model, report);
    add_note_on_width(model, report, &texts);
    if (!add_note_on_programs(model, report, &texts) && has_run_of_one_channel(view))
        model_first_note(model, "Where a run captured one channel alone, the timeline shows only that one. The reports "
                                "and tables add up both.");
    if (report->guessed)
        model_first_note(model, AIE_COUNTERS_GUESSED);
    if (report->synthetic)
        model_first_note(model, "Synthetic data: these results are made up, not measured.");
    if (texts.failed)
        model->out_of_memory = true;
    page_free(&texts);
}
