#include "cli/console.h"
#include "cli/gpu/describe.h"

#include <inttypes.h>

enum format { TEXT, JSON };
enum { VALUE_COLUMN = 12 };

struct printer {
    size_t printed;
    bool explained_all; /* each dispatch so far is empty, and the output says why */
};

static struct out *begin_line(const char *label)
{
    out_format(console_out(), "  %-*s", VALUE_COLUMN - 2, label);
    return console_out();
}

static void write_origin(const tks_gpu_dispatch *dispatch)
{
    static const char *const forms[] = {"raw", "decoded", "totals only, no records"};
    struct out *out = begin_line("from");
    out_printable(out, dispatch->path);
    out_format(out, " (%s, %s bytes", forms[dispatch->form], grouped((int64_t)dispatch->bytes).text);
    if (dispatch->process[0]) {
        out_text(out, ", prefix ");
        out_printable(out, dispatch->process);
    }
    if (dispatch->agent)
        out_format(out, ", agent %" PRIu64, dispatch->agent);
    out_text(out, ")\n");
}

static void write_counts(const tks_gpu_summary *summary)
{
    out_format(begin_line("engines"), "%zu, %zu with traced waves\n", summary->dispatch->engine_count,
               summary->engines_with_waves);
    out_format(begin_line("waves"), "%s traced\n", grouped((int64_t)summary->waves).text);
    struct out *out = begin_line("records");
    out_text(out, grouped((int64_t)summary->records).text);
    if (summary->placed_records < summary->records)
        out_format(out, ", %s without an instruction",
                   grouped((int64_t)(summary->records - summary->placed_records)).text);
    const struct {
        const char *table;
        uint64_t rows;
    } others[] = {{"occupancy", summary->occupancy_events},
                  {"perf", summary->counter_events},
                  {"realtime", summary->realtime_events},
                  {"other_simd", summary->other_simd_events},
                  {"shaderdata", summary->shader_data_events}};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (!others[i].rows)
            continue;
        out_text(out, any ? ", " : "\n");
        out_format(any ? out : begin_line("events"), "%s %s", grouped((int64_t)others[i].rows).text, others[i].table);
        any = true;
    }
    out_char(out, '\n');
}

static void write_text(const tks_gpu_summary *summary)
{
    write_dispatch_title(summary, console_width());
    for (size_t i = 0; i < summary->kernel_count && summary->kernel_count > 1; i++)
        out_format(begin_line(i ? "" : "kernels"), "%s\n", summary->kernels[i]);
    write_origin(summary->dispatch);
    out_format(begin_line("chip"), "%s\n", chip_label(summary));
    if (summary->dispatch->form != TKS_GPU_TOTALS)
        write_counts(summary);
    for (size_t i = 0; i < summary->code_file_count; i++) {
        out_printable(begin_line(i ? "" : "code"), summary->code_files[i]);
        out_char(console_out(), '\n');
    }
    if (summary->load_address_guessed)
        out_text(begin_line("note"),
                 "the load address is a guess: the trace has none, and this is the only kernel at hand\n");
    struct out *out = begin_line("warnings");
    for (size_t i = 0; i < summary->warning_count; i++)
        out_format(out, "%s%s", i ? ", " : "", summary->warnings[i]->code);
    out_text(out, summary->warning_count ? "\n" : "none\n");
    if (summary->why_empty) {
        begin_line("empty");
        out_wrapped(console_out(), summary->why_empty, VALUE_COLUMN);
    }
}

static bool print_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct printer *printer = user;
    printer->explained_all &= summary->why_empty != NULL;
    out_text(console_out(), printer->printed ? "\n" : "");
    write_text(summary);
    printer->printed++;
    return out_flush(console_out());
}

tks_status gpu_print_info(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    if (flag_number(arguments, "--format", TEXT) == JSON)
        return tks_gpu_info_json(trace, console_write, NULL, error);
    struct printer printer = {.explained_all = true};
    tks_gpu_visitor visitor = {.size = sizeof visitor, .user = &printer, .end_dispatch = print_dispatch};
    tks_status status = tks_gpu_read(trace, &visitor, error);
    /* Saying why a capture failed is this command's job. */
    return status == TKS_ERROR_INPUT && printer.explained_all ? TKS_OK : status;
}
