/* Which lines are printed, by what they hold. Zeroed keeps all. */
#ifndef APPLE_REPORT_MATCHES_H
#define APPLE_REPORT_MATCHES_H

#include "base/out.h"
#include "tickscope/kdebug_report.h"

#include <regex.h>

struct kdebug_matches {
    const tks_kdebug_match *list;
    size_t count;
    regex_t *patterns; /* of the regular expressions among them */
    size_t pattern_count;
    struct out line; /* room for the caller to write the line in question */
};

/* `list` must outlive `matches`, which has to be freed after a failure too. */
bool kdebug_matches_init(struct kdebug_matches *matches, const tks_kdebug_match *list, size_t count, tks_error *error);
bool kdebug_matches_keep(const struct kdebug_matches *matches, const char *line);
void kdebug_matches_free(struct kdebug_matches *matches);

#endif
