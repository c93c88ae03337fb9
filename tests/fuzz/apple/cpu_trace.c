/* The CPU Trace files inside an .atrc: finding, profiling, extracting and loading them. */
#include "support/exports.h"

#include "tickscope/dump.h"
#include "tickscope/kdebug_report.h"

#include <ftw.h>
#include <stdio.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_save("trace", data, size);
    tks_trace *trace = tks_open("trace", &(tks_options){.size = sizeof(tks_options), .on_warning = fuzz_warning}, NULL);
    tks_kdebug *pass = trace ? tks_kdebug_open_trace(trace, NULL, NULL) : NULL;
    if (pass) {
        size_t choice = size % 61;
        tks_kdebug_report_options options = {.size = sizeof options,
                                             .kind =
                                                 choice & 1 ? TKS_KDEBUG_CPU_TRACE : TKS_KDEBUG_CPU_TRACE_BUG_REPORT,
                                             .format = choice & 2 ? TKS_KDEBUG_JSON : TKS_KDEBUG_TEXT};
        if (choice % 3 == 0)
            tks_kdebug_extract(pass, "extracted", fuzz_write, NULL, NULL);
        else
            tks_kdebug_report(pass, &options, fuzz_write, NULL, NULL);
        nftw("extracted", remove_entry, 16, FTW_DEPTH | FTW_PHYS);
        tks_dump(trace, choice & 4 ? "ranges" : "unitmarks", fuzz_write, NULL, NULL);
        if (size % 3 == 0)
            fuzz_export(trace, size % 11, "1us", "2ms");
        else
            fuzz_load(trace);
    }
    tks_kdebug_close(pass);
    tks_close(trace);
    return 0;
}
