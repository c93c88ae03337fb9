#include "npu/report/caveats.h"

size_t aie_list_caveats(struct page *page, const tks_aie_report *report, const char *caveats[AIE_MAX_CAVEATS])
{
    size_t count = 0;
    if (report->synthetic)
        caveats[count++] = "SYNTHETIC DATA: these results are made up, not measured.";
    if (report->guessed)
        caveats[count++] = AIE_COUNTERS_GUESSED;
    const char *faults = aie_fault_caveat(page, report);
    if (faults)
        caveats[count++] = page_format(page, "%s; `tickscope info` lists them.", faults);
    return count;
}

const char *aie_fault_caveat(struct page *page, const tks_aie_report *report)
{
    size_t faulty = 0;
    for (size_t i = 0; i < report->run_count; i++)
        faulty += aie_run_is_faulty(report->runs[i]);
    if (faulty == 0)
        return NULL;
    if (report->run_count == 1)
        return "The run failed or lacks probes, and counts only for the layers that it finished";
    return page_format(page, "%zu of %zu runs failed or lack probes, and count only for the layers that they finished",
                       faulty, report->run_count);
}

const char *aie_channel_note(struct aie_captured captured, enum aie_direction way)
{
    static const char *const alone[AIE_DIRECTIONS][AIE_CHANNELS] = {
        [AIE_READ] = {"reads are of channel 0 alone: the other was not captured",
                      "reads are of channel 1 alone: the other was not captured"},
        [AIE_WRITE] = {"writes are of channel 0 alone: the other was not captured",
                       "writes are of channel 1 alone: the other was not captured"},
    };
    int channel = aie_only_channel(captured, way);
    if (channel >= 0)
        return alone[way][channel];
    if (captured.ports[way][0])
        return NULL;
    return way == AIE_READ ? "reads were not captured" : "writes were not captured";
}

bool aie_run_is_faulty(const tks_aie_run *run)
{
    bool lacks_result = !run->path || run->problem;
    return run->outcome > TKS_AIE_COMPLETED || lacks_result || run->silent_probes > 0;
}

bool aie_require_all_usable(const tks_aie_report *report, tks_error *error)
{
    size_t unusable = 0;
    const char *first_problem = NULL;
    for (size_t i = 0; i < report->run_count; i++) {
        const char *problem = report->runs[i]->problem;
        unusable += problem != NULL;
        if (!first_problem)
            first_problem = problem;
    }
    if (unusable == 0)
        return true;
    return fail(error, TKS_ERROR_INPUT, "%zu of %zu results could not be used: %s", unusable, report->run_count,
                first_problem);
}
