/* The text and CSV forms of `stats`. */
#ifndef CLI_GPU_STATS_PRINT_H
#define CLI_GPU_STATS_PRINT_H

#include "tickscope/tickscope.h"

/* The `top` rows by latency; 0 is all. False when memory runs out. */
bool write_stats_text(const tks_gpu_stats_table *table, tks_gpu_grouping by, size_t top, bool with_path);
bool write_stats_csv(const tks_gpu_stats_table *table, tks_gpu_grouping by);

#endif
