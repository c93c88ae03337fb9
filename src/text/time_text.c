#include "text/time_text.h"

#include "base/array.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

int64_t text_take_fraction(const char **text, int64_t unit)
{
    int64_t value = 0;
    if (**text == '.')
        for (++*text; isdigit((unsigned char)**text); ++*text)
            value += (**text - '0') * (unit /= 10);
    return value;
}

bool text_take_number(const char **text, char before, int64_t low, int64_t high, int64_t *value)
{
    if (before && **text != before)
        return false;
    const char *first = *text += before != 0;
    for (*value = 0; isdigit((unsigned char)**text) && *value <= (high - (**text - '0')) / 10; ++*text)
        *value = *value * 10 + (**text - '0');
    return *text > first && !isdigit((unsigned char)**text) && *value >= low && *value <= high;
}

bool text_to_nanoseconds(const char *text, int64_t *nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    int64_t sign = *text == '-' ? -1 : 1, unit = 1, whole = 0;
    text += sign < 0;
    const char *name = text + strspn(text, "0123456789. ");
    for (size_t i = 0; i < COUNT_OF(units); i++, unit *= 1000) {
        if (strcasecmp(name, units[i]) != 0)
            continue;
        if (*text != '.' && !text_take_number(&text, 0, 0, INT64_MAX / unit - 1, &whole))
            return false;
        *nanoseconds = sign * (whole * unit + text_take_fraction(&text, unit));
        return text + strspn(text, " ") == name;
    }
    return false;
}

int64_t day_number(int64_t year, int64_t month, int64_t day)
{
    /* In years that start in March, the leap day comes last. */
    year += 400 - (month < 3);
    return year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day;
}
