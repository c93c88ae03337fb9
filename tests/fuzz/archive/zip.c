/* A zip archive with any kind of trace in it, by its own path and by one that leads into it. */
#include "support/fuzz.h"

#include "tickscope/report.h"

static void read_info(const char *path)
{
    const tks_options options = {.size = sizeof options, .threads = 1, .on_warning = fuzz_warning, .llvm = "none"};
    tks_trace *trace = tks_open(path, &options, NULL);
    if (trace)
        tks_report(trace, "info", NULL, fuzz_write, NULL, NULL);
    tks_close(trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_save("a.zip", data, size);
    read_info("a.zip");
    read_info("a.zip/run/../run");
    return 0;
}
