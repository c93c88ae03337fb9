/* Which ranks and which single dispatches are slower than their like. docs/runs.md gives the rules. */
#ifndef GPU_ANALYSIS_SURVEY_OUTLIERS_H
#define GPU_ANALYSIS_SURVEY_OUTLIERS_H

#include "gpu/analysis/explanation.h"

/* A rank needs so many dispatches that other ranks have too, and a single dispatch so many of its size. */
enum { GPU_LEAST_FOR_RANK = 3, GPU_LEAST_FOR_DISPATCH = 4 };

struct gpu_measure {
    uint32_t subject; /* the caller's number for the dispatch */
    uint32_t kernel, rank;
    uint32_t size; /* only measures of one kernel and one size are held against each other */
    double value;  /* above 0; more is slower */
    double noise;  /* the share of the value that means nothing in a single dispatch */
};

typedef ARRAY(struct gpu_measure) gpu_measures;

struct gpu_outlier {
    uint32_t kernel; /* GPU_NONE for a rank that is slow over the whole run */
    uint32_t rank;
    uint32_t subject; /* the dispatch, or a typical one of the rank */
    uint32_t peer;    /* an ordinary dispatch of its kernel and size */
    double factor;
    size_t compared; /* the dispatches of the rank, or those of the dispatch's size */
};

typedef ARRAY(struct gpu_outlier) gpu_outlier_list;

/* Zeroed is empty. Both lists have the largest factor first. */
struct gpu_outliers {
    gpu_outlier_list ranks, dispatches;
    size_t judged_ranks, judged_dispatches; /* those that had enough of their like to tell */
};

/* False when memory runs out. The outliers must be freed either way. */
bool gpu_find_outliers(const gpu_measures *measures, struct gpu_outliers *outliers);
void gpu_outliers_free(struct gpu_outliers *outliers);

/* The largest of this kernel; NULL if there is none. */
const struct gpu_outlier *gpu_first_outlier(const gpu_outlier_list *list, uint32_t kernel);

#endif
