/* The reports that a family makes: `info`, `stats`, `explain` and `diff`. What is for people comes as pages, so that
 * the terminal, the viewer and the MCP server can each show it, whichever family made it. */
#ifndef FAMILY_REPORTS_H
#define FAMILY_REPORTS_H

#include "family/family.h"
#include "family/page.h"

enum report_format { REPORT_PAGES, REPORT_JSON, REPORT_CSV };

/* Zeroed asks for pages with the family's defaults. */
struct report_request {
    enum report_format format;
    size_t top; /* rows of each ranked list; SIZE_MAX is all */
};

/* Where a report goes. A long one comes in several pages, so that its memory does not grow with the trace. */
struct report_sink {
    /* The page is gone after the call. Returns false to stop the report, which then fails with TKS_ERROR_STOPPED. */
    bool (*take_page)(void *user, const struct page *page);
    void *user;
    struct out *out; /* takes JSON and CSV */
};

typedef bool report_fn(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                       tks_error *error);

/* Each is NULL if the family does not have it. */
struct family_reports {
    report_fn *info, *stats, *explain;
    /* Both traces are of this family. Sets `*slowdown` to the largest that is beyond the noise, in percent, or to 0. */
    bool (*diff)(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error);
};

#endif
