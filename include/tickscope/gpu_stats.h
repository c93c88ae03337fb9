/* Where the cycles of a thread trace went, by instruction, source line or function. */
#ifndef TICKSCOPE_GPU_STATS_H
#define TICKSCOPE_GPU_STATS_H

#include "tickscope/gpu.h"

/* The four columns of AMD's statistics. The last three are cycles. */
typedef struct tks_gpu_totals {
    uint64_t hits;
    int64_t latency; /* the records' durations, stalls included */
    int64_t stall;
    int64_t idle; /* the gaps before the records */
} tks_gpu_totals;

typedef enum tks_gpu_grouping {
    TKS_GPU_BY_INSTRUCTION, /* every instruction of each function that ran, by code object and address */
    TKS_GPU_BY_LINE,        /* innermost source lines that ran, by file and line */
    TKS_GPU_BY_FUNCTION,    /* functions that ran, by code object and address */
} tks_gpu_grouping;

typedef struct tks_gpu_stats_row {
    const tks_gpu_instruction *instruction; /* the first of the group: it leads to the line and the function */
    tks_gpu_totals totals;
} tks_gpu_stats_row;

typedef struct tks_gpu_stats_table {
    const tks_gpu_summary *summary; /* NULL if dispatches are combined */
    const tks_gpu_stats_row *rows;
    size_t row_count;
    const tks_gpu_totals *unplaced; /* records that have no instruction, indexed by category */
    size_t unplaced_count;
    tks_gpu_totals total; /* of `rows` and `unplaced` */
} tks_gpu_stats_table;

typedef struct tks_gpu_stats_request {
    size_t size;
    tks_gpu_grouping by;
    bool combine; /* one table for all dispatches: identical code adds up. Otherwise a table for each, in order */
    void *user;
    /* These return false to stop. on_dispatch may be NULL; it comes before the table that holds the dispatch. */
    bool (*on_table)(void *user, const tks_gpu_stats_table *table);
    bool (*on_dispatch)(void *user, const tks_gpu_summary *summary);
} tks_gpu_stats_request;

/* Reads the trace and hands out its statistics. Fails as tks_gpu_read() does. */
TKS_API tks_status tks_gpu_stats(tks_trace *trace, const tks_gpu_stats_request *request, tks_error *error);

/* Writes what `tickscope stats --format json` prints; docs/commands.md lists the members. Fails likewise. */
TKS_API tks_status tks_gpu_stats_json(tks_trace *trace, tks_gpu_grouping by, tks_write_fn *write, void *user,
                                      tks_error *error);

#endif
