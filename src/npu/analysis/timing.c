#include "npu/analysis/timing.h"

#include <math.h>

/* For each run; NaN for one that did not finish. */
typedef ARRAY(double) run_seconds;

/* A range of lines may have probes that never fire, so the end probe is the better witness where there is one. */
static bool has_finished(const struct aie_reading *reading)
{
    if (!reading->plan || reading->info.outcome > TKS_AIE_COMPLETED)
        return false;
    if (reading->plan->end_time == AIE_NONE)
        return reading->info.silent_probes == 0;
    return reading->values[reading->plan->end_time] != AIE_UNFILLED;
}

static bool time_run(void *user, const struct aie_reading *reading, tks_error *error)
{
    run_seconds *seconds = user;
    double ticks = NAN;
    if (has_finished(reading) && !aie_run_span(reading, &ticks))
        return fail_memory(error);
    return ARRAY_PUSH(seconds, ticks / (reading->clock_mhz * 1e6)) || fail_memory(error);
}

static bool time_programs(struct aie_timing *timing, const run_seconds *seconds)
{
    const tks_aie_report *report = timing->report;
    timing->times = calloc(report->program_count + 1, sizeof *timing->times);
    double *own = calloc(seconds->count + 1, sizeof *own);
    bool ok = timing->times && own;
    for (size_t p = 0; ok && seconds->items && p < report->program_count; p++) {
        const tks_aie_program *program = report->programs[p];
        size_t count = 0;
        for (size_t i = 0; i < program->run_count; i++)
            if (seconds->items[program->runs[i]] > 0)
                own[count++] = seconds->items[program->runs[i]];
        timing->times[p] = aie_spread_of(own, count);
    }
    free(own);
    return ok;
}

bool aie_timing_read(struct aie_timing *timing, struct aie_reader *reader, tks_error *error)
{
    run_seconds seconds = {0};
    timing->report = aie_report_make(reader, &(tks_aie_report_options){0}, time_run, &seconds, error);
    bool ok = timing->report && (time_programs(timing, &seconds) || fail_memory(error));
    free(seconds.items);
    return ok;
}

void aie_timing_free(struct aie_timing *timing)
{
    if (timing->report)
        aie_report_free(timing->report);
    free(timing->times);
}
