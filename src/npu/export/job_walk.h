/* NPU results as their exporters need them, run by run. Times are nanoseconds after the run's begin. */
#ifndef NPU_EXPORT_JOB_WALK_H
#define NPU_EXPORT_JOB_WALK_H

#include "family/export_job.h"
#include "npu/analysis/gauges.h"

/* A layer in one run, over all uCs. */
struct aie_walked_layer {
    const struct aie_layer *layer;
    bool is_taken; /* its probes fired, and it starts in the range */
    int64_t start; /* on the uC that came to it first */
    struct aie_measure measure;
    tks_aie_verdict verdict;
    char reason[128];
};

/* They report a failure through the job. */
struct aie_writer {
    void (*run)(void *user, const struct aie_reading *reading);
    aie_interval_fn *interval; /* those of the taken layers, after `run`; may be NULL */
};

/* Set the first three and zero the rest. */
struct aie_walk {
    struct export_job *job;
    const struct aie_writer *writer;
    void *user;

    struct aie_rates rates;
    bool synthetic, guessed; /* any run so far */
    /* Of the run at hand: */
    ARRAY(struct aie_walked_layer) layers;
    int64_t length;

    int64_t from, to;
    bool found_any;
};

bool aie_walk_run(struct aie_walk *walk);

#endif
