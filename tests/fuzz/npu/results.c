/* A folder of NPU results in each form, with their scripts and the plugin's log. */
#include "support/exports.h"

#include "tickscope/aie.h"
#include "tickscope/dump.h"
#include "tickscope/report.h"

static void check_layer(const tks_aie_layer *layer)
{
    fuzz_check_text(layer->name);
    fuzz_check_text(layer->reason);
    for (size_t i = 0; i < layer->count_count; i++)
        fuzz_check_text(layer->counts[i]->name);
}

static void check_report(const tks_aie_report *report)
{
    for (size_t i = 0; i < report->run_count; i++) {
        fuzz_check_text(report->runs[i]->kernel);
        fuzz_check_text(report->runs[i]->started);
        fuzz_check_text(report->runs[i]->problem);
    }
    for (size_t i = 0; i < report->program_count; i++) {
        for (size_t k = 0; k < report->programs[i]->layer_count; k++)
            check_layer(report->programs[i]->layers[k]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FUZZ_SAVE_PARTS(data, size, "aie_dtrace_ctx_1_run_0.ct", "dtrace_dump_ctx_1_run_0_2026-01-01_12-00-00-000000.json",
                    "dtrace_dump_ctx_1_run_0_2026-01-01_12-00-01-000000.py", "aie_dtrace_runs_1.jsonl",
                    "dtrace_dump_ctx_1_run_0_2026-01-01_12-00-02-000000.bin", "aie_dtrace_ctx_1_a_inference_1.ct",
                    "aie_dtrace_ctx_1_a_inference_2.ct", "aie_dtrace_ctx_1_b_inference_1.ct");
    tks_trace *trace = tks_open(".", &(tks_options){.size = sizeof(tks_options), .on_warning = fuzz_warning}, NULL);
    tks_aie_report_options options = {.size = sizeof options, .grouping = (tks_aie_grouping)(size % 3)};
    tks_aie_report *report = trace ? tks_aie_report_read(trace, &options, NULL) : NULL;
    if (report) {
        check_report(report);
        tks_dump(trace, "deltas", fuzz_write, NULL, NULL);
        tks_report(trace, "explain", NULL, fuzz_write, NULL, NULL);
        tks_compare((tks_trace *[]){trace, trace}, 2, fuzz_write, NULL, NULL);
        fuzz_load(trace);
        fuzz_export(trace, size % 11, "1us", "2ms");
    }
    tks_aie_report_free(report);
    tks_close(trace);
    return 0;
}
