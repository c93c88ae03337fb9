/* The text of `diff` over many dispatches. */
#ifndef GPU_REPORT_RUN_CHANGES_H
#define GPU_REPORT_RUN_CHANGES_H

#include "family/reports.h"
#include "gpu/analysis/diff/changes.h"

/* The largest slowdown beyond the noise, in any version of any dispatch. It is what --fail-above is held against. */
struct gpu_slowdown {
    double percent; /* 0 if there is none */
    size_t candidate, version;
};

bool gpu_give_changes(const struct gpu_series *series, const struct gpu_changes *changes, struct gpu_slowdown slowdown,
                      const struct report_request *request, struct report_sink *sink, tks_error *error);

#endif
