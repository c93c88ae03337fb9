#include "apple/report/report.h"

enum { OUTPUT_BYTES = 192 * 1024, DEFAULT_ROWS = 20 };

static kdebug_report_fn *const printers[] = {
    [TKS_KDEBUG_KEVENTS] = kdebug_print_kevents,
    [TKS_KDEBUG_TRACES] = kdebug_print_traces,
    [TKS_KDEBUG_CALLSTACKS] = kdebug_print_callstacks,
    [TKS_KDEBUG_LOGS] = kdebug_print_logs,
    [TKS_KDEBUG_PROCESSES] = kdebug_print_document,
    [TKS_KDEBUG_IMAGES] = kdebug_print_document,
    [TKS_KDEBUG_KEXTS] = kdebug_print_document,
    [TKS_KDEBUG_CHUNKS] = kdebug_print_chunks,
    [TKS_KDEBUG_INFO] = kdebug_print_info,
    [TKS_KDEBUG_STATS] = kdebug_print_stats,
    [TKS_KDEBUG_CPU_TRACE] = kdebug_print_cpu_trace,
    [TKS_KDEBUG_CPU_TRACE_BUG_REPORT] = kdebug_print_cpu_trace_bug_report,
};

static bool flush(void *out)
{
    return out_flush(out);
}

static bool take_options(tks_kdebug_report_options *options, const tks_kdebug_report_options *given, tks_error *error)
{
    if (!copy_sized(options, sizeof *options, given, error))
        return false;
    if ((size_t)options->kind >= COUNT_OF(printers) || (unsigned)options->time > TKS_KDEBUG_TIME_LOCAL ||
        (unsigned)options->format > (options->kind == TKS_KDEBUG_STATS ? TKS_KDEBUG_CSV : TKS_KDEBUG_JSON))
        return fail(error, TKS_ERROR_ARGUMENT, "there is no such report, or it lacks that format");
    if (!options->has_limit)
        options->limit =
            options->kind > TKS_KDEBUG_LOGS && options->format == TKS_KDEBUG_TEXT ? DEFAULT_ROWS : UINT64_MAX;
    return true;
}

/* A bundle keeps a raw trace's records, but not the rest of its file. */
static bool check_bundle_has(tks_kdebug_report_kind kind, tks_error *error)
{
    if (kind <= TKS_KDEBUG_CALLSTACKS || kind == TKS_KDEBUG_INFO || kind == TKS_KDEBUG_STATS)
        return true;
    if (kind == TKS_KDEBUG_LOGS)
        return fail(error, TKS_ERROR_ARGUMENT,
                    "Instruments keeps logs in a table of their own. `tickscope dump PATH os-log` prints it");
    return fail(error, TKS_ERROR_ARGUMENT,
                "only a raw trace has this, and Instruments has kept just its records. `tickscope info PATH` lists the "
                "tables and processes of the run");
}

static bool prepare(struct kdebug_report *report, const tks_kdebug_report_options *given)
{
    struct kdebug_source *source = &report->pass->source;
    if (!take_options(&report->options, given, &source->error))
        return false;
    if (report->pass->tables && !check_bundle_has(report->options.kind, &source->error))
        return false;
    report->pass->wants_stacks |= report->options.kind == TKS_KDEBUG_CALLSTACKS;
    if (!kdebug_matches_init(&report->matches, report->options.matches, report->options.match_count, &source->error))
        return false;
    return out_make_room(report->out, OUTPUT_BYTES) || kdebug_fail_memory(source);
}

tks_status tks_kdebug_report(tks_kdebug *pass, const tks_kdebug_report_options *options, tks_write_fn *write,
                             void *user, tks_error *error)
{
    struct kdebug_source *source = &pass->source;
    struct out out = {.write = write, .user = user};
    struct kdebug_report printing = {.pass = pass, .out = &out};
    source->on_pause = flush;
    source->pause_user = &out;
    if (prepare(&printing, options))
        printers[printing.options.kind](&printing);

    kdebug_matches_free(&printing.matches);
    source->on_pause = NULL;
    pass->on_chunk = NULL;
    pass->on_records = NULL;
    out_close(&out, &source->error);
    return error_hand_over(&source->error, error);
}
