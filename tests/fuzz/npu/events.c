/* An event trace with its design, through every report, table and export. */
#include "support/exports.h"

#include "base/out.h"
#include "family/reports.h"
#include "tickscope/dump.h"

/* Two bytes of repeats stand for a thousand spans, so a dump is stopped after this much. */
enum { MAX_DUMPED_BYTES = 1 << 16 };
enum { INFO, STATS, DIFF, FIRST_DUMP, FIRST_EXPORT = FIRST_DUMP + 4, USES = FIRST_EXPORT + 3 };

static bool write_some(void *user, const char *bytes, size_t length)
{
    size_t *written = user;
    *written += length;
    return fuzz_write(NULL, bytes, length) && *written < MAX_DUMPED_BYTES;
}

static bool take_page(void *user, const struct page *page)
{
    (void)user;
    FUZZ_REQUIRE(!page->failed);
    return true;
}

static void explain(tks_trace *trace, struct report_request *request, struct report_sink *sink)
{
    tks_error error = {0};
    FUZZ_REQUIRE(trace->family->reports->explain(trace, request, sink, &error) || error.status == TKS_ERROR_INPUT);
}

/* Each use reads the trace again, so an input gets only one beside `explain`. */
static void use(tks_trace *trace, size_t choice, struct report_request *request, struct report_sink *sink)
{
    static const char *const tables[] = {"spans", "calls", "units", "pcs"};
    /* Only folded stacks are exported without a range, since they do not grow with the spans. */
    enum { PERFETTO_WITH_RANGE = 4, SQLITE_WITH_RANGE = 5, FOLDED = TKS_EXPORT_FOLDED - TKS_EXPORT_PERFETTO };
    static const size_t exports[] = {PERFETTO_WITH_RANGE, SQLITE_WITH_RANGE, FOLDED};
    const struct family_reports *reports = trace->family->reports;
    tks_error error = {0};
    double slowdown = 0;
    if (choice == INFO)
        reports->info(trace, request, sink, &error);
    else if (choice == STATS)
        reports->stats(trace, request, sink, &error);
    else if (choice == DIFF)
        reports->diff(trace, trace, request, sink, &slowdown, &error);
    else if (choice < FIRST_EXPORT)
        tks_dump(trace, tables[choice - FIRST_DUMP], write_some, &(size_t){0}, NULL);
    else
        fuzz_export(trace, exports[choice - FIRST_EXPORT], "20", "400");
    FUZZ_REQUIRE(slowdown == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FUZZ_SAVE_PARTS(data, size, "trace.txt", "insts.bin");
    tks_options options = {.size = sizeof options, .on_warning = fuzz_warning};
    tks_trace *trace = tks_open("trace.txt", &options, NULL);
    if (!trace)
        return 0;
    size_t choice = 0;
    for (size_t i = 0; i < size; i++)
        choice += data[i];
    struct out out = {0};
    struct report_sink sink = {.take_page = take_page, .out = &out};
    struct report_request request = {.format = choice / USES % 2 ? REPORT_JSON : REPORT_PAGES};
    explain(trace, &request, &sink);
    use(trace, choice % USES, &request, &sink);
    if (out.text.count > 0)
        fuzz_write(NULL, out.text.items, out.text.count);
    out_free(&out);
    tks_close(trace);
    return 0;
}
