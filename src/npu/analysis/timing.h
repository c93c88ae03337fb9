/* A report together with how long each program's runs took as a whole, for `explain`, `diff` and the viewer. */
#ifndef NPU_ANALYSIS_TIMING_H
#define NPU_ANALYSIS_TIMING_H

#include "npu/analysis/programs.h"
#include "npu/analysis/spread.h"

struct aie_timed_run {
    double seconds;                               /* from its begin to its last probe; NaN if it did not finish */
    unsigned ports[AIE_DIRECTIONS][AIE_CHANNELS]; /* how many DDR ports had their running cycles counted */
};

/* Zeroed is empty. */
struct aie_timing {
    tks_aie_report *report;
    ARRAY(struct aie_timed_run) runs; /* one for each of the report's */
    struct aie_spread *times;         /* for each program: the seconds of the runs that finished */
};

/* `also`, if not NULL, sees each run after it was added to `runs`. Call aie_timing_free() also after a failure. */
bool aie_timing_read(struct aie_timing *timing, struct aie_reader *reader, aie_reading_fn *also, void *user,
                     tks_error *error);
void aie_timing_free(struct aie_timing *timing);

#endif
