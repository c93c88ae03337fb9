/* A small record of each dispatch of a run, from one streaming read that holds no instruction. */
#ifndef GPU_ANALYSIS_SURVEY_SURVEY_H
#define GPU_ANALYSIS_SURVEY_SURVEY_H

#include "base/map.h"
#include "gpu/analysis/explanation.h"

/* Up to so many dispatches, a report for people treats each in full. */
enum { GPU_FEW_DISPATCHES = 4 };

static inline bool gpu_has_many_dispatches(const tks_trace *trace)
{
    return tks_gpu_dispatch_count(trace) > GPU_FEW_DISPATCHES;
}

struct gpu_surveyed {
    const tks_gpu_dispatch *dispatch;
    const char *kernel, *chip, *family; /* as in a summary, or "". Equal texts share their pointer */
    size_t kernel_count;
    uint64_t gpu_node;
    bool usable, has_all_code;
    uint64_t records;

    /* These are of the engines that have the start and the end of every wave, and 0 if there is none. */
    unsigned whole_engines;
    int64_t cycles;          /* as gpu_elapsed_cycles() */
    double waves_per_engine; /* on all CUs */
    double clock_hz;         /* also 0 without readings of the reference clock */

    double records_per_wave; /* of the traced waves */
};

/* How many dispatches have a warning. */
struct gpu_warning_count {
    const char *code;
    size_t dispatches, last_dispatch;
};

/* Zeroed is empty. */
struct gpu_survey {
    tks_trace *trace;
    ARRAY(struct gpu_surveyed) dispatches; /* by their index in the trace */
    ARRAY(struct gpu_warning_count) warnings;
    size_t empty_count;    /* the dispatches that say why they have no records */
    size_t first_empty;    /* of those */
    const char *why_empty; /* of that one */
    struct map texts;
};

/* Fails as tks_gpu_read() does. The survey must be freed either way. */
bool gpu_survey_read(struct gpu_survey *survey, tks_trace *trace, tks_error *error);
void gpu_survey_free(struct gpu_survey *survey);

/* Explains one usable dispatch, without repeating the warnings that the survey gave. NULL on failure. */
struct gpu_explanation *gpu_survey_explain(const struct gpu_survey *survey, size_t dispatch, tks_error *error);

#endif
