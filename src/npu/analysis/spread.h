/* The middle and the spread of what several runs measured. */
#ifndef NPU_ANALYSIS_SPREAD_H
#define NPU_ANALYSIS_SPREAD_H

#include <stddef.h>

/* For values with a normal distribution, the standard deviation is this many median absolute deviations. */
#define AIE_DEVIATION_TO_SIGMA 1.4826

/* NaN without any value. */
struct aie_spread {
    size_t count;
    double median, least, most;
    double deviation; /* the median absolute deviation */
};

/* Sorts the values. NaN if there are none. */
double aie_median(double *values, size_t count);
/* Overwrites the values. */
struct aie_spread aie_spread_of(double *values, size_t count);
/* How far from the median a value must lie to be an outlier; infinite if there are too few to tell. */
double aie_outlier_distance(struct aie_spread spread);

#endif
