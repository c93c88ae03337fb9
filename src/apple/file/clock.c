#include "apple/file/clock.h"

#include "base/put.h"
#include "base/text.h"
#include "text/time_text.h"

#include <strings.h>
#include <time.h>

static const int64_t MILLION = 1000000, BILLION = 1000000000, LAST_SECOND = 253402300799; /* of the year 9999 */

void kdebug_clock_offer_timebase(struct kdebug_clock *clock, uint64_t numerator, uint64_t denominator)
{
    if (clock->has_timebase || !numerator || !denominator)
        return;
    uint64_t common = numerator;
    for (uint64_t other = denominator, rest; other; common = other, other = rest)
        rest = common % other;
    if (numerator / common > UINT32_MAX || denominator / common > UINT32_MAX)
        return;
    clock->numerator = (uint32_t)(numerator / common);
    clock->denominator = (uint32_t)(denominator / common);
    clock->has_timebase = true;
}

bool kdebug_clock_offer_wall_time(struct kdebug_clock *clock, uint64_t seconds, uint32_t microseconds)
{
    if (clock->has_wall_time || !seconds || seconds > (uint64_t)LAST_SECOND)
        return false;
    clock->wall_microseconds = (int64_t)seconds * MILLION + microseconds;
    clock->has_wall_time = true;
    return true;
}

void kdebug_clock_set_origin(struct kdebug_clock *clock, uint64_t timestamp)
{
    clock->has_origin = true;
    clock->origin = timestamp;
    if (clock->wall_time_is_origin)
        clock->wall_timestamp = timestamp;
}

/* (value * by + rounding) / over, whose product may need 96 bits. */
static uint64_t scale(uint64_t value, uint32_t by, uint32_t over, uint32_t rounding)
{
    uint64_t result;
    bool overflows = __builtin_mul_overflow(value / over, by, &result) ||
                     __builtin_add_overflow(result, (value % over * by + rounding) / over, &result);
    return overflows ? UINT64_MAX : result;
}

uint64_t kdebug_nanoseconds(const struct kdebug_clock *clock, uint64_t ticks)
{
    return scale(ticks, clock->numerator, clock->denominator, 0);
}

int64_t kdebug_nanoseconds_between(const struct kdebug_clock *clock, uint64_t from, uint64_t to)
{
    uint64_t size = to >= from ? kdebug_nanoseconds(clock, to - from)
                               : scale(from - to, clock->numerator, clock->denominator, clock->denominator - 1);
    return (int64_t)MIN(size, INT64_MAX) * (to >= from ? 1 : -1);
}

int64_t kdebug_wall_microseconds(const struct kdebug_clock *clock, uint64_t timestamp)
{
    int64_t nanoseconds = kdebug_nanoseconds_between(clock, clock->wall_timestamp, timestamp);
    return clock->wall_microseconds + nanoseconds / 1000 - (nanoseconds % 1000 < 0);
}

static char *put_fixed(char *at, char before, int64_t value, int count)
{
    *at++ = before;
    for (int i = count; i-- > 0; value /= 10)
        at[i] = (char)('0' + value % 10);
    return at + count;
}

char *put_date(char *at, int64_t microseconds)
{
    microseconds = MAX(MIN(microseconds, LAST_SECOND * MILLION), 0);
    time_t seconds = (time_t)(microseconds / MILLION);
    struct tm date = {0};
    gmtime_r(&seconds, &date);
    at = put_fixed(put_fixed(put_i64(at, date.tm_year + 1900), '-', date.tm_mon + 1, 2), '-', date.tm_mday, 2);
    at = put_fixed(put_fixed(put_fixed(at, ' ', date.tm_hour, 2), ':', date.tm_min, 2), ':', date.tm_sec, 2);
    return put_fixed(at, '.', microseconds % MILLION, 6);
}

char *put_seconds(char *at, int64_t nanoseconds)
{
    if (nanoseconds < 0)
        *at++ = '-';
    return put_fixed(put_i64(at, llabs(nanoseconds / BILLION)), '.', llabs(nanoseconds % BILLION), 9);
}

/* "2025-07-24", as days since 1970. */
static bool take_day(const char **text, int64_t *days)
{
    int64_t year, month, day;
    if (!text_take_number(text, 0, 1970, 9999, &year) || !text_take_number(text, '-', 1, 12, &month))
        return false;
    int64_t month_length = day_number(year + month / 12, month % 12 + 1, 1) - day_number(year, month, 1);
    if (!text_take_number(text, '-', 1, month_length, &day))
        return false;
    *days = day_number(year, month, day) - day_number(1970, 1, 1);
    return true;
}

/* "09:40" after one letter, which the caller has checked. */
static bool take_hours_and_minutes(const char **text, int64_t *minutes)
{
    int64_t hour, minute;
    if (!text_take_number(text, **text, 0, 23, &hour) || !text_take_number(text, ':', 0, 59, &minute))
        return false;
    *minutes = hour * 60 + minute;
    return true;
}

/* " 09:40" or "T09:40:00". */
static bool take_time_of_day(const char **text, int64_t *seconds)
{
    int64_t minutes, second = 0;
    if (!strchr(" Tt", **text) || !take_hours_and_minutes(text, &minutes))
        return false;
    if (**text == ':' && !text_take_number(text, ':', 0, 60, &second))
        return false;
    *seconds = minutes * 60 + second;
    return true;
}

static bool parse_date(const char *text, int64_t *microseconds)
{
    int64_t days, seconds = 0, zone_minutes = 0;
    if (!take_day(&text, &days))
        return false;
    if (*text && !take_time_of_day(&text, &seconds))
        return false;
    int64_t fraction = text_take_fraction(&text, MILLION);
    char zone_sign = *text;
    if ((zone_sign == '+' || zone_sign == '-') && !take_hours_and_minutes(&text, &zone_minutes))
        return false;
    int64_t minutes_east = zone_sign == '-' ? -zone_minutes : zone_minutes;
    *microseconds = ((days * 24 * 60 - minutes_east) * 60 + seconds) * MILLION + fraction;
    return !*text || strcasecmp(text, "Z") == 0;
}

bool kdebug_moment_parse(const char *text, struct kdebug_moment *moment)
{
    moment->kind = text_to_u64(text, &moment->ticks)            ? MOMENT_TICKS
                   : text_to_nanoseconds(text, &moment->amount) ? MOMENT_RELATIVE
                   : parse_date(text, &moment->amount)          ? MOMENT_DATE
                                                                : MOMENT_NONE;
    return moment->kind != MOMENT_NONE;
}

uint64_t kdebug_moment_ticks(const struct kdebug_moment *moment, const struct kdebug_clock *clock)
{
    if (moment->kind == MOMENT_TICKS)
        return moment->ticks;
    uint64_t base = clock->origin;
    int64_t nanoseconds = moment->amount;
    if (moment->kind == MOMENT_DATE) {
        base = clock->wall_timestamp;
        nanoseconds = MAX(MIN(moment->amount - clock->wall_microseconds, INT64_MAX / 1000), -INT64_MAX / 1000) * 1000;
    }
    uint64_t ticks = scale((uint64_t)llabs(nanoseconds), clock->denominator, clock->numerator,
                           nanoseconds < 0 ? 0 : clock->numerator - 1);
    return nanoseconds < 0 ? base - MIN(ticks, base) : base + MIN(ticks, UINT64_MAX - base);
}
