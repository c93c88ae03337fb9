/* Durations, shares and dates, as the reports write them. */
#ifndef APPLE_ANALYSIS_FIGURES_H
#define APPLE_ANALYSIS_FIGURES_H

#include <stdint.h>

struct kdebug_figure {
    char text[96];
};

/* "12.35 ms", "41.2%" and a date with its zone, in ISO 8601. */
struct kdebug_figure kdebug_duration_text(uint64_t nanoseconds);
struct kdebug_figure kdebug_share_text(uint64_t part, uint64_t whole);
struct kdebug_figure kdebug_date_text(int64_t microseconds, int32_t minutes_west);

#endif
