#include "family/table_sink.h"
#include "npu/export/export.h"
#include "npu/export/job_walk.h"

#include <math.h>

enum { RUNS, LAYERS, INTERVALS, GAUGES };

static const struct table_layout layouts[] = {
    [RUNS] = {"runs",
              "id INTEGER PRIMARY KEY, name TEXT, kernel TEXT, slot INTEGER, uid INTEGER, started TEXT, outcome TEXT, "
              "duration INTEGER, host_duration INTEGER, probes INTEGER, silent_probes INTEGER, problem TEXT",
              {NULL}},
    [LAYERS] = {"layers",
                "id INTEGER PRIMARY KEY, run INTEGER REFERENCES runs, position INTEGER, name TEXT, time INTEGER, "
                "duration INTEGER, verdict TEXT, reason TEXT, read_bytes REAL, read_gb_per_second REAL, "
                "write_bytes REAL, write_gb_per_second REAL, compute REAL",
                {"run", "name"}},
    [INTERVALS] =
        {"intervals",
         "id INTEGER PRIMARY KEY, layer INTEGER REFERENCES layers, uc INTEGER, time INTEGER, duration INTEGER",
         {"layer"}},
    [GAUGES] = {"gauges", "interval INTEGER REFERENCES intervals, col INTEGER, name TEXT, value REAL", {"interval"}},
};

struct tables {
    struct table_sink *sink;
    uint64_t first_layer, next_first_layer; /* the id of a run's layer 0 */
    uint64_t intervals;
};

static struct cell nanoseconds(double seconds)
{
    return INTEGER_IF(isfinite(seconds), llround(seconds * 1e9));
}

static bool add_run(void *user, const struct aie_walked_run *walked)
{
    struct tables *tables = user;
    const tks_aie_run *run = &walked->reading->info;
    struct cell id = INTEGER(walked->reading->index + 1);
    TABLES_ADD(tables->sink, RUNS, id, TEXT(run->name), TEXT_IF_ANY(run->kernel), INTEGER_IF(run->slot >= 0, run->slot),
               INTEGER_IF(run->uid >= 0, run->uid), TEXT(run->started), TEXT(tks_aie_outcome_name(run->outcome)),
               nanoseconds(run->seconds), nanoseconds(run->host_seconds), INTEGER(run->probes),
               INTEGER(run->silent_probes), TEXT(run->problem));
    tables->first_layer = tables->next_first_layer;
    tables->next_first_layer += walked->layers.count;
    for (size_t i = 0; i < walked->layers.count; i++) {
        const struct aie_walked_layer *layer = &walked->layers.items[i];
        const tks_aie_traffic *read = &layer->measure.traffic[AIE_READ][TKS_AIE_BOTH_CHANNELS];
        const tks_aie_traffic *write = &layer->measure.traffic[AIE_WRITE][TKS_AIE_BOTH_CHANNELS];
        if (layer->is_taken)
            TABLES_ADD(tables->sink, LAYERS, INTEGER(tables->first_layer + i), id, INTEGER(i), TEXT(layer->layer->name),
                       INTEGER(layer->start), nanoseconds(layer->measure.seconds),
                       TEXT(tks_aie_verdict_name(layer->verdict)), TEXT(layer->reason), REAL(read->bytes),
                       REAL(read->gb_per_second), REAL(write->bytes), REAL(write->gb_per_second),
                       REAL(layer->measure.core.compute));
    }
    return true;
}

static void add_gauge(void *user, const struct aie_interval *interval, unsigned column, const struct aie_gauge *gauge,
                      double value)
{
    (void)interval;
    struct tables *tables = user;
    TABLES_ADD(tables->sink, GAUGES, INTEGER(tables->intervals), INTEGER(column),
               gauge->is_own ? TEXT(gauge->name) : LASTING_TEXT(gauge->name), REAL(value));
}

static void add_interval(void *user, const struct aie_interval *interval)
{
    struct tables *tables = user;
    tables->intervals++;
    TABLES_ADD(tables->sink, INTERVALS, NEXT_ID, INTEGER(tables->first_layer + interval->layer),
               INTEGER(interval->unit->uc), INTEGER(interval->start), INTEGER(interval->end - interval->start));
}

void npu_walk_tables(struct table_sink *sink)
{
    static const struct aie_visitor visitor = {.run = add_run, .interval = add_interval, .gauge = add_gauge};
    struct tables tables = {.sink = sink, .next_first_layer = 1};
    struct aie_walk walk;
    tables_begin(sink, (struct table_schema){layouts, COUNT_OF(layouts), NULL});
    aie_job_walk(sink->job, &walk, &visitor, &tables);
    tables_add_metadata(sink, "assumed_clock_mhz", REAL(walk.rates.clock_mhz));
    tables_add_metadata(sink, "assumed_stream_bits", INTEGER_IF(walk.rates.stream_bits != 0, walk.rates.stream_bits));
    if (walk.rates.stream_bits == 0) {
        tables_add_metadata(sink, "device", TEXT(walk.device));
        tables_add_metadata(sink, "clock_is_unknown", INTEGER(walk.rates.clock_is_unknown));
    }
    tables_add_metadata(sink, "counters_guessed", INTEGER(walk.guessed));
    tables_end(sink, walk.synthetic);
}
