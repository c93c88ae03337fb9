#include "npu/report/caveats.h"

size_t aie_list_caveats(struct page *page, const tks_aie_report *report, const char *caveats[AIE_MAX_CAVEATS])
{
    size_t count = 0, faulty = 0;
    if (report->synthetic)
        caveats[count++] = "SYNTHETIC DATA: these results are made up, not measured.";
    if (report->guessed)
        caveats[count++] =
            "A guess: the script names no events or channels, so its port counters are taken as running cycles.";
    for (size_t i = 0; i < report->run_count; i++)
        faulty += aie_run_is_faulty(report->runs[i]);
    if (faulty > 0)
        caveats[count++] = page_format(page,
                                       "%zu of %zu runs failed or lack probes, and count only for the layers that they "
                                       "finished; `tickscope info` lists them.",
                                       faulty, report->run_count);
    return count;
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
