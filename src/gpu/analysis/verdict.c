/* Decides what bounds a loop or a kernel, and says it in a sentence. docs/analysis-method.md gives the rules. */
#include "gpu/analysis/run.h"

#include <math.h>

/* A unit, or the memory behind it, is the limit from this share of its peak on. */
static const double busy_share = 0.7;
/* Of more bytes than this many times its share of HBM, a CU gets most from the caches. */
static const double cached_share = 2;
/* Shares of the time outside barriers, whose waits only pass on what holds up another wave. */
static const double held_by_bandwidth_share = 0.1, waiting_share = 0.2;

struct waiting {
    double memory, lds; /* as such shares */
    int64_t all;        /* cycles, with the barriers */
};

static struct waiting waiting_of(const struct gpu_bound *bound, const int64_t causes[CAUSE_COUNT])
{
    struct waiting waiting = {0};
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        waiting.all += causes[cause];
    int64_t own = waiting.all - causes[CAUSE_BARRIER];
    /* A wave ends only when its stores are done. */
    int64_t for_stores = bound->demand.stored > 0 ? causes[CAUSE_EXIT] : 0;
    waiting.memory = ratio(causes[CAUSE_WAIT_MEMORY] + causes[CAUSE_STALL_MEMORY] + for_stores, own);
    waiting.lds = ratio(causes[CAUSE_WAIT_LDS] + causes[CAUSE_STALL_LDS], own);
    return waiting;
}

static enum gpu_unit busiest_unit(const struct gpu_bound *bound)
{
    enum gpu_unit busiest = UNIT_VECTOR;
    for (enum gpu_unit unit = 0; unit < UNIT_COUNT; unit++)
        if (bound->least[unit] > bound->least[busiest])
            busiest = unit;
    return busiest;
}

static double percent_busy(const struct gpu_bound *bound, enum gpu_unit unit)
{
    return 100 * bound->least[unit] / bound->cycles;
}

static void decide(struct gpu_bound *bound, struct waiting waiting)
{
    enum gpu_unit busiest = busiest_unit(bound);
    double of_hbm = bound->hbm_share > 0 ? gpu_bytes_per_cycle(bound) / bound->hbm_share : 0;
    bool nears_hbm = of_hbm >= busy_share && of_hbm <= cached_share;
    bound->how = BOUND_WAITING;
    bound->by = UNIT_NONE;
    if (bound->least[busiest] >= busy_share * bound->cycles) {
        bound->how = BOUND_BUSY;
        bound->by = busiest;
    } else if (nears_hbm && waiting.memory >= held_by_bandwidth_share && waiting.memory >= waiting.lds / 2) {
        bound->how = BOUND_BANDWIDTH;
        bound->by = UNIT_MEMORY;
    } else if (MAX(waiting.memory, waiting.lds) >= waiting_share) {
        bound->by = waiting.memory >= waiting.lds ? UNIT_MEMORY : UNIT_LDS;
    }
}

static const char *busy_verdict(struct gpu_explanation *explanation, const struct gpu_bound *bound)
{
    static const char *const works[UNIT_COUNT] = {"matrix work", "vector work", "LDS accesses", "memory accesses",
                                                  "scalar work"};
    return gpu_text(explanation, "is bound by %s: the %s is %.0f%% busy.", works[bound->by], gpu_units[bound->by].label,
                    percent_busy(bound, bound->by));
}

static const char *bandwidth_verdict(struct gpu_explanation *explanation, const struct gpu_bound *bound)
{
    double rate = gpu_bytes_per_cycle(bound);
    return gpu_text(explanation, "is bound by memory: a CU moves %.1f bytes a cycle, and its share of HBM is %.1f%s.",
                    rate, bound->hbm_share, rate > bound->hbm_share ? ", so caches supply a part" : "");
}

static const char *waiting_verdict(struct gpu_explanation *explanation, const struct gpu_bound *bound,
                                   const int64_t causes[CAUSE_COUNT], struct waiting waiting)
{
    double busiest = MAX(ceil(percent_busy(bound, busiest_unit(bound))), 1);
    if (bound->by != UNIT_NONE) {
        bool is_memory = bound->by == UNIT_MEMORY;
        return gpu_text(explanation,
                        "is bound by waiting for %s, which takes %.0f%% of the time outside barriers. No pipe is over "
                        "%.0f%% busy.",
                        is_memory ? "memory" : "LDS", 100 * (is_memory ? waiting.memory : waiting.lds), busiest);
    }
    enum gpu_cause largest = 0;
    for (enum gpu_cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (causes[cause] > causes[largest])
            largest = cause;
    return gpu_text(explanation,
                    "is bound by latency: no pipe is over %.0f%% busy, with %.1f waves on a SIMD. They spend %.0f%% of "
                    "their time %s.",
                    busiest, bound->waves_per_simd, 100 * ratio(causes[largest], waiting.all),
                    gpu_causes[largest].label);
}

void gpu_judge_bound(struct gpu_explanation *explanation, struct gpu_bound *bound, const int64_t causes[CAUSE_COUNT])
{
    struct waiting waiting = waiting_of(bound, causes);
    bound->by = UNIT_NONE;
    bound->how = BOUND_WAITING;
    if (gpu_lacks_code(explanation) || bound->cycles == 0) {
        bound->verdict = "cannot be judged without its instructions.";
        return;
    }
    decide(bound, waiting);
    /* The matrix pipe may be the one that is full. */
    if (isnan(bound->least[UNIT_MATRIX]) && bound->by == UNIT_NONE) {
        bound->verdict = "cannot be judged: a matrix opcode is not in the table of cycles.";
        return;
    }
    bound->is_known = true;
    if (bound->how == BOUND_BUSY)
        bound->verdict = busy_verdict(explanation, bound);
    else if (bound->how == BOUND_BANDWIDTH)
        bound->verdict = bandwidth_verdict(explanation, bound);
    else
        bound->verdict = waiting_verdict(explanation, bound, causes, waiting);
}
