/* Gives an Apple trace to one of its reports, exports or the viewer's loader. */
#ifndef TESTS_FUZZ_APPLE_REPORTS_H
#define TESTS_FUZZ_APPLE_REPORTS_H

#include "support/copies.h"
#include "support/exports.h"

#include "family/reports.h"
#include "formats/page_text.h"
#include "tickscope/dump.h"
#include "tickscope/kdebug_report.h"

static inline bool fuzz_take_page(void *user, const struct page *page)
{
    out_page(user, page, false);
    return true;
}

static inline void fuzz_report(tks_trace *trace, size_t choice)
{
    static const char *const groupings[] = {"function", "line", "image", "thread"};
    const struct family_reports *reports = trace->family->reports;
    struct out out = {.write = fuzz_write};
    struct report_sink sink = {fuzz_take_page, NULL, &out, &out};
    struct report_request request = {.format = choice % 2 ? REPORT_JSON : REPORT_PAGES};
    tks_error error = {0};
    double slowdown = 0;
    if (choice < 2) {
        reports->info(trace, &request, &sink, &error);
    } else if (choice < 4) {
        reports->diff(trace, trace, &request, &sink, &slowdown, &error);
    } else if (choice < 8) {
        request = (struct report_request){.format = (enum report_format)(choice % 3), .by = groupings[choice % 4]};
        reports->stats(trace, &request, &sink, &error);
    } else {
        reports->explain(trace, &request, &sink, &error);
    }
    FUZZ_REQUIRE(slowdown == 0);
    out_flush(&out);
    out_free(&out);
}

static inline void fuzz_kdebug(tks_trace *trace, tks_kdebug_report_kind kind)
{
    const tks_kdebug_options filters = {.size = sizeof filters, .all = true, .on_warning = fuzz_warning};
    const tks_kdebug_report_options options = {.size = sizeof options, .kind = kind};
    tks_kdebug *pass = tks_kdebug_open_trace(trace, &filters, NULL);
    if (pass)
        tks_kdebug_report(pass, &options, fuzz_write, NULL, NULL);
    tks_kdebug_close(pass);
}

/* The input's size picks what is done, so that one run stays short. */
static inline void fuzz_recording(const char *path, size_t size)
{
    static const char *const tables[] = {"time-profile", "os-signpost", "odd"};
    const tks_options options = {.size = sizeof options, .on_warning = fuzz_warning};
    tks_trace *trace = tks_open(path, &options, NULL);
    if (trace && tks_kind(trace) == TKS_TRACE_KDEBUG) {
        size_t choice = size % 19;
        fuzz_report(trace, size % 14);
        if (choice < 8)
            fuzz_export(trace, choice, "1us", "5ms");
        else if (choice < 11)
            tks_dump(trace, tables[choice - 8], fuzz_write, NULL, NULL);
        else if (choice < 13)
            fuzz_kdebug(trace, choice == 11 ? TKS_KDEBUG_TRACES : TKS_KDEBUG_CALLSTACKS);
        else if (choice < 16)
            fuzz_copy(trace);
        else
            fuzz_load(trace);
    }
    tks_close(trace);
}

#endif
