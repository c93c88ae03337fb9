#include "npu/analysis/spread.h"

#include "base/array.h"

#include <math.h>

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
