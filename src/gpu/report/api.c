/* The public functions that write explanations, loops and diffs. */
#include "formats/page_text.h"
#include "gpu/report/report.h"
#include "gpu/report/reports.h"

/* One call, in the terms of a family's reports. Its members point to each other, so it cannot be moved. */
struct call {
    struct report_request request;
    const char *shown[GPU_TABLE_COUNT];
    struct out out;
    struct text_pages pages;
    struct report_sink sink;
    tks_error failure;
};

/* `call` has only its `out`. The formats up to `last_format` are allowed. */
static bool begin_call(struct call *call, const tks_gpu_report_options *given, tks_gpu_format last_format)
{
    static const enum report_format formats[] = {
        [TKS_GPU_TEXT] = REPORT_PAGES, [TKS_GPU_JSON] = REPORT_JSON, [TKS_GPU_CSV] = REPORT_CSV};
    tks_gpu_report_options options;
    if (!copy_sized(&options, sizeof options, given, &call->failure))
        return false;
    if (!call->out.write || options.format > last_format)
        return fail(&call->failure, TKS_ERROR_ARGUMENT,
                    "a report needs a function that writes, and a format that it comes in");
    call->request = (struct report_request){formats[options.format], options.top, .shown = call->shown,
                                            .wants_each = options.each_dispatch};
    for (unsigned i = 0; i < GPU_TABLE_COUNT; i++)
        if (options.show & 1u << i)
            call->shown[call->request.shown_count++] = gpu_table_names[i];
    call->pages.out = &call->out;
    call->sink = text_pages_sink(&call->pages);
    return true;
}

static tks_status end_call(struct call *call, tks_error *error)
{
    out_close(&call->out, &call->failure);
    return error_hand_over(&call->failure, error);
}

tks_status tks_gpu_explain(tks_trace *trace, const tks_gpu_report_options *options, tks_write_fn *write, void *user,
                           tks_error *error)
{
    struct call call = {.out = {.write = write, .user = user}};
    if (begin_call(&call, options, TKS_GPU_JSON))
        gpu_report_explanation(trace, &call.request, &call.sink, &call.failure);
    return end_call(&call, error);
}

tks_status tks_gpu_loops(tks_trace *trace, const tks_gpu_report_options *options, tks_write_fn *write, void *user,
                         tks_error *error)
{
    struct call call = {.out = {.write = write, .user = user}};
    if (begin_call(&call, options, TKS_GPU_CSV))
        gpu_report_loops(trace, &call.request, &call.sink, &call.failure);
    return end_call(&call, error);
}

tks_status tks_gpu_kernels(tks_trace *trace, const tks_gpu_report_options *options, tks_write_fn *write, void *user,
                           tks_error *error)
{
    struct call call = {.out = {.write = write, .user = user}};
    if (begin_call(&call, options, TKS_GPU_CSV))
        gpu_report_kernels(trace, &call.request, &call.sink, &call.failure);
    return end_call(&call, error);
}

tks_status tks_gpu_diff(tks_trace *before, tks_trace *after, const tks_gpu_report_options *options, tks_write_fn *write,
                        void *user, double *slowdown, tks_error *error)
{
    struct call call = {.out = {.write = write, .user = user}};
    double largest_slowdown = 0;
    if (begin_call(&call, options, TKS_GPU_JSON))
        gpu_report_diff(before, after, &call.request, &call.sink, &largest_slowdown, &call.failure);
    if (slowdown)
        *slowdown = largest_slowdown;
    return end_call(&call, error);
}
