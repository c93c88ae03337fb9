/* A stats CSV or a code.json, alone and as the code of a raw trace. */
#include "support/exports.h"

#include "tickscope/dump.h"
#include "tickscope/gpu_stats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_save("listing", data, size);
    /* The input's size picks among the uses, so that one run stays short. */
    size_t choice = size % 13;
    bool is_alone = choice % 2;
    tks_options options = {.size = sizeof options,
                           .threads = 1,
                           .on_warning = fuzz_warning,
                           .listings = (const char *const[]){"listing"},
                           .listing_count = !is_alone,
                           .llvm = "none"};
    tks_trace *trace = tks_open(is_alone ? "listing" : "trace.att", &options, NULL);
    if (trace && choice < 6)
        tks_gpu_stats_json(trace, (tks_gpu_grouping)(choice / 2), fuzz_write, NULL, NULL);
    else if (trace && choice < 8)
        fuzz_load(trace);
    else if (trace && choice < 12)
        fuzz_export(trace, choice, NULL, NULL);
    else if (trace)
        tks_dump(trace, "waits", fuzz_write, NULL, NULL);
    tks_close(trace);
    return 0;
}
