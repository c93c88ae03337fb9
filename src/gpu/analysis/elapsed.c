#include "gpu/analysis/elapsed.h"

#include "gpu/analysis/explanation.h"

enum { CUS = 256, SIMDS = 4, SLOTS = 32 };
/* A wave's own records and its two events can disagree by a tick or two. */
enum { EDGE_CYCLES = 8 };

/* Waves that merely start slowly leave a SIMD below its peak for more of the time than this allows. */
static const double queued_share = 0.8;

struct simd {
    unsigned waves;
    int64_t latest; /* the time of its last edge so far */
    int64_t starts[SLOTS];
    double life_sum, traced_life_sum;
};

struct timing {
    const gpu_wave_edges *edges;
    uint16_t numbers[CUS][SIMDS]; /* of each SIMD in `simds`, from 1 */
    ARRAY(struct simd) simds;
};

/* At one time, ends come first. */
static int by_time(const void *left, const void *right)
{
    const struct gpu_wave_edge *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->is_start, b->is_start);
}

/* NULL if it has no edge. */
static struct simd *simd_at(const struct timing *timing, uint8_t cu, uint8_t simd)
{
    uint16_t number = timing->numbers[cu][simd % SIMDS];
    return number ? &timing->simds.items[number - 1] : NULL;
}

static bool list_simds(struct timing *timing, struct gpu_engine_time *engine)
{
    bool has_run[CUS] = {0};
    for (size_t i = 0; i < timing->edges->count; i++) {
        const struct gpu_wave_edge *edge = &timing->edges->items[i];
        engine->cus += !has_run[edge->cu];
        has_run[edge->cu] = true;
        if (simd_at(timing, edge->cu, edge->simd))
            continue;
        if (!ARRAY_PUSH(&timing->simds, (struct simd){0}))
            return false;
        timing->numbers[edge->cu][edge->simd % SIMDS] = (uint16_t)timing->simds.count;
    }
    return true;
}

static void follow_waves(struct timing *timing, struct gpu_engine_time *engine)
{
    int64_t running = 0;
    for (size_t i = 0; i < timing->edges->count; i++) {
        const struct gpu_wave_edge *edge = &timing->edges->items[i];
        struct simd *simd = simd_at(timing, edge->cu, edge->simd);
        simd->latest = edge->time;
        if (edge->is_start) {
            simd->starts[edge->slot % SLOTS] = edge->time;
            simd->waves++;
            running++;
            engine->waves++;
            engine->simd_peak = MAX(engine->simd_peak, simd->waves);
            engine->peak = MAX(engine->peak, running);
        } else if (simd->waves == 0) {
            /* It began before the trace. */
            engine->is_whole = false;
        } else {
            double life = (double)(edge->time - simd->starts[edge->slot % SLOTS]);
            simd->life_sum += life;
            simd->waves--;
            running--;
            engine->life_sum += life;
            engine->life_squares += life * life;
        }
    }
    engine->is_whole &= running == 0;
}

/* The tail, and whether the engine stayed full from its first end to its last start. */
static void follow_fill(const struct timing *timing, struct gpu_engine_time *engine)
{
    const struct gpu_wave_edge *edges = timing->edges->items;
    int64_t running = 0, full_until = edges->time, first_end = INT64_MAX, refilling = 0;
    double wave_cycles = 0, wave_cycles_at_start = 0;
    for (size_t i = 0; i < timing->edges->count; i++) {
        if (edges[i].time > first_end)
            wave_cycles += (double)running * (double)(edges[i].time - edges[i - 1].time);
        bool was_full = 2 * running >= engine->peak;
        running = edges[i].is_start ? running + 1 : MAX(running - 1, 0);
        if (was_full || 2 * running >= engine->peak)
            full_until = edges[i].time;
        if (!edges[i].is_start) {
            first_end = MIN(first_end, edges[i].time);
        } else if (edges[i].time > first_end) {
            refilling = edges[i].time - first_end;
            wave_cycles_at_start = wave_cycles;
        }
    }
    engine->tail = ARRAY_LAST(timing->edges)->time - full_until;
    double room = (double)engine->simd_peak * (double)timing->simds.count * (double)refilling;
    engine->waves_queued = refilling > 0 && wave_cycles_at_start >= queued_share * room;
}

static int64_t mean_idle_end(const struct timing *timing)
{
    double sum = 0;
    for (size_t i = 0; i < timing->simds.count; i++)
        sum += (double)(ARRAY_LAST(timing->edges)->time - timing->simds.items[i].latest);
    return (int64_t)(sum / (double)timing->simds.count);
}

/* A ui_output folder has its events in a file of their own, which may be cut or from another run. */
static bool covers(struct timing *timing, const struct gpu_wave *traced, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct simd *simd = simd_at(timing, traced[i].cu, traced[i].simd);
        if (!simd)
            return false;
        simd->traced_life_sum += (double)(traced[i].end - traced[i].begin - EDGE_CYCLES);
        if (simd->traced_life_sum > simd->life_sum)
            return false;
    }
    return true;
}

bool gpu_time_engine(gpu_wave_edges *edges, const struct gpu_wave *traced, size_t traced_count,
                     struct gpu_engine_time *engine)
{
    if (edges->count == 0) {
        engine->is_whole = traced_count == 0;
        return true;
    }
    ARRAY_SORT(edges, by_time);
    struct timing timing = {.edges = edges};
    bool ok = list_simds(&timing, engine);
    if (ok) {
        /* The decoders put a start that the trace lacks at time 0. */
        engine->is_whole = edges->items->time > 0;
        engine->cycles = ARRAY_LAST(edges)->time - edges->items->time;
        follow_waves(&timing, engine);
        follow_fill(&timing, engine);
        engine->idle_end = mean_idle_end(&timing);
        engine->is_whole &= covers(&timing, traced, traced_count);
    }
    free(timing.simds.items);
    return ok;
}
