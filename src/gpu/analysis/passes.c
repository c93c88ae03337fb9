/* The order of the passes. The pipes take as long as the waves' paths, and neither needs the other. */
#include "gpu/analysis/findings/findings.h"
#include "gpu/analysis/run.h"
#include "os/parallel.h"

enum { PIPES, PATHS, HALVES };

/* Below this a second thread gains nothing. */
enum { LEAST_RECORDS_FOR_TWO = 100000 };

struct half {
    struct gpu_run *run;
    bool ok;
};

static void run_half(void *context, size_t index)
{
    struct half *half = (struct half *)context + index;
    struct gpu_run *run = half->run;
    half->ok = index == PIPES ? gpu_measure_pipes(run)
                              : gpu_measure_spreads(run) && gpu_find_loops(run) && gpu_measure_loops(run) &&
                                    gpu_measure_barriers(run);
}

static bool has_succeeded(void *context, size_t index)
{
    return ((struct half *)context)[index].ok;
}

/* Takes over all that gpu_measure_pipes() sets. */
static void take_pipes(struct gpu_explanation *to, const struct gpu_explanation *from)
{
    for (size_t i = 0; i < to->rows.count; i++)
        to->rows.items[i].cost = from->rows.items[i].cost;
    for (size_t i = 0; i < to->links.count; i++)
        to->links.items[i] = from->links.items[i];
    memcpy(to->budget, from->budget, sizeof to->budget);
    to->total = from->total;
    to->matrix = from->matrix;
    to->longest_launch = from->longest_launch;
    to->longest_exit = from->longest_exit;
}

/* The pipes fill copies of the rows and links, so that the two threads share no cache line that either writes. */
static bool run_halves(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation, copy = {.waves = explanation->waves};
    struct gpu_run pipes = *run;
    pipes.explanation = &copy;
    struct half halves[HALVES] = {{.run = &pipes}, {.run = run}};
    bool is_shared = !run->request->mark && explanation->summary.records >= LEAST_RECORDS_FOR_TWO;
    struct parallel_jobs jobs = {.count = HALVES,
                                 .threads = is_shared ? run->reader->options.threads : 1,
                                 .lead = HALVES,
                                 .context = halves,
                                 .work = run_half,
                                 .collect = has_succeeded};
    bool is_copied = ARRAY_APPEND(&copy.rows, explanation->rows.items, explanation->rows.count) &&
                     ARRAY_APPEND(&copy.links, explanation->links.items, explanation->links.count);
    bool ok = is_copied && parallel_run(&jobs) && halves[PIPES].ok && halves[PATHS].ok;
    run->stopped |= pipes.stopped;
    if (ok)
        take_pipes(explanation, &copy);
    free(copy.rows.items);
    free(copy.links.items);
    return ok;
}

static bool make_findings(struct gpu_run *run)
{
    if (!gpu_add_rule_findings(run) || !gpu_add_shape_findings(run->explanation))
        return false;
    gpu_rank_findings(run->explanation);
    return true;
}

bool gpu_run_passes(struct gpu_run *run)
{
    static bool (*const passes[])(struct gpu_run *) = {
        gpu_make_rows_and_steps, gpu_blame_waits,   run_halves,          gpu_measure_occupancy, gpu_measure_bounds,
        gpu_measure_regions,     gpu_name_counters, gpu_group_by_source, make_findings,         gpu_keep_excerpts,
    };
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        if (!passes[i](run))
            return false;
    return !run->explanation->arena.failed;
}
