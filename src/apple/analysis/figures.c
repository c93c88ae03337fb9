#include "apple/analysis/figures.h"

#include "apple/file/clock.h"
#include "base/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kdebug_figure kdebug_duration_text(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    double amount = (double)nanoseconds;
    for (; amount >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1000;
    struct kdebug_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", unit ? 2 : 0, amount, units[unit]);
    return figure;
}

struct kdebug_figure kdebug_share_text(uint64_t part, uint64_t whole)
{
    struct kdebug_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.1f%%", whole ? 100 * (double)part / (double)whole : 0);
    return figure;
}

struct kdebug_figure kdebug_date_text(int64_t microseconds, int32_t minutes_west)
{
    struct kdebug_figure figure;
    char *end = put_date(figure.text, (int64_t)((uint64_t)microseconds - (uint64_t)(minutes_west * INT64_C(60000000))));
    figure.text[strlen("2025-07-24")] = 'T';
    long long minutes = llabs(minutes_west);
    snprintf(end, 32, minutes ? "%c%02lld:%02lld" : "Z", minutes_west > 0 ? '-' : '+', minutes / 60, minutes % 60);
    return figure;
}
