/* `stats --by kernel` as JSON and CSV. docs/runs.md lists the members and the columns. */
#include "gpu/read/trace.h"
#include "gpu/report/run/run.h"
#include "text/json_write.h"

#include <inttypes.h>
#include <math.h>

static double percent_longer(const struct gpu_outlier *outlier)
{
    return 100 * (outlier->factor - 1);
}

static void write_rank(struct json_writer *json, const struct gpu_overview *overview, const tks_gpu_dispatch *dispatch)
{
    jw_string(json, "folder", gpu_reader(overview->survey.trace)->ranks.items[dispatch->rank].folder);
    jw_string(json, "process", dispatch->process);
    jw_u64(json, "agent", dispatch->agent);
}

static void write_dispatch(struct json_writer *json, const struct gpu_overview *overview, uint32_t index)
{
    write_rank(json, overview, overview_dispatch(overview, index));
    jw_u64(json, "dispatch", overview_dispatch(overview, index)->number);
    int64_t cycles = overview->survey.dispatches.items[index].cycles;
    jw_known(json, "cycles", cycles > 0 ? cycles : -1);
}

static void write_outliers(struct json_writer *json, const struct gpu_overview *overview, const gpu_outlier_list *list,
                           uint32_t kernel)
{
    bool are_ranks = list == &overview->outliers.ranks;
    jw_array(json, are_ranks ? "slow_ranks" : "slow_dispatches");
    for (size_t i = 0; i < list->count; i++) {
        const struct gpu_outlier *outlier = &list->items[i];
        if (outlier->kernel != kernel)
            continue;
        jw_object(json, NULL);
        if (are_ranks)
            write_rank(json, overview, overview_dispatch(overview, outlier->subject));
        else
            write_dispatch(json, overview, outlier->subject);
        jw_double(json, "slower_percent", percent_longer(outlier));
        jw_u64(json, "compared", outlier->compared);
        jw_end_object(json);
    }
    jw_end_array(json);
}

enum { TIME_COUNT = 6 };

struct times {
    int64_t cycles[TIME_COUNT];
};

static struct times times_of(const struct gpu_kernel *kernel)
{
    const struct spread *spread = &kernel->spread;
    return (struct times){{kernel->cycles, spread->least, spread->p10, spread->median, spread->p90, spread->most}};
}

static void write_kernel(struct json_writer *json, const struct gpu_overview *overview, uint32_t index)
{
    static const char *const time_keys[TIME_COUNT] = {"cycles", "min", "p10", "median", "p90", "max"};
    const struct gpu_kernel *kernel = &overview->kernels.items[index];
    jw_string(json, "kernel", kernel->name[0] ? kernel->name : NULL);
    jw_bool(json, "with_other_kernels", kernel->has_others);
    jw_bool(json, "synthetic", kernel->synthetic);
    jw_u64(json, "dispatches", kernel->dispatches);
    jw_u64(json, "timed_dispatches", kernel->timed);
    jw_u64(json, "ranks", kernel->ranks);
    jw_u64(json, "sizes", kernel->sizes);
    for (size_t i = 0; i < TIME_COUNT; i++)
        jw_known(json, time_keys[i], kernel->timed > 0 ? times_of(kernel).cycles[i] : -1);
    jw_double(json, "share", kernel->timed > 0 ? ratio(kernel->cycles, overview->cycles) : NAN);
    jw_string(json, "bound_by", kernel->bound_by);
    if (kernel->typical == GPU_NONE) {
        jw_string(json, "typical", NULL);
    } else {
        jw_object(json, "typical");
        write_dispatch(json, overview, kernel->typical);
        jw_end_object(json);
    }
    write_outliers(json, overview, &overview->outliers.ranks, index);
    write_outliers(json, overview, &overview->outliers.dispatches, index);
}

static void write_ranks(struct json_writer *json, const struct gpu_overview *overview)
{
    jw_array(json, "ranks");
    for (size_t i = 0; i < overview->ranks.count; i++) {
        const struct gpu_rank_totals *rank = &overview->ranks.items[i];
        if (!rank->first)
            continue;
        jw_object(json, NULL);
        write_rank(json, overview, rank->first);
        jw_known(json, "gpu_node", rank->gpu_node ? (int64_t)rank->gpu_node : -1);
        jw_u64(json, "dispatches", rank->dispatches);
        jw_known(json, "cycles", rank->cycles > 0 ? rank->cycles : -1);
        jw_bool(json, "has_most_work", i == overview->busiest_rank);
        jw_end_object(json);
    }
    jw_end_array(json);
}

void write_kernels_json(struct out *out, const struct gpu_overview *overview)
{
    struct json_writer json = {.out = out, .indented_levels = 4};
    jw_object(&json, NULL);
    jw_string(&json, "kind", "thread trace");
    jw_string(&json, "by", "kernel");
    jw_bool(&json, "synthetic", overview->synthetic);
    jw_array(&json, "kernels");
    for (uint32_t i = 0; i < overview->kernels.count; i++) {
        jw_object(&json, NULL);
        write_kernel(&json, overview, i);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    write_ranks(&json, overview);
    write_outliers(&json, overview, &overview->outliers.ranks, GPU_NONE);
    jw_end_object(&json);
    out_char(out, '\n');
}

/* Three cells: its process, its agent, and how much slower it is. */
static void write_outlier_cells(struct out *out, const struct gpu_overview *overview, const struct gpu_outlier *outlier)
{
    if (!outlier) {
        out_text(out, ",,,");
        return;
    }
    const struct att_rank *rank = &gpu_reader(overview->survey.trace)->ranks.items[outlier->rank];
    out_char(out, ',');
    out_csv_text(out, rank->full_process);
    out_format(out, ",%" PRIu64 ",%.1f", rank->agent, percent_longer(outlier));
}

static void write_kernel_row(struct out *out, const struct gpu_overview *overview, uint32_t index)
{
    const struct gpu_kernel *kernel = &overview->kernels.items[index];
    out_csv_text(out, kernel->name);
    out_format(out, ",%zu,%zu,%zu", kernel->dispatches, kernel->ranks, kernel->sizes);
    for (size_t i = 0; i < TIME_COUNT; i++) {
        out_char(out, ',');
        if (kernel->timed > 0)
            out_i64(out, times_of(kernel).cycles[i]);
    }
    out_format(out, ",%s", or_empty(kernel->bound_by));
    write_outlier_cells(out, overview, gpu_first_outlier(&overview->outliers.ranks, index));
    const struct gpu_outlier *slow = gpu_first_outlier(&overview->outliers.dispatches, index);
    out_char(out, ',');
    if (slow)
        out_u64(out, overview_dispatch(overview, slow->subject)->number);
    write_outlier_cells(out, overview, slow);
    out_format(out, ",%d,%d\n", kernel->has_others, kernel->synthetic);
}

void write_kernels_csv(struct out *out, const struct gpu_overview *overview)
{
    out_text(out, "Kernel,Dispatches,Ranks,Sizes,Cycles,Min,P10,Median,P90,Max,BoundBy,"
                  "SlowRankProcess,SlowRankAgent,SlowRankPercent,"
                  "SlowDispatch,SlowDispatchProcess,SlowDispatchAgent,SlowDispatchPercent,"
                  "WithOtherKernels,Synthetic\n");
    for (uint32_t i = 0; i < overview->kernels.count; i++)
        write_kernel_row(out, overview, i);
}
