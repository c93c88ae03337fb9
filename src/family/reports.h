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
    size_t top;     /* rows of each ranked list; SIZE_MAX is all */
    size_t width;   /* characters that a line has room for; 0 if that is not known */
    const char *by; /* for `stats`: what a row stands for, as --by names it */
    /* For `explain`: further tables, as --show names them. */
    const char *const *shown;
    size_t shown_count;
    bool wants_each;   /* pages for each of the trace's many parts, where the family would sum them up */
    bool is_for_tools; /* advice names the arguments of the MCP server's tools, and not flags */
};

/* Where a report goes. A long one comes in several pages, so that its memory does not grow with the trace. */
struct report_sink {
    /* The page is gone after the call. Returns false to stop the report, which then fails with TKS_ERROR_STOPPED. */
    bool (*take_page)(void *user, const struct page *page);
    /* Takes a remark that JSON or CSV has no place for. May be NULL. */
    void (*take_note)(const char *message);
    void *user;
    struct out *out; /* takes JSON and CSV */
};

/* Hands the page to the sink, and frees it. */
bool report_give_page(struct report_sink *sink, struct page *page, tks_error *error);
void report_note(struct report_sink *sink, const char *message);
/* Lets a public function write to the `out` of the sink that `user` is. */
tks_write_fn report_write;

typedef bool report_fn(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                       tks_error *error);

/* Each is NULL if the family does not have it. */
struct family_reports {
    report_fn *info, *stats, *explain;
    /* Both traces are of this family. Sets `*slowdown` to the largest that is beyond the noise, in percent, or to 0.
     * It does so also if the sink stops the report. */
    bool (*diff)(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error);
    /* Likewise, for a table across three or more traces, the oldest first. */
    bool (*versions)(tks_trace *const *traces, size_t count, const struct report_request *request,
                     struct report_sink *sink, double *slowdown, tks_error *error);
};

#endif
