/* The one walk over the layers of NPU results for all that shows them in time: the viewer and the exports. Times are
 * nanoseconds after the begin of their run. */
#ifndef NPU_ANALYSIS_WALK_H
#define NPU_ANALYSIS_WALK_H

#include "npu/analysis/gauges.h"
#include "npu/analysis/verdict.h"

/* A layer in one run, over all uCs. */
struct aie_walked_layer {
    const struct aie_layer *layer;
    bool is_taken; /* its probes fired, and it starts in the range */
    int64_t start; /* on the uC that came to it first */
    struct aie_measure measure;
    struct aie_captured captured;
    tks_aie_verdict verdict;
    char reason[AIE_REASON_BYTES];
};

struct aie_walked_run {
    const struct aie_reading *reading;
    char title[256];                       /* such as "conv run 3: failed" */
    char label[64];                        /* the same without the kernel */
    bool has_failed;                       /* or has no usable result */
    int64_t origin;                        /* where it begins on a timeline, on which runs lie back to back */
    int64_t length;                        /* up to its last probe that fired; 0 without any */
    ARRAY(struct aie_walked_layer) layers; /* all of its plan's, in that order */
};

/* All but `run` may be NULL. Those that return a bool give false when memory runs out. */
struct aie_visitor {
    bool (*run)(void *user, const struct aie_walked_run *run);
    /* After the run: those of its taken layers, uC by uC. */
    void (*interval)(void *user, const struct aie_interval *interval);
    /* After each interval. */
    aie_gauge_fn *gauge;
    bool (*end_run)(void *user, const struct aie_walked_run *run);
};

struct aie_walk {
    struct aie_reader *reader;
    const struct aie_visitor *visitor;
    void *user;
    struct aie_rates rates; /* of the last usable run */
    int64_t from, to;       /* the range within each run, which may be narrowed before the first one */

    /* What it has found so far: */
    bool found_any;            /* layer in the range */
    bool synthetic, guessed;   /* of any run */
    const char *device;        /* of the last run that tells it, or NULL */
    struct aie_walked_run run; /* the one at hand */

    int64_t next_origin;
    struct aie_own_gauges own_gauges;
};

struct aie_walk aie_walk_new(struct aie_reader *reader, const struct aie_visitor *visitor, void *user);
/* An aie_reading_fn, with a struct aie_walk. It must get each of the reader's runs in turn. */
bool aie_walk_take_run(void *user, const struct aie_reading *reading, tks_error *error);
void aie_walk_free(struct aie_walk *walk);

#endif
