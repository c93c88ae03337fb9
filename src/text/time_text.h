/* Reading times as people type them, whatever the locale. */
#ifndef TEXT_TIME_TEXT_H
#define TEXT_TIME_TEXT_H

#include <stdbool.h>
#include <stdint.h>

/* Takes ".25" or nothing, as a share of `unit`. */
int64_t text_take_fraction(const char **text, int64_t unit);
/* Takes `before`, if that is not 0, and a number from `low` to `high`. */
bool text_take_number(const char **text, char before, int64_t low, int64_t high, int64_t *value);

/* Takes all of `text` as "1.5s", "20 ms", "-3us" or "40ns". */
bool text_to_nanoseconds(const char *text, int64_t *nanoseconds);

/* Days from a day long before the year 0. The month is 1 to 12. */
int64_t day_number(int64_t year, int64_t month, int64_t day);

#endif
