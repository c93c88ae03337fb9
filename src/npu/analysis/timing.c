#include "npu/analysis/timing.h"

#include "npu/script/labels.h"

#include <math.h>

struct timer {
    struct aie_timing *timing;
    aie_reading_fn *also;
    void *user;
};

/* A range of lines may have probes that never fire, so the end probe is the better witness where there is one. */
static bool has_finished(const struct aie_reading *reading)
{
    if (!reading->plan || reading->info.outcome > TKS_AIE_COMPLETED)
        return false;
    if (reading->plan->end_time == AIE_NONE)
        return reading->info.silent_probes == 0;
    return reading->values[reading->plan->end_time] != AIE_UNFILLED;
}

static void count_ports(const struct aie_plan *plan, struct aie_timed_run *run)
{
    for (size_t u = 0; u < plan->units.count; u++) {
        const struct aie_unit *unit = &plan->units.items[u];
        for (size_t i = 0; i < unit->counters.count; i++) {
            const struct aie_counter *counter = &unit->counters.items[i];
            if (aie_is_of_ddr(counter) && counter->event == AIE_RUNNING)
                run->ports[counter->direction][counter->channel]++;
        }
    }
}

static bool time_run(void *user, const struct aie_reading *reading, tks_error *error)
{
    const struct timer *timer = user;
    double ticks = NAN;
    if (has_finished(reading) && !aie_run_span(reading, &ticks))
        return fail_memory(error);
    struct aie_timed_run run = {.seconds = ticks / (reading->clock_mhz * 1e6)};
    if (reading->plan)
        count_ports(reading->plan, &run);
    if (!ARRAY_PUSH(&timer->timing->runs, run))
        return fail_memory(error);
    return !timer->also || timer->also(timer->user, reading, error);
}

static bool time_programs(struct aie_timing *timing)
{
    const tks_aie_report *report = timing->report;
    timing->times = calloc(report->program_count + 1, sizeof *timing->times);
    double *own = calloc(timing->runs.count + 1, sizeof *own);
    bool ok = timing->times && own;
    for (size_t p = 0; ok && timing->runs.items && p < report->program_count; p++) {
        const tks_aie_program *program = report->programs[p];
        size_t count = 0;
        for (size_t i = 0; i < program->run_count; i++)
            if (timing->runs.items[program->runs[i]].seconds > 0)
                own[count++] = timing->runs.items[program->runs[i]].seconds;
        timing->times[p] = aie_spread_of(own, count);
    }
    free(own);
    return ok;
}

bool aie_timing_read(struct aie_timing *timing, struct aie_reader *reader, aie_reading_fn *also, void *user,
                     tks_error *error)
{
    struct timer timer = {timing, also, user};
    timing->report = aie_report_make(reader, &(tks_aie_report_options){0}, time_run, &timer, error);
    return timing->report && (time_programs(timing) || fail_memory(error));
}

void aie_timing_free(struct aie_timing *timing)
{
    if (timing->report)
        aie_report_free(timing->report);
    free(timing->runs.items);
    free(timing->times);
}
