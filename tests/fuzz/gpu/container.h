/* What the targets for containers share. */
#ifndef TESTS_FUZZ_GPU_CONTAINER_H
#define TESTS_FUZZ_GPU_CONTAINER_H

#include "support/fuzz.h"

#include "tickscope/dump.h"
#include "tickscope/gpu_stats.h"

/* A file that opens has a dispatch, and one that does not has an error that says why. */
static inline void fuzz_container(const char *name, const uint8_t *data, size_t size)
{
    fuzz_save(name, data, size);
    tks_options options = {.size = sizeof options, .threads = 1, .llvm = "none", .on_warning = fuzz_warning};
    tks_error error = {0};
    tks_trace *trace = tks_open(name, &options, &error);
    if (!trace) {
        FUZZ_REQUIRE(error.status == TKS_ERROR_INPUT && error.message[0]);
        fuzz_check_text(error.message);
        return;
    }
    FUZZ_REQUIRE(tks_gpu_dispatch_count(trace) > 0);
    /* The input's size picks among the uses, so that one run stays short. */
    if (size % 4 == 0)
        fuzz_load(trace);
    else if (size % 4 == 1)
        tks_dump(trace, "records", fuzz_write, NULL, NULL);
    else
        tks_gpu_info_json(trace, fuzz_write, NULL, NULL);
    tks_close(trace);
}

#endif
