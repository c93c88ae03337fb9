#include "npu/export/job_walk.h"

#include "base/text.h"
#include "npu/analysis/programs.h"
#include "text/time_text.h"

static void note_start(void *user, const struct aie_interval *interval)
{
    struct aie_walked_layer *layer = &((struct aie_walk *)user)->layers.items[interval->layer];
    layer->start = MIN(layer->start, interval->start);
}

static void give_interval(void *user, const struct aie_interval *interval)
{
    struct aie_walk *walk = user;
    if (walk->layers.items[interval->layer].is_taken)
        walk->writer->interval(walk->user, interval);
}

static bool measure_layers(struct aie_walk *walk, const struct aie_reading *reading)
{
    const struct aie_plan *plan = reading->plan;
    struct aie_tally *tallies = aie_tally_layers(reading);
    bool ok = tallies && ARRAY_RESERVE(&walk->layers, plan->layers.count);
    for (size_t i = 0; ok && i < plan->layers.count; i++) {
        struct aie_walked_layer *layer = &walk->layers.items[walk->layers.count++];
        *layer = (struct aie_walked_layer){.layer = &plan->layers.items[i], .start = INT64_MAX};
        aie_measure_alone(&tallies[i], walk->rates, &layer->measure);
        layer->verdict = aie_judge(&layer->measure, layer->reason, sizeof layer->reason);
    }
    if (ok)
        aie_check_tallies(walk->job->trace->state, reading, tallies);
    free(tallies);
    walk->synthetic |= plan->script.synthetic;
    walk->guessed |= plan->metadata.guessed;
    return ok;
}

static bool take_run(void *user, const struct aie_reading *reading, tks_error *error)
{
    struct aie_walk *walk = user;
    double clock_mhz = walk->rates.clock_mhz;
    walk->layers.count = 0;
    if ((reading->plan && !measure_layers(walk, reading)) ||
        !aie_visit_intervals(reading, clock_mhz, note_start, walk, &walk->length))
        return fail_memory(error);
    for (size_t i = 0; i < walk->layers.count; i++) {
        struct aie_walked_layer *layer = &walk->layers.items[i];
        layer->is_taken = layer->start >= walk->from && layer->start < walk->to;
        walk->found_any |= layer->is_taken;
    }
    walk->writer->run(walk->user, reading);
    if (walk->writer->interval && !aie_visit_intervals(reading, clock_mhz, give_interval, walk, &(int64_t){0}))
        return fail_memory(error);
    return export_ok(walk->job) || fail_stopped(error);
}

static bool read_time(const char *text, int64_t *nanoseconds, tks_error *error)
{
    *nanoseconds = 0;
    return text_equal(text, "0") || text_to_nanoseconds(text, nanoseconds) ||
           fail(error, TKS_ERROR_ARGUMENT, "\"%s\" is not a time after a run's begin, such as 250us or 1.5ms", text);
}

bool aie_walk_run(struct aie_walk *walk)
{
    struct aie_reader *reader = walk->job->trace->state;
    walk->rates = (struct aie_rates){reader->clock_mhz, AIE_DEFAULT_STREAM_BITS};
    tks_error error;
    if (export_ok(walk->job) && export_read_range(walk->job, read_time, &walk->from, &walk->to) &&
        !aie_reader_read(reader, take_run, walk, &error))
        export_fail_with(walk->job, &error);
    export_check_range(walk->job, walk->found_any);
    free(walk->layers.items);
    return export_ok(walk->job);
}
