#include "npu/analysis/spread.h"

#include "base/array.h"

#include <math.h>

enum { FEWEST_FOR_OUTLIERS = 3 };

/* An outlier is this many robust standard deviations from the median, and also this share of it. */
static const double OUTLIER_SIGMAS = 3.5, OUTLIER_SHARE = 0.1;

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

double aie_median(double *values, size_t count)
{
    array_sort(values, count, sizeof *values, by_value);
    return count ? (values[count / 2] + values[(count - 1) / 2]) / 2 : NAN;
}

struct aie_spread aie_spread_of(double *values, size_t count)
{
    struct aie_spread spread = {.count = count, .median = aie_median(values, count)};
    spread.least = count ? values[0] : NAN;
    spread.most = count ? values[count - 1] : NAN;
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - spread.median);
    spread.deviation = aie_median(values, count);
    return spread;
}

double aie_outlier_distance(struct aie_spread spread)
{
    if (spread.count < FEWEST_FOR_OUTLIERS)
        return INFINITY;
    return MAX(OUTLIER_SIGMAS * AIE_DEVIATION_TO_SIGMA * spread.deviation, OUTLIER_SHARE * spread.median);
}
