/* How a set of cycle counts is spread. */
#ifndef GPU_ANALYSIS_SPREAD_H
#define GPU_ANALYSIS_SPREAD_H

#include <stddef.h>
#include <stdint.h>

/* The percentiles are by nearest rank, so each is one of the values. All is 0 for no values. */
struct spread {
    int64_t least, p10, median, p90, most;
    double deviation;
};

/* No value may be negative. Linear in `count`. */
struct spread spread_of(const int64_t *values, size_t count);

#endif
