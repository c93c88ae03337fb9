/* A ui_output folder with every kind of file. Its export as rcv must read back to the same totals. */
#include "support/exports.h"

#include "tickscope/dump.h"
#include "tickscope/gpu_stats.h"

#include <string.h>

static tks_trace *open_folder(const char *path)
{
    return tks_open(path, &(tks_options){.size = sizeof(tks_options), .threads = 1, .on_warning = fuzz_warning}, NULL);
}

static bool keep_total(void *user, const tks_gpu_stats_table *table)
{
    *(tks_gpu_totals *)user = table->total;
    return true;
}

static tks_gpu_totals total_of(tks_trace *trace)
{
    tks_gpu_totals total = {0};
    tks_gpu_stats_request request = {.size = sizeof request, .combine = true, .user = &total, .on_table = keep_total};
    tks_gpu_stats(trace, &request, NULL);
    return total;
}

static void check_round_trip(tks_trace *trace)
{
    if (!fuzz_export(trace, TKS_EXPORT_RCV - TKS_EXPORT_PERFETTO, NULL, NULL))
        return;
    tks_trace *again = open_folder(FUZZ_EXPORT_PATH);
    FUZZ_REQUIRE(again);
    tks_gpu_totals before = total_of(trace), after = total_of(again);
    FUZZ_REQUIRE(memcmp(&before, &after, sizeof before) == 0);
    tks_close(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const tables[] = {"records", "waves", "waits", "occupancy"};
    FUZZ_SAVE_PARTS(data, size, "se0_sm0_sl0_wv0.json", "code.json", "filenames.json", "occupancy.json",
                    "se1_sm3_sl2_wv0.json", "realtime.json", "se0_perfcounter.json", "other_simd_se1_0.json",
                    "shaderdata_0_0.json", "tickscope_export.json");
    tks_trace *trace = open_folder(".");
    /* The input's size picks among the uses, so that one run stays short. */
    size_t choice = size % 17;
    if (trace && choice < 8)
        fuzz_export(trace, choice, "130", "2000");
    else if (trace && choice < 12)
        tks_dump(trace, tables[choice - 8], fuzz_write, NULL, NULL);
    else if (trace && choice < 14)
        fuzz_load(trace);
    else if (trace && choice < 16)
        check_round_trip(trace);
    else if (trace)
        tks_gpu_stats_json(trace, TKS_GPU_BY_LINE, fuzz_write, NULL, NULL);
    tks_close(trace);
    return 0;
}
