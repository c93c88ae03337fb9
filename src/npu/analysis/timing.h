/* A report together with how long each program's runs took as a whole, for `explain` and `diff`. */
#ifndef NPU_ANALYSIS_TIMING_H
#define NPU_ANALYSIS_TIMING_H

#include "npu/analysis/programs.h"
#include "npu/analysis/spread.h"

/* Zeroed is empty. */
struct aie_timing {
    tks_aie_report *report;
    /* For each program: the seconds from the begin of a run to its last probe, over the runs that finished. */
    struct aie_spread *times;
};

/* Call aie_timing_free() also after a failure. */
bool aie_timing_read(struct aie_timing *timing, struct aie_reader *reader, tks_error *error);
void aie_timing_free(struct aie_timing *timing);

#endif
