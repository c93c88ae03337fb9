#include "gpu/analysis/spread.h"

#include "base/array.h"

#include <math.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* Settles the answer's distance from the least value digit by digit, from the top. */
static int64_t percentile(const int64_t *values, size_t count, const struct spread *range, size_t percent)
{
    size_t rank = (count * percent + 99) / 100 - 1;
    uint64_t width = (uint64_t)(range->most - range->least), prefix = 0;
    for (int left = width ? 64 - __builtin_clzll(width) : 0; left > 0; left -= DIGIT_BITS) {
        int shift = MAX(left - DIGIT_BITS, 0);
        uint32_t counts[DIGITS + 1] = {0}, digit = 0;
        for (size_t i = 0; i < count; i++)
            counts[MIN(((uint64_t)(values[i] - range->least) - prefix) >> shift, DIGITS)]++;
        while (rank >= counts[digit])
            rank -= counts[digit++];
        prefix += (uint64_t)digit << shift;
    }
    return range->least + (int64_t)prefix;
}

struct spread spread_of(const int64_t *values, size_t count)
{
    if (count == 0)
        return (struct spread){0};
    struct spread spread = {.least = values[0], .most = values[0]};
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double distance = (double)(values[i] - values[0]);
        spread.least = MIN(spread.least, values[i]);
        spread.most = MAX(spread.most, values[i]);
        sum += distance;
        squares += distance * distance;
    }
    spread.p10 = percentile(values, count, &spread, 10);
    spread.median = percentile(values, count, &spread, 50);
    spread.p90 = percentile(values, count, &spread, 90);
    if (count > 1)
        spread.deviation = sqrt(MAX(squares - sum * sum / (double)count, 0) / (double)(count - 1));
    return spread;
}
