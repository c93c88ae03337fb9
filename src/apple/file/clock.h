/* Ticks, nanoseconds and dates. */
#ifndef APPLE_FILE_CLOCK_H
#define APPLE_FILE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

struct kdebug_clock {
    uint32_t numerator, denominator; /* nanoseconds per tick; Apple silicon's unless `has_timebase` */
    bool has_timebase, has_wall_time, has_origin;
    bool wall_time_is_origin; /* the wall time is that of the first record, whenever that comes */
    uint64_t origin;          /* the first record's timestamp */
    uint64_t wall_timestamp;
    int64_t wall_microseconds; /* since 1970, at `wall_timestamp` */
    int32_t minutes_west;
};

#define KDEBUG_UNKNOWN_CLOCK ((struct kdebug_clock){.numerator = 125, .denominator = 3})

/* These two keep what the clock already has, and ignore values that mean "not known". */
void kdebug_clock_offer_timebase(struct kdebug_clock *clock, uint64_t numerator, uint64_t denominator);
bool kdebug_clock_offer_wall_time(struct kdebug_clock *clock, uint64_t seconds, uint32_t microseconds);

void kdebug_clock_set_origin(struct kdebug_clock *clock, uint64_t timestamp);

/* Rounds down, and saturates. */
uint64_t kdebug_nanoseconds(const struct kdebug_clock *clock, uint64_t ticks);
int64_t kdebug_nanoseconds_between(const struct kdebug_clock *clock, uint64_t from, uint64_t to);
int64_t kdebug_wall_microseconds(const struct kdebug_clock *clock, uint64_t timestamp);

/* "2025-07-24 09:40:00.250000" and "-0.186000125", as put.h writes. */
char *put_date(char *at, int64_t microseconds);
char *put_seconds(char *at, int64_t nanoseconds);

/* A time as the user gives it. */
struct kdebug_moment {
    enum { MOMENT_NONE, MOMENT_TICKS, MOMENT_RELATIVE, MOMENT_DATE } kind;
    uint64_t ticks;
    int64_t amount; /* nanoseconds after the origin, or microseconds since 1970 */
};

bool kdebug_moment_parse(const char *text, struct kdebug_moment *moment);
/* The first timestamp that is not before it. */
uint64_t kdebug_moment_ticks(const struct kdebug_moment *moment, const struct kdebug_clock *clock);

#endif
