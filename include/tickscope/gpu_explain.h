/* Why a kernel takes the time that it does, and what changed between two runs. docs/analysis.md and docs/diff.md
 * describe the analyses and the members of their JSON. Memory grows with the largest dispatch: 35 to 70 bytes for each
 * record. */
#ifndef TICKSCOPE_GPU_EXPLAIN_H
#define TICKSCOPE_GPU_EXPLAIN_H

#include "tickscope/gpu.h"

typedef enum tks_gpu_format {
    TKS_GPU_TEXT, /* for people; it may change between releases */
    TKS_GPU_JSON,
    TKS_GPU_CSV, /* only for tks_gpu_loops() and tks_gpu_kernels() */
} tks_gpu_format;

/* Tables that the text of tks_gpu_explain() can show after its findings. The JSON always has all. */
enum {
    TKS_GPU_SHOW_LOOPS = 1 << 0,
    TKS_GPU_SHOW_ITERATION = 1 << 1,
    TKS_GPU_SHOW_MATRIX = 1 << 2,
    TKS_GPU_SHOW_WAITS = 1 << 3,
    TKS_GPU_SHOW_STALLS = 1 << 4,
    TKS_GPU_SHOW_BARRIERS = 1 << 5,
    TKS_GPU_SHOW_OCCUPANCY = 1 << 6,
    TKS_GPU_SHOW_BOUNDS = 1 << 7,
    TKS_GPU_SHOW_COUNTERS = 1 << 8,
    TKS_GPU_SHOW_MARKERS = 1 << 9,
    TKS_GPU_SHOW_ALL = (1 << 10) - 1,
};

typedef struct tks_gpu_report_options {
    size_t size;
    tks_gpu_format format;
    unsigned show;
    size_t top;         /* findings, and rows of each ranked table, in text. 0: 5 findings and 10 rows. SIZE_MAX: all */
    bool each_dispatch; /* the text treats each dispatch in full. Otherwise more than 4 get an overview */
} tks_gpu_report_options;

/* These write what `tickscope explain` and `tickscope stats --by loop` print. `options` may be NULL. They fail as
 * tks_gpu_read() does, and with TKS_ERROR_INPUT for a trace of totals alone or past the limits in docs/limits.md. */
TKS_API tks_status tks_gpu_explain(tks_trace *trace, const tks_gpu_report_options *options, tks_write_fn *write,
                                   void *user, tks_error *error);
TKS_API tks_status tks_gpu_loops(tks_trace *trace, const tks_gpu_report_options *options, tks_write_fn *write,
                                 void *user, tks_error *error);

/* Writes what `tickscope stats --by kernel` prints: each kernel's dispatches, ranks, time and bound, and the ranks and
 * dispatches that are slow. docs/runs.md lists the members. Fails as tks_gpu_read() does. */
TKS_API tks_status tks_gpu_kernels(tks_trace *trace, const tks_gpu_report_options *options, tks_write_fn *write,
                                   void *user, tks_error *error);

/* Writes what `tickscope diff` prints. Sets `*slowdown`, unless it is NULL, to the largest slowdown of any kernel that
 * is beyond its noise, in percent, or to 0. Fails like the above, and with TKS_ERROR_INPUT if the traces have no
 * related kernels. */
TKS_API tks_status tks_gpu_diff(tks_trace *before, tks_trace *after, const tks_gpu_report_options *options,
                                tks_write_fn *write, void *user, double *slowdown, tks_error *error);

#endif
