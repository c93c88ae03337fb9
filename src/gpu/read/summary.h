/* Sums the tallies of a dispatch's engines into its summary, and words what is wrong with the whole. */
#ifndef GPU_READ_SUMMARY_H
#define GPU_READ_SUMMARY_H

#include "gpu/capture/dispatch_code.h"
#include "gpu/decode/sink.h"

/* Zeroed is empty. */
struct att_summary {
    tks_gpu_summary info;
    const struct att_listing *recorded; /* of a TKS_GPU_TOTALS dispatch */
    uint64_t gpu_node;

    struct att_header header;
    size_t zero_files;
    att_kernel_counts kernels;
    struct att_fit fit;
    bool lack_of_code_told;
    /* Where waves ran, for advice on an empty capture: */
    uint64_t engines_by_cu[256];
    uint8_t simds_by_cu[256];
    int64_t longest_wave;
    struct att_pc recordless_start;
    enum { ATT_KERNEL_NOT_KNOWN, ATT_KERNEL_ONLY_ENDS, ATT_KERNEL_DOES_WORK } recordless_kernel;
    struct warnings warnings;
    struct arena arena;
};

void att_summary_add_engine(struct att_summary *summary, unsigned engine, const struct att_sink *sink);
/* Completes `info`. Lack of memory shows in `warnings`. */
void att_summary_finish(struct att_summary *summary, struct att_code *code);
void att_summary_free(struct att_summary *summary);

/* From why_empty.c: why a dispatch has no records, and what to try. NULL when memory runs out. */
const char *att_why_empty(struct att_summary *summary);

#endif
