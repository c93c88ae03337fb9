/* Gives the exporters whatever a reader has let through. */
#ifndef TESTS_FUZZ_EXPORTS_H
#define TESTS_FUZZ_EXPORTS_H

#include "support/fuzz.h"

#include "os/staging.h"
#include "tickscope/export.h"

#define FUZZ_EXPORT_PATH "../export"

/* `choice` picks the format, and whether to use the range. */
static inline bool fuzz_export(tks_trace *trace, size_t choice, const char *from, const char *to)
{
    bool has_range = choice / 4 % 2;
    tks_export_options options = {.size = sizeof options,
                                  .format = TKS_EXPORT_PERFETTO + choice % 4,
                                  .from = has_range ? from : NULL,
                                  .to = has_range ? to : NULL,
                                  .write = fuzz_write};
    staging_remove(FUZZ_EXPORT_PATH);
    tks_error error;
    tks_status status =
        tks_export(trace, options.format == TKS_EXPORT_FOLDED ? NULL : FUZZ_EXPORT_PATH, &options, &error);
    FUZZ_REQUIRE(status == TKS_OK || status == TKS_ERROR_INPUT || status == TKS_ERROR_ARGUMENT);
    return status == TKS_OK;
}

#endif
