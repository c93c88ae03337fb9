#include "cli/console.h"
#include "cli/gpu/describe.h"
#include "cli/gpu/stats_print.h"

enum format { TEXT, CSV, JSON };
enum { DEFAULT_TOP = 20, BY_LOOP = TKS_GPU_BY_FUNCTION + 1 };

struct printer {
    enum format format;
    tks_gpu_grouping by;
    size_t top;
    const tks_trace *trace;
    size_t printed, dispatches_added;
    bool out_of_memory;
};

/* CSV has no place for it. */
static bool note_emptiness(void *user, const tks_gpu_summary *summary)
{
    struct printer *printer = user;
    if (printer->format == CSV && summary->usable && summary->why_empty)
        console_note(summary->why_empty);
    printer->dispatches_added += summary->usable && !summary->why_empty;
    return true;
}

/* Dispatches are sorted by number. */
static bool shares_its_number(const tks_trace *trace, const tks_gpu_dispatch *dispatch)
{
    const tks_gpu_dispatch *before = tks_gpu_dispatch_at(trace, dispatch->index - 1);
    const tks_gpu_dispatch *after = tks_gpu_dispatch_at(trace, dispatch->index + 1);
    return (before && before->number == dispatch->number) || (after && after->number == dispatch->number);
}

static bool print_table(void *user, const tks_gpu_stats_table *table)
{
    struct printer *printer = user;
    if (table->summary && !table->summary->usable)
        return true;
    if (printer->format == CSV) {
        printer->out_of_memory = !write_stats_csv(table, printer->by);
        if (printer->dispatches_added > 1)
            console_note("the CSV adds up several dispatches; --dispatch N picks one");
    } else {
        out_text(console_out(), printer->printed ? "\n" : "");
        printer->out_of_memory =
            !write_stats_text(table, printer->by, printer->top,
                              table->summary && shares_its_number(printer->trace, table->summary->dispatch));
    }
    printer->printed++;
    return !printer->out_of_memory && out_flush(console_out());
}

tks_status gpu_print_stats(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    struct printer printer = {.format = (enum format)flag_number(arguments, "--format", TEXT),
                              .by = (tks_gpu_grouping)flag_number(arguments, "--by", TKS_GPU_BY_INSTRUCTION),
                              .top = flag_number(arguments, "--top", DEFAULT_TOP),
                              .trace = trace};
    if (flag_number(arguments, "--by", 0) == BY_LOOP) {
        static const tks_gpu_format formats[] = {[TEXT] = TKS_GPU_TEXT, [CSV] = TKS_GPU_CSV, [JSON] = TKS_GPU_JSON};
        tks_gpu_report_options options = {sizeof options, formats[printer.format],
                                          .top = printer.top ? printer.top : SIZE_MAX};
        return tks_gpu_loops(trace, &options, console_write, NULL, error);
    }
    if (printer.format == JSON)
        return tks_gpu_stats_json(trace, printer.by, console_write, NULL, error);
    tks_gpu_stats_request request = {.size = sizeof request,
                                     .by = printer.by,
                                     .combine = printer.format == CSV,
                                     .user = &printer,
                                     .on_table = print_table,
                                     .on_dispatch = note_emptiness};
    tks_status status = tks_gpu_stats(trace, &request, error);
    return printer.out_of_memory && !fail_memory(error) ? TKS_ERROR_MEMORY : status;
}
